/** Real OVN answers a network namespace that is cabled to the physical network in a machine's place. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { serveOnLoopback } from "../../../agent-bridge/simulator/loopback-server.ts";
import { networkAdmin } from "../../support/network.ts";
import { Rackwire } from "../../support/rackwire.ts";
import { newMac, vifClient } from "../../support/vifs.ts";
import { startCentral } from "../ovn/central.ts";
import { PHYSICAL_NETWORK, startFabric } from "../ovn/chassis.ts";
import { Namespace } from "../ovn/namespace.ts";
import { until } from "../ovn/processes.ts";

/** iPXE makes itself known by option 175. */
const AS_IPXE = ["-x", "0xaf:b00101"];
const mac = newMac();
let central, fabric, machine, rackwire, files, admin, network, node, script;

beforeAll(async () => {
  central = await startCentral();
  fabric = await startFabric(central);
  rackwire = new Rackwire(["--no-demo", ...central.serveOptions]);
  [machine, files] = await Promise.all([
    Namespace.create(),
    serveOnLoopback({}, async () => ({ status: 200, body: Buffer.from("agent") })),
    fabric.addChassis("hv1"),
    rackwire.start(),
  ]);
  await fabric.outside.cable("machine", machine, "eth0", mac);
  await fabric.outside.ip(`link set machine master ${PHYSICAL_NETWORK}`);
  script = join(central.folder, "lease");
  writeFileSync(script, '#!/bin/sh\n[ "$1" != bound ] || echo "$ip $bootfile"\n', { mode: 0o755 });

  admin = await networkAdmin(rackwire);
  const provider = { "provider:network_type": "flat", "provider:physical_network": PHYSICAL_NETWORK };
  network = await admin.create("networks", provider);
  await admin.create("subnets", { network_id: network.id, ip_version: 4, cidr: "198.51.100.0/24" });
  const agent = { deploy_kernel: `${files.url}/kernel`, deploy_ramdisk: `${files.url}/ramdisk` };
  node = await rackwire.enrol({
    network_interface: "flat",
    boot_interface: "ipxe",
    deploy_interface: "direct",
    driver_info: { ...agent, cleaning_network: network.id },
  });
  await rackwire.ok("POST", "/v1/ports", { node_uuid: node.uuid, address: mac });
  await rackwire.provision(node.uuid, "manage");
});

afterAll(async () => {
  await Promise.all([rackwire?.stop(), files?.stop(), machine?.remove(), fabric?.stop()]);
  await central?.stop();
});

/** The address and the boot file, or the empty text if nothing answers. */
const lease = (...options) =>
  machine
    .run(..."busybox udhcpc -q -n -f -t 1 -T 1 -i eth0 -O bootfile -s".split(" "), script, ...options)
    .catch(() => "");

test("a machine gets its VIF's address for as long as that is attached", async () => {
  const { attach, detach } = vifClient(rackwire);
  const vif = await admin.create("ports", { network_id: network.id });
  await attach(node, vif);
  expect(await until("OVN answers", lease)).toBe(vif.fixed_ips[0].ip_address);
  await detach(node, vif);
  await until("OVN is silent", async () => (await lease()) === "");
});

test("a machine that is being cleaned is sent to its bridge's boot script", async () => {
  await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/states/provision`, { target: "provide" });
  const [address, bootFile] = (await until("OVN answers", () => lease(...AS_IPXE))).split(" ");
  expect(await admin.get(`ports?device_id=${node.uuid}`)).toMatchObject([
    { fixed_ips: [{ ip_address: address }] },
  ]);
  expect(await (await fetch(bootFile)).text()).toMatch(/^#!ipxe/);
});
