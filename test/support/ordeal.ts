/**
 * Repeats, fails, interrupts and aborts each step of a workflow in turn. The steps are those that an
 * undisturbed run takes, so a workflow needs only a line that says how to start it:
 *
 * - `fields`, `before`, `setUp`: the node, the verbs that lead to the start, and anything else that it needs.
 * - `start(site, machine, ordeal)`, `ends`: the request, and the state that it leads to.
 * - `failsTo`: the states that a failure may leave.
 *
 * Each ordeal acts after the step has done its work, and before that is recorded.
 */
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { networkAdmin } from "./network.ts";
import { buildWithWorker } from "./other-worker.ts";
import { Site } from "./site.ts";
import { step } from "./steps.ts";
import { link, vlan } from "./vifs.ts";

const AT_ONCE = 24;
const FIELDS =
  "uuid,provision_state,target_provision_state,target_power_state,reservation,last_error,maintenance";
const LOOK_EVERY_MS = 150;
const PATIENCE_MS = 120_000;

/** A copy of the run's build, whose Worker obeys orders. */
export const buildOrdealWorker = () => buildWithWorker("test/support/ordeal-worker.ts");

const isAtRest = (node) =>
  node.reservation === null &&
  node.target_power_state === null &&
  (node.target_provision_state === null || /(failed|hold)$/.test(node.provision_state));

/** A site that can run many workflows at once. A trial is one of them, on a machine of its own. */
export class Ordeal {
  site = new Site();
  /** Of an image that the bridge may give to a BMC. */
  firmwareUrl;
  #look;
  #networks;
  #tenant;

  async start(directory, size) {
    this.site.rackwire.buildDirectory = directory;
    await this.site.start({
      size,
      quirks: Object.fromEntries(
        Array.from({ length: size }, (_, at) => [`sim-${at + 1}`, ["raid-needs-restart"]]),
      ),
      settings: {
        automated_clean: false,
        max_concurrent_clean: size,
        provisioning_network: "deploy",
        automated_cleaning_step_source: "hybrid",
        automated_cleaning_runbook_by_resource_class: { mirrored: "mirror" },
        automated_cleaning_runbook_validate_traits: false,
      },
    });
    const steps = [step("raid.create_configuration", { order: 1 })];
    await this.site.rackwire.ok("POST", "/v1/runbooks", { name: "mirror", steps });
    writeFileSync(`${directory}/bios.bin`, JSON.stringify({ component: "bios", version: "2.0" }));
    this.firmwareUrl = `file://${directory}/bios.bin`;
    this.site.bridge.config.switches = { hook: ["/bin/sh", "-c", "cat >/dev/null"] };
    await this.site.allow({ image_sources: [this.site.rack.images.baseUrl, `file://${directory}/`] });
    this.#networks = await networkAdmin(this.site.rackwire);
    await vlan(this.#networks, { name: "deploy", "provider:segmentation_id": 100 }, { cidr: "10.0.0.0/22" });
    this.#tenant = await vlan(this.#networks, { "provider:segmentation_id": 101 }, { cidr: "10.1.0.0/22" });
    return this;
  }

  /** Cables the machine to a switch, and gives it a VIF. */
  async plugIn({ name, mac }) {
    const { rackwire } = this.site;
    const [port] = (await rackwire.ok("GET", `/v1/ports?address=${mac}`)).ports;
    await rackwire.ok("PATCH", `/v1/ports/${port.uuid}`, [
      { op: "add", path: "/local_link_connection", value: link(name) },
    ]);
    const { id } = await this.#networks.create("ports", { network_id: this.#tenant.id });
    await rackwire.ok("POST", `/v1/nodes/${name}/vifs`, { id });
  }

  /** What the Worker has said of the machine's node since it last started: `step`, `pause` or `stopped`. */
  told({ uuid }, what) {
    const lines = this.site.rackwire.process
      .output()
      .matchAll(new RegExp(`ordeal (${what}) ${uuid} (\\S+) (\\w+)\\.`, "g"));
    return [...new Map([...lines].map(([, type, key, state]) => [key, { key, type, state }])).values()];
  }

  /** Resolves with the node once no work runs on it, or its work has stopped as ordered. */
  async rest(machine, orStopped = false) {
    for (const deadline = Date.now() + PATIENCE_MS; ; ) {
      // One list serves every trial that is waiting, and is asked for only after each has joined.
      this.#look ??= sleep(LOOK_EVERY_MS).then(() => {
        this.#look = undefined;
        return this.site.rackwire.ok("GET", `/v1/nodes?fields=${FIELDS}`);
      });
      const node = (await this.#look).nodes.find(({ uuid }) => uuid === machine.uuid);
      if (isAtRest(node)) return node;
      if (orStopped && this.told(machine, "stopped").length > 0) return undefined;
      if (Date.now() > deadline)
        throw new Error(`Stuck after ${this.told(machine, "step").at(-1)?.key}: ${JSON.stringify(node)}`);
    }
  }

