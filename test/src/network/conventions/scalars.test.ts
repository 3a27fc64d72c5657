import { expect, test } from "vitest";
import { toCidr, toIp, toMac } from "../../../../src/network/conventions/scalars.ts";

test.each([
  [toIp, "10.0.0.1", "10.0.0.1"],
  [toIp, "2001:DB8:0:0::1", "2001:db8::1"],
  [toIp, "10.1", undefined],
  [toIp, "010.0.0.1", undefined],
  [toIp, "10.0.0.256", undefined],
  [toIp, "fe80::1%eth0", undefined],
  [toCidr, "10.0.0.5/24", "10.0.0.5/24"],
  [toCidr, "10.0.0.0/33", undefined],
  [toCidr, "::/0", "::/0"],
  [toMac, "FA-16-3E-00-00-01", "fa:16:3e:00:00:01"],
  [toMac, "00:00:00:00:00:00", undefined],
  [toMac, "fa:16:3e:00:00", undefined],
])("%o makes of %s: %s", (convert, text, expected) => {
  expect(convert(text)).toBe(expected);
});
