/** Two bridges in one conductor group, of which one goes away. */
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, test, vi } from "vitest";
import { eventsOf, ownBridges, ownFleet, removeBridge } from "../support/fleet.ts";
import { Site, until } from "../support/site.ts";

const settings = { automated_clean: false, bridge_takeover_seconds: 2 };
const AVAILABLE_AT_ONCE = { version: "1.10" };
const options = { concurrent: true, timeout: 300_000 };

/** Where a deployment can be when its bridge dies. */
const POINTS = [
  "outcome:image.cache",
  "outcome:netboot.set",
  "outcome:power.set",
  "outcome:boot-device.set",
  "boot-script",
  "outcome:agent.get-steps",
  "command-done:write_image",
  "outcome:agent.write-image",
  "outcome:agent.sync",
  "outcome:netboot.clear",
];

const scriptFrom = async ({ bootUrl }, { mac }) => (await fetch(`${bootUrl}/boot/${mac}`)).text();

const atRest = (site) =>
  vi.waitFor(
    async () => {
      const fields = "name,provision_state,deploy_step,last_error";
      const { nodes } = await site.rackwire.ok("GET", `/v1/nodes?fields=${fields}`);
      const moving = nodes.filter((node) => !/^(active|deploy failed)$/.test(node.provision_state));
      if (moving.length > 0) throw new Error(`Still at work: ${JSON.stringify(moving)}`);
      return nodes;
    },
    { timeout: 150_000, interval: 1000 },
  );

/** A hundred connections at once would outwait workerd's patience on a busy machine. */
async function inLanes(machines, act) {
  const queue = machines.values();
  const lane = async () => {
    for (const machine of queue) await act(machine);
  };
  await Promise.all(Array.from({ length: 8 }, lane));
}

/** A machine that this bridge serves. */
async function machineOf(site, bridge, verbs = ["manage", "provide"], machine = site.takeMachine()) {
  await site.enrol(machine);
  if ((await site.node(machine)).conductor !== bridge.name) {
    await site.rackwire.ok("DELETE", `/v1/nodes/${machine.name}`);
    return machineOf(site, bridge, verbs, machine);
  }
  for (const verb of verbs) await site.rackwire.provision(machine.name, verb);
  return machine;
}

test(
  "of 100 deployments under way when a bridge is killed for good, all reach active",
  options,
  async (context) => {
    const {
      site,
      bridges: [doomed],
    } = await ownFleet(context, ["a", "b"], { size: 100, settings, plainHttp: true });
    const { machines } = site.rack;
    await inLanes(machines, (machine) => site.enrol(machine, {}, AVAILABLE_AT_ONCE));
    const { nodes: own } = await site.rackwire.ok("GET", "/v1/nodes?conductor=a");
    const holds = machines.map((machine, index) => site.hold(machine, POINTS[index % POINTS.length]));
    await inLanes(machines, (machine) => site.begin(machine, "active"));
    for (const hold of holds) await hold.reached();
    await doomed.kill();
    await until(async () => !(await site.rackwire.ok("GET", "/v1/conductors/a")).alive);
    for (const hold of holds) hold.release();

    const nodes = await atRest(site);
    context.expect(nodes.filter((node) => node.last_error).map((node) => node.last_error)).toEqual([]);
    await until(() => machines.every((machine) => machine.running === "image"));
    const takenOver = [];
    await inLanes(machines, async (machine) => {
      for (const _ of await eventsOf(site, machine, "takeover")) takenOver.push(machine.name);
    });
    context.expect(own.length).toBeGreaterThan(20);
    context.expect(takenOver.sort()).toEqual(own.map(({ name }) => name).sort());
  },
);

test("when all tunnels are cut for longer than every deadline, work only waits", options, async (context) => {
  const deadlines = ["download_timeout", "ramdisk_callback_timeout", "deploy_step_timeout", "power_timeout"];
  const seconds = 15;
  const short = Object.fromEntries(deadlines.map((name) => [`${name}_seconds`, seconds]));
  const { site, bridges } = await ownFleet(context, ["a", "b"], {
    size: POINTS.length,
    plainHttp: true,
    settings: { ...settings, ...short, bridge_takeover_seconds: seconds + 1 },
  });
  const machines = await Promise.all(POINTS.map(() => site.enrol(site.takeMachine(), {}, AVAILABLE_AT_ONCE)));
  const holds = machines.map((machine, index) => site.hold(machine, POINTS[index]));
  await Promise.all(machines.map((machine) => site.begin(machine, "active")));
  for (const hold of holds) await hold.reached();
  await Promise.all(bridges.map((bridge) => bridge.cut()));
  for (const hold of holds) hold.release();
  await sleep((seconds + 2) * 1000);
  await Promise.all(bridges.map((bridge) => bridge.mend()));

  context.expect((await atRest(site)).map((node) => node.last_error)).toEqual(machines.map(() => null));
  for (const machine of machines) context.expect(await eventsOf(site, machine, "takeover")).toEqual([]);
});

describe("with one machine at work", options, () => {
  const site = new Site();
  const inTurn = { ...options, concurrent: false };
  beforeAll(
    async () => removeBridge(await site.start({ size: 3, settings, plainHttp: true })),
    options.timeout,
  );
  afterAll(() => site.stop());

  test(
    "a bridge that is cut off serves its heir's script, and gives the work up when it returns",
    inTurn,
    async (context) => {
      const { expect } = context;
      const [lost, heir] = await ownBridges(context, site, ["a", "b"]);
      const machine = await machineOf(site, lost);
      machine.fault = "no-boot";
      await site.begin(machine, "active");
      await until(() => machine.events.includes("boot-script"));
      await until(async () => (await scriptFrom(heir, machine)).includes(`ipa-api-url=${lost.bootUrl}`));

      await lost.cut();
      await until(async () => (await scriptFrom(lost, machine)).includes(`ipa-api-url=${heir.bootUrl}`));
      await lost.mend();
      await until(async () =>
        (await site.rackwire.changes()).some(({ type }) => type === "rackwire.bridge.fence"),
      );
      await heir.kill();
      expect(await scriptFrom(lost, machine)).toContain("nothing to boot");
    },
  );

  test("a node that was deleted while its bridge was away stops booting from it", inTurn, async (context) => {
    const [bridge] = await ownBridges(context, site, ["a"]);
    const machine = await site.waitingMachine();
    await bridge.cut();
    await site.rackwire.ok("PUT", `/v1/nodes/${machine.name}/maintenance`, {});
    await site.rackwire.ok("DELETE", `/v1/nodes/${machine.name}`);
    context.expect(await scriptFrom(bridge, machine)).toContain("kernel ");
    await bridge.mend();
    await until(async () => (await scriptFrom(bridge, machine)).includes("nothing to boot"));
  });

  test(
    "a reboot that may have happened is not repeated, and fails naming the cause",
    inTurn,
    async (context) => {
      const [lost] = await ownBridges(context, site, ["a", "b"]);
      const machine = await machineOf(site, lost, ["manage"]);
      const hold = site.hold(machine, "power-on");
      await site.rackwire.ok("PUT", `/v1/nodes/${machine.name}/states/power`, { target: "rebooting" });
      await hold.reached();
      await lost.kill();
      hold.release();
      const { last_error } = await site.rackwire.settled(machine.name);
      context.expect(last_error).toMatch(/Bridge a was lost, and bridge b cannot go on without repeating/);
      context.expect(machine.events.filter((type) => type === "power-on")).toHaveLength(1);
    },
  );
});