  /** As `rest`, but it releases each hold. */
  async end(machine, orStopped = false) {
    const node = await this.rest(machine, orStopped);
    if (!node?.provision_state.endsWith("hold")) return node;
    await this.site.begin(machine, "unhold");
    return this.end(machine, orStopped);
  }

  async begin(line, orders) {
    const { site } = this;
    const machine = await site.enrol(undefined, line.fields);
    await machine.setBoot({ mode: "uefi" });
    for (const verb of line.before) {
      await site.begin(machine, verb);
      await this.rest(machine);
    }
    await line.setUp?.(site, machine, this);
    await site.patch(machine, "/extra/ordeal", orders);
    machine.events.length = 0;
    await line.start(site, machine, this);
    return machine;
  }

  /** What is left of a trial. The order of a machine's events depends on timing. */
  async outcome(machine) {
    const node = await this.end(machine);
    const change = [{ op: "remove", path: "/extra/ordeal" }];
    const { status } = await this.site.rackwire.request("PATCH", `/v1/nodes/${machine.uuid}`, change);
    const script = await (await fetch(`${this.site.bootUrl}/boot/${machine.mac}`)).text();
    const actions = machine.events.filter((type) => /^(power-|command:|restart)/.test(type)).sort();
    return { ...node, isLocked: status !== 200, bootsAgent: script.includes("kernel"), actions };
  }

  async run(line, orders) {
    const machine = await this.begin(line, orders);
    await this.end(machine);
    const steps = this.told(machine, "step|pause");
    return { ...(await this.outcome(machine)), steps };
  }

  async abortAt(line, { key, state }) {
    const machine = await this.begin(line, { stop: [key] });
    await (state === "hold" ? this.rest(machine) : this.end(machine, true));
    await this.site.begin(machine, "abort");
    return this.outcome(machine);
  }

  /** Kills the control plane and the bridge, as often as it takes to do so at each trial's `keys`. */
  async interrupt(trials) {
    const { rackwire, bridge } = this.site;
    const machines = await inTurns(trials, ({ line, keys }) => this.begin(line, { stop: keys }));
    const stops = machines.map(() => []);
    for (;;) {
      const nodes = await Promise.all(machines.map((machine) => this.end(machine, true)));
      if (nodes.every(Boolean)) break;
      for (const [at, machine] of machines.entries())
        stops[at].push(...this.told(machine, "stopped").map(({ key }) => key));
      await Promise.all([rackwire.kill(), bridge.kill()]);
      await rackwire.start();
      await bridge.start();
    }
    return inTurns(machines, async (machine, at) => ({ ...(await this.outcome(machine)), stops: stops[at] }));
  }
}

/** `Promise.all` over a map, with only so many at once. */
export async function inTurns(items, each) {
  const results = [];
  const queue = items.entries();
  const drain = async () => {
    for (const [at, item] of queue) results[at] = await each(item, at);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, drain));
  return results;
}
