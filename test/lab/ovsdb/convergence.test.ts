/** `RACKWIRE_SEEDS=a,b,c` tries other seeds. */
import { isDeepStrictEqual } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { Uplink } from "../../../agent-bridge/uplink.ts";
import { ovnTables } from "../../../src/bridges/protocol/ovn-tables.ts";
import { Random } from "../../conformance/random.ts";
import { BridgeProcess } from "../../support/bridge-process.ts";
import { networkAdmin } from "../../support/network.ts";
import { Rackwire } from "../../support/rackwire.ts";
import { startCentral } from "../ovn/central.ts";
import { soon } from "./attached.ts";
import { contents, damage, uuidsOf } from "./damage.ts";
import { fromScratch } from "./from-scratch.ts";
import { RandomChanges } from "./random-changes.ts";

const SEED = "two";
const ROUNDS = 12;
const IN_STEP = { state: "writing", problem: null, pending_changes: 0, pending_rows: 0 };
const TABLES = Object.keys(ovnTables);

async function started(starting) {
  const part = await starting;
  onTestFinished(() => part.stop());
  return part;
}

async function startSite() {
  const central = await started(startCentral());
  await central.addChassisRow("hv1");
  await central.addChassisRow("hv2");
  const rackwire = await started(new Rackwire(["--no-bridge", "--dns-domain", "example.org."]).start());
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "site" });
  const ovn = { northbound: central.northbound.remote, southbound: central.southbound.remote };
  const bridge = await started(new BridgeProcess({ url: rackwire.url, token, ovn }).start());
  const api = await networkAdmin(rackwire);
  const unlimited = [
    "network",
    "subnet",
    "port",
    "router",
    "floatingip",
    "security_group",
    "security_group_rule",
  ];
  const { project_id } = await api.create("networks");
  await api.ok("PUT", `quotas/${project_id}`, {
    quota: Object.fromEntries(unlimited.map((kind) => [kind, -1])),
  });
  await soon(() => api.get("agents")).toHaveLength(2);
  return { central, rackwire, bridge, api, uplink: new Uplink({ url: rackwire.url, token }) };
}

/** An operator's rows: some of their own, and some that hang on ours. */
async function addForeignRows(northbound, { network, group, router }) {
  const names = [`neutron-${network.id}`, `pg_${group.id.replaceAll("-", "_")}`, `neutron-${router.id}`];
  const [ourSwitch, ourGroup, ourRouter] = names;
  const before = uuidsOf(await northbound.dump(...TABLES));
  for (const line of [
    "ls-add theirs -- lsp-add theirs their-port -- lr-add their-router -- pg-add their_group their-port",
    "create Address_Set name=their_set -- create DHCP_Options cidr=198.51.100.0/24 -- create DNS records:a=b",
    `lsp-add ${ourSwitch} their-guest -- acl-add ${ourSwitch} to-lport 5 udp drop -- qos-add ${ourSwitch} to-lport 5 udp dscp=4`,
    `lb-add their-lb 198.51.100.1 198.51.100.2 -- ls-lb-add ${ourSwitch} their-lb`,
    `acl-add ${ourGroup} to-lport 5 udp drop`,
    `lr-route-add ${ourRouter} 198.51.100.0/24 198.51.100.1 -- lr-nat-add ${ourRouter} dnat 198.51.100.3 10.0.0.3`,
  ])
    await northbound.ctl(...line.split(" "));
  const dump = await northbound.dump(...TABLES);
  const anchors = Object.values(dump)
    .flat()
    .filter(({ name }) => names.includes(name));
  return {
    foreign: new Set([...uuidsOf(dump)].filter((uuid) => !before.has(uuid))),
    anchors: new Set(anchors.map(({ _uuid }) => _uuid)),
  };
}

/** Each with the rows that refer to it. `up` is ovn-northd's. */
function foreignRows(dump, foreign) {
  const rows = Object.values(dump).flat();
  const holders = (uuid) =>
    rows.filter((row) => Object.values(row).flat().includes(uuid)).map(({ _uuid }) => _uuid);
  const theirs = rows.filter(({ _uuid }) => foreign.has(_uuid));
  return Object.fromEntries(
    theirs.map(({ up, ...row }) => [row._uuid, { ...row, holders: holders(row._uuid) }]),
  );
}

test.each((process.env.RACKWIRE_SEEDS ?? SEED).split(","))(
  "OVN ends equal to a sync from scratch, and others' rows untouched, whatever happens (seed %s)",
  async (seed) => {
    // Damage draws by what it finds, which timing changes, so it must not share the requests' numbers.
    const [random, damaging] = [new Random(seed), new Random(`${seed} damage`)];
    const { central, rackwire, bridge, api, uplink } = await startSite();
    const { northbound } = central;
    const dump = () => northbound.dump(...TABLES);
    const inStep = () => soon(() => rackwire.ok("GET", "/rackwire/v1/ovn")).toMatchObject(IN_STEP);
    const network = await api.create("networks", {
      ...{ "router:external": true, "provider:network_type": "flat", "provider:physical_network": "public" },
    });
    await api.create("subnets", { network_id: network.id, ip_version: 4, cidr: "172.24.0.0/22" });
    const [group, router] = [await api.create("security-groups"), await api.create("routers")];
    await inStep();
    const marked = await addForeignRows(northbound, { network, group, router });
    const theirs = foreignRows(await dump(), marked.foreign);
    const changes = new RandomChanges(api, random, network.id);
    await changes.populate();
    await inStep();
    // Nothing that ovn-northd writes may be taken for drift.
    await northbound.ctl("--wait=sb", "sync");
    expect(await rackwire.ok("GET", "/rackwire/v1/ovn")).toMatchObject({ last_repairs: [] });

    /** ovn-northd's word that a port is up revises it at any time, and both sides must be of one record. */
    async function compareWithScratch() {
      const ports = await api.get("ports");
      await inStep();
      const [live, fresh] = [contents(await dump(), marked.foreign), await fromScratch(uplink)];
      if (!isDeepStrictEqual(ports, await api.get("ports"))) return compareWithScratch();
      expect(live).toEqual(fresh);
    }

    const tablesUsed = new Set();
    // An edit may be refused, or aim at a row that has just gone.
    const spoil = async (isWatched) =>
      northbound.ctl(...damage(damaging, await dump(), { ...marked, isWatched })).catch(() => {});
    for (let round = 0; round < ROUNDS; round++) {
      const victims = random.pick([[], [bridge], [northbound], [bridge, northbound]]);
      for (let step = 0; step < 16; step++) {
        const isDown = step >= 6 && step < 12;
        if (step === 6) for (const victim of victims) await victim.kill();
        if (step === 12) for (const victim of victims) await victim.start();
        await changes.step();
        if (step % 2 && !(isDown && victims.includes(northbound))) await spoil(false);
      }
      await inStep();
      await spoil(true);
      await inStep();
      for (const [table, rows] of Object.entries(await dump()))
        if (rows.some(({ _uuid }) => !marked.foreign.has(_uuid))) tablesUsed.add(table);
      if (round % 2) await compareWithScratch();
    }
    expect(foreignRows(await dump(), marked.foreign)).toEqual(theirs);
    // Not every seed makes rows of every kind.
    if (seed === SEED) expect(TABLES.filter((table) => !tablesUsed.has(table))).toEqual([]);
  },
);
