/** Two bridges in one conductor group, of which one goes away. */
import { setTimeout as sleep } from "node:timers/promises";
import { test, vi } from "vitest";
import { eventsOf, ownFleet } from "../support/fleet.ts";
import { until } from "../support/site.ts";

const settings = { automated_clean: false, bridge_takeover_seconds: 2 };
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
    { timeout: 150_000, interval: 500 },
  );

/** A machine that this bridge serves. */
async function machineOf(site, bridge, verbs = ["manage", "provide"]) {
  const machine = await site.enrol(site.rack.machines[0]);
  if ((await site.node(machine)).conductor !== bridge.name) {
    await site.rackwire.ok("DELETE", `/v1/nodes/${machine.name}`);
    return machineOf(site, bridge, verbs);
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
    } = await ownFleet(context, ["a", "b"], { size: 100, settings });
    const { machines } = site.rack;
    for (const machine of machines) {
      const { uuid } = await site.enrol(machine);
      await site.begin({ name: uuid }, "manage");
    }
    for (const machine of machines) {
      await site.rackwire.settled(machine.name);
      await site.begin(machine, "provide");
    }
    const { nodes: own } = await site.rackwire.ok("GET", "/v1/nodes?conductor=a");
    const holds = machines.map((machine, index) => site.hold(machine, POINTS[index % POINTS.length]));
    await Promise.all(machines.map((machine) => site.begin(machine, "active")));
    for (const hold of holds) await hold.reached();
    await doomed.kill();
    await until(async () => !(await site.rackwire.ok("GET", "/v1/conductors/a")).alive);
    for (const hold of holds) hold.release();

    const nodes = await atRest(site);
    context.expect(nodes.filter((node) => node.last_error).map((node) => node.last_error)).toEqual([]);
    await until(() => machines.every((machine) => machine.running === "image"));
    const takeovers = await Promise.all(machines.map((machine) => eventsOf(site, machine, "takeover")));
    const takenOver = machines.filter((_, index) => takeovers[index].length === 1).map(({ name }) => name);
    context.expect(own.length).toBeGreaterThan(20);
    context.expect(takenOver).toEqual(own.map(({ name }) => name));
  },
);

test("when all tunnels are cut for longer than every deadline, work only waits", options, async (context) => {
  const deadlines = ["download_timeout", "ramdisk_callback_timeout", "deploy_step_timeout", "power_timeout"];
  const seconds = 15;
  const short = Object.fromEntries(deadlines.map((name) => [`${name}_seconds`, seconds]));
  const { site, bridges } = await ownFleet(context, ["a", "b"], {
    size: POINTS.length,
    settings: { ...settings, ...short, bridge_takeover_seconds: seconds + 1 },
  });
  const machines = await Promise.all(POINTS.map(() => site.prepare()));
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

test(
  "a bridge that is cut off serves its heir's script, and gives the work up when it returns",
  options,
  async (context) => {
    const { expect } = context;
    const {
      site,
      bridges: [lost, heir],
    } = await ownFleet(context, ["a", "b"], { settings });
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

test("a node that was deleted while its bridge was away stops booting from it", options, async (context) => {
  const {
    site,
    bridges: [bridge],
  } = await ownFleet(context, ["a"], { settings });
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
  options,
  async (context) => {
    const {
      site,
      bridges: [lost],
    } = await ownFleet(context, ["a", "b"], { settings });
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
