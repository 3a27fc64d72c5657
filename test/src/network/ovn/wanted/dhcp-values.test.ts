import { expect, it } from "vitest";
import { dhcpValue } from "../../../../../src/network/ovn/wanted/dhcp-values.ts";

it.each([
  ["ntp_server", "192.0.2.1", "192.0.2.1"],
  ["ntp_server", "{192.0.2.1, 192.0.2.2}", "{192.0.2.1, 192.0.2.2}"],
  ["ntp_server", "192.0.2.1,192.0.2.2", "{192.0.2.1,192.0.2.2}"],
  ["ntp_server", "192.0.2.1;192.0.2.2", "{192.0.2.1, 192.0.2.2}"],
  ["classless_static_route", "10.0.0.0/8,192.0.2.1", "{10.0.0.0/8,192.0.2.1}"],
  ["mtu", "01400", "1400"],
  ["bootfile_name", "ipxe.efi", '"ipxe.efi"'],
  ["bootfile_name", '"ipxe.efi"', '"ipxe.efi"'],
  ["bootfile_name", "boot\\x64\\wdsnbp.com", '"boot\\\\x64\\\\wdsnbp.com"'],
  ["bootfile_name", '"a"); drop; /* "', '"a\\"); drop; /* "'],
  ["domain_search_list", "a.test,b.test", '"a.test,b.test"'],
])("writes %s of %s in OVN's syntax", (name, given, written) => {
  expect(dhcpValue(4, name, given)).toBe(written);
});

it.each([
  ["ntp_server", "192.0.2.1); output; //"],
  ["ntp_server", "ntp.example.org"],
  ["ntp_server", "2001:db8::1"],
  ["ntp_server", "{}"],
  ["ntp_server", "192.0.2.1,\u00a0192.0.2.2"],
  ["server_id", "192.0.2.1,192.0.2.2"],
  ["classless_static_route", "10.0.0.0/8"],
  ["classless_static_route", "192.0.2.1,10.0.0.0/8"],
  ["mtu", "65536"],
  ["mtu", "1400, router = 192.0.2.9"],
  ["ip_forward_enable", "2"],
  ["bootfile_name", "a\0b"],
  ["bootfile_name", "é".repeat(128)],
  ["domain_search_list", `${"a".repeat(64)}.test`],
  ["constructor", "1"],
])("has no form for %s of %j", (name, given) => {
  expect(dhcpValue(4, name, given)).toBeUndefined();
});
