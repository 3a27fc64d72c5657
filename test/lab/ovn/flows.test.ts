/** The host's OVN takes every row, and can read every flow that it makes of them. */
import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Server } from "../../conformance/differential/server.ts";
import { Builder } from "../../conformance/ovn/builder.ts";
import { STAGES } from "../../conformance/ovn/topology.ts";
import { createProject, createUser } from "../../support/identity.ts";
import { Rackwire } from "../../support/rackwire.ts";
import { type Central, startCentral } from "./central.ts";
import { until } from "./processes.ts";

/** What an older OVN lacks, and does without. */
const PASSED_OVER = /'VRRPv3 /;

let central: Central;
let rackwire: Rackwire;
let site: Builder;

const status = () => rackwire.ok("GET", "/rackwire/v1/ovn");

beforeAll(async () => {
  central = await startCentral();
  const physicalNetworks = ["public", "backup"];
  await central.addChassisRow("gateway-1", { physicalNetworks });
  await central.addChassisRow("compute-1", { physicalNetworks, gateway: false });
  rackwire = await new Rackwire([
    "--no-demo",
    "--dns-domain",
    "example.org.",
    ...central.serveOptions,
  ]).start();
  const { auth } = await createUser(rackwire, {
    project: await createProject(rackwire),
    roles: ["admin", "service"],
  });
  site = new Builder(new Server(rackwire.url, () => auth));
  await until(
    "the chassis are agents",
    async () => (await rackwire.ok("GET", "/v2.0/agents")).agents.length === 2,
  );
});

afterAll(async () => {
  await rackwire?.stop();
  await central?.stop();
});

/** ovn-trace reads every flow before it follows a packet, and names those that it cannot. */
async function trace(network: string, packet: string) {
  const { warnings } = await until("OVN has every row", async () => {
    const now = await status();
    return now.pending_changes === 0 && now.pending_rows === 0 && now;
  });
  await central.northbound.ctl("--wait=sb", "sync");
  const args = [`--db=${central.southbound.remote}`, "--minimal", `neutron-${site.idOf(network)}`, packet];
  const { stdout, stderr } = spawnSync("ovn-trace", args, { encoding: "utf8" });
  const complaints = [...warnings, ...stderr.split("\n").filter((line) => /pars|syntax/i.test(line))];
  return { stdout, complaints: complaints.filter((line) => !PASSED_OVER.test(line)) };
}

const discover = (port: string, mac: string) =>
  `inport == "${site.idOf(port)}" && eth.src == ${mac} && eth.dst == ff:ff:ff:ff:ff:ff && ip4.src == 0.0.0.0 &&
    ip4.dst == 255.255.255.255 && ip.ttl == 1 && udp.src == 68 && udp.dst == 67`;

it("for a topology with every resource", async () => {
  for (const stage of [STAGES.built, STAGES.changed]) {
    await stage(site);
    const { stdout, complaints } = await trace("blue", discover("one", "02:00:00:00:00:12"));
    expect(complaints).toEqual([]);
    expect(stdout).toContain("offerip = 10.1.0.12");
  }
});

it("for DHCP options that try to be more than a value", async () => {
  const options = {
    "bootfile-name": 'a"); drop; /*\\',
    mtu: "1); drop; //",
    "ntp-server": "{",
    "domain-search": "a b",
    wpad: '"',
  };
  const extra_dhcp_opts = Object.entries(options).map(([opt_name, opt_value]) => ({ opt_name, opt_value }));
  await site.update("one", { extra_dhcp_opts });
  const { stdout, complaints } = await trace("blue", discover("one", "02:00:00:00:00:12"));
  expect(complaints).toEqual([]);
  expect(stdout).toContain(`bootfile_name = ${JSON.stringify(options["bootfile-name"])}`);
  expect(stdout).toContain("mtu = 1442");
});
