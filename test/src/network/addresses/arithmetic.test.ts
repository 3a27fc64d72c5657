import { describe, expect, it } from "vitest";
import {
  cidrOf,
  cidrsOf,
  cidrsOverlap,
  formatCidr,
  parseCidr,
} from "../../../../src/network/addresses/cidr.ts";
import { formatIp, ipOf, ipOfKey, keyOf, parseIp } from "../../../../src/network/addresses/ip.ts";
import { eui64, isEui64, parseMac, randomMac } from "../../../../src/network/addresses/mac.ts";
import { subtract } from "../../../../src/network/addresses/ranges.ts";

describe("addresses", () => {
  it.each([
    ["255.0.0.1", "255.0.0.1"],
    ["2001:DB8:0:0:1:0:0:01", "2001:db8::1:0:0:1"],
    ["1:0:2:3:4:5:6:7", "1:0:2:3:4:5:6:7"],
    ["1:0:0:2:0:0:0:0", "1:0:0:2::"],
    ["::", "::"],
    ["0::1", "::1"],
    ["::ffff:a00:1", "::ffff:10.0.0.1"],
    ["64:ff9b::10.0.0.1", "64:ff9b::a00:1"],
  ])("writes %s as %s, also after storage", (given, canonical) => {
    expect(formatIp(ipOfKey(keyOf(ipOf(given))))).toBe(canonical);
  });

  it.each(["", "10.1", "010.0.0.1", "256.0.0.1", " 1.1.1.1", "1.1.1.1\n", "1::2::3", ":::", "fe80::1%eth0"])(
    "refuses %j",
    (text) => expect(parseIp(text)).toBeUndefined(),
  );

  it("sorts keys as the addresses sort", () => {
    const keys = ["9.0.0.0", "10.0.0.0", "255.0.0.0", "::1", "ff::"].map((text) => keyOf(ipOf(text)));
    expect([...keys].sort()).toEqual(keys);
  });
});

describe("networks", () => {
  it("drops host bits", () => expect(formatCidr(cidrOf("10.0.0.77/26"))).toBe("10.0.0.64/26"));

  it.each(["10.0.0.0", "10.0.0.0/33", "10.0.0.0/08", "10/8", "::/129"])("refuses %j", (text) =>
    expect(parseCidr(text)).toBeUndefined(),
  );

  it("never finds two versions overlapping", () => {
    expect(cidrsOverlap(cidrOf("0.0.0.0/0"), cidrOf("::/0"))).toBe(false);
  });

  it("describes what is left of a set by the fewest networks", () => {
    const whole = ["10.0.0.0/24", "10.0.2.0/24", "10.0.3.0/24"].map(cidrOf);
    const holes = [
      cidrOf("10.0.0.0/26"),
      { first: ipOf("10.0.0.192").value, last: ipOf("10.0.2.127").value },
    ];
    expect(cidrsOf(4, subtract(whole, holes)).map(formatCidr)).toEqual([
      "10.0.0.64/26",
      "10.0.0.128/26",
      "10.0.2.128/25",
      "10.0.3.0/24",
    ]);
  });
});

describe("MAC addresses", () => {
  it.each(["FA:16:3E:0:0:1", "fa-16-3e-00-00-01", "fa16.3e00.0001", "fa163e000001"])("reads %s", (text) =>
    expect(parseMac(text)).toBe("fa:16:3e:00:00:01"),
  );

  it("keeps the base's fourth octet only when it is set", () => {
    expect(randomMac("fa:16:3e:00:00:00")).toMatch(/^fa:16:3e(:[0-9a-f]{2}){3}$/);
    expect(randomMac("fa:16:3e:4f:00:00")).toMatch(/^fa:16:3e:4f(:[0-9a-f]{2}){2}$/);
  });

  it("gives the SLAAC address", () => {
    const ip = eui64(cidrOf("2001:db8::/64"), "fa:16:3e:12:34:56");
    expect([formatIp(ip), isEui64(ip)]).toEqual(["2001:db8::f816:3eff:fe12:3456", true]);
  });
});
