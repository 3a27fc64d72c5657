import { expect, test } from "vitest";
import { BootStages } from "../../../agent-bridge/netboot/stages.ts";
import { MAC, NODE } from "../provisioning-site.ts";

test("dnsmasq's lines give each stage once, and only for a machine that is to boot the agent", async () => {
  const reports = [];
  const stages = new BootStages({ reportingNode: (mac) => (mac === MAC ? NODE : undefined) }, (report) =>
    reports.push(report),
  );
  for (const line of [
    `DHCPDISCOVER(eth1) ${MAC}`,
    "DHCPOFFER(eth1) 192.0.2.9 52:54:00:00:00:99",
    "sent /usr/lib/ipxe/undionly.kpxe to 192.0.2.9",
    `DHCPOFFER(eth1) 192.0.2.7 ${MAC}`,
    `DHCPOFFER(eth1) 192.0.2.7 ${MAC}`,
    "sent /usr/lib/ipxe/undionly.kpxe to 192.0.2.7",
  ])
    await stages.readDnsmasq(line);
  expect(reports).toEqual(
    ["dhcp-offer", "boot-file"].map((stage) => ({ type: "boot-stage", node: NODE, stage })),
  );
});
