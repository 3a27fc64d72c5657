/** Firmware, agent and instance all take their addresses from OVN, while the bridge's own DHCP is on the same wire. */
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { IMAGES_URL, labLayout, NETWORK } from "../layout.ts";
import { MACHINES } from "../machines.ts";
import { type RunningLab, startLab } from "../running-lab.ts";

const MINUTE_MS = 60_000;
/** OVN answers from the gateway's address, which must not be the bridge's. */
const GATEWAY = "10.99.0.254";

const layout = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);
let lab: RunningLab;
const openstack = (words: string) => lab.openstack(...words.split(" "));

beforeAll(async () => {
  lab = await startLab(layout, "--ovn");
  await lab.baremetal("create", layout.nodes);
  await openstack("network create wire --provider-network-type flat --provider-physical-network public");
  await openstack(
    `subnet create wire --network wire --subnet-range ${NETWORK.cidr} --gateway ${GATEWAY} ` +
      "--allocation-pool start=10.99.0.10,end=10.99.0.50",
  );
}, 20 * MINUTE_MS);

afterAll(() => lab?.stop());

test.concurrent.for(MACHINES)(
  "a $bootMode machine that is deployed with a VIF on a flat network gets that port's address from OVN",
  { timeout: 45 * MINUTE_MS },
  async ({ name, mac }) => {
    const vif = JSON.parse(await openstack(`port create ${name} --network wire -f json`));
    const address = vif.fixed_ips[0].ip_address;
    await openstack(
      `baremetal node set ${name} --network-interface flat --no-automated-clean ` +
        `--instance-info image_source=${IMAGES_URL}/disk.raw --instance-info image_checksum=${IMAGES_URL}/SHA256SUMS`,
    );
    for (const verb of ["manage", "provide"]) await openstack(`baremetal node ${verb} ${name} --wait 900`);
    await openstack(`baremetal node vif attach ${name} ${vif.id}`);
    await openstack(`baremetal node deploy ${name} --wait 1800 --config-drive {"user_data":"lab"}`);

    const said = (marker: string) =>
      new RegExp(`${marker} (.*)\r\n`).exec(readFileSync(layout.serial(name), "utf8"))?.[1];
    const lease = await vi.waitUntil(() => said("LAB-LEASE"), { timeout: 10 * MINUTE_MS, interval: 1000 });
    console.log(`${name}: leased ${lease}`);
    expect(lease).toBe(`${address} from ${GATEWAY}`);
    expect(JSON.parse(said("LAB-NETWORK-DATA") ?? "")).toMatchObject({
      links: [{ ethernet_mac_address: mac, vif_id: vif.id }],
      networks: [{ ip_address: address }],
    });
    expect(readFileSync(layout.log("rackwire-bridge"), "utf8")).not.toMatch(new RegExp(`DHCPOFFER.*${mac}`));
  },
);
