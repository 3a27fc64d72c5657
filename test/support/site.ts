/** A whole installation: `rackwire serve --no-bridge`, a separate bridge behind a wiretap, and a simulated rack. */

import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, vi } from "vitest";
import { writeSimulatedLoaders } from "../../agent-bridge/simulator/loaders.ts";
import { startRack } from "../../agent-bridge/simulator/rack.ts";
import { BridgeProcess } from "./bridge-process.ts";
import { Rackwire } from "./rackwire.ts";
import { Wiretap } from "./wiretap.ts";

export const BRIDGE_NAME = "site-a";
const LOOPBACK = ["127.0.0.1/32"];
const SETTINGS_CACHE_MS = 4100;

export const until = (condition) => vi.waitUntil(condition, { timeout: 50_000, interval: 25 });

export class Site {
  rackwire = new Rackwire(["--no-bridge"]);
  wiretap = new Wiretap();
  rack;
  bridge;
  bootUrl = "";
  /** Every point that was reached: the machines' events, and `outcome:<command>` on the tunnel. */
  trace = [];
  #holds = new Set();
  #names = new Map();
  #outcomes = new Set();
  #enrolled = 0;

  async start({ size = 1, settings = {}, quirks = undefined, plainHttp = false } = {}) {
    this.rack = await startRack({
      size,
      quirks,
      plainHttp,
      onEvent: ({ machine, type }) => this.#reach(machine, type),
    });
    await this.rackwire.start();
    await this.wiretap.start(this.rackwire.url);
    this.wiretap.onOutcome = ({ node, name, id }) => {
      // A command is answered as often as it is sent.
      const repeat = this.#outcomes.has(id);
      this.#outcomes.add(id);
      return this.#reach(this.#names.get(node), `outcome:${name}`, repeat);
    };
    await this.rackwire.ok("PATCH", "/rackwire/v1/settings", settings);
    const { token } = await this.rackwire.ok("POST", "/rackwire/v1/bridges", { name: BRIDGE_NAME });
    const { baseUrl, kernel, ramdisk } = this.rack.images;
    this.bridge = new BridgeProcess({
      url: this.wiretap.url,
      token,
      allow: { bmc_networks: LOOPBACK, machine_networks: LOOPBACK, image_sources: [baseUrl] },
      netboot: { listen: "127.0.0.1:0", kernel, ramdisk },
    });
    this.bridge.config.netboot.loader_directory = writeSimulatedLoaders(`${this.bridge.state}-loaders`);
    await this.bridge.start();
    [, this.bootUrl] = await this.bridge.process.waitFor(/"netboot":"([^"]+)"/);
    this.bridge.config.netboot.listen = new URL(this.bootUrl).host;
    this.rack.setBootUrl(this.bootUrl);
    return this;
  }

  async stop() {
    await this.bridge?.stop();
    await this.rackwire.stop();
    this.wiretap.stop();
    await this.rack?.stop();
  }

  /** Restarts the bridge with these entries of its allow-list replaced. */
  async allow(lists) {
    await this.bridge.kill("SIGTERM");
    Object.assign(this.bridge.config.allow, lists);
    await this.bridge.start();
  }

  /** Resolves once every cache has the new values. */
  async configure(settings) {
    await this.rackwire.ok("PATCH", "/rackwire/v1/settings", settings);
    await sleep(SETTINGS_CACHE_MS);
  }

  /** The next machine that no test has used, which starts in this boot mode. */
  takeMachine(bootMode = undefined) {
    const machine = this.rack.machines[this.#enrolled++];
    return bootMode && machine.bootMode !== bootMode ? this.takeMachine(bootMode) : machine;
  }

  /** Makes a node with the machine's name, its port and the rack's image. */
  async enrol(machine = this.takeMachine(), fields = {}, options = {}) {
    const { name, driverInfo: driver_info, mac } = machine;
    const instance_info = this.image();
    const { uuid } = await this.rackwire.enrol(
      {
        name,
        driver: "redfish",
        driver_info,
        instance_info,
        ...fields,
      },
      options,
    );
    this.#names.set(uuid, name);
    await this.rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: mac });
    return Object.assign(machine, { uuid });
  }

  /** Deploys, and returns once the machine waits for an agent that will not come. */
  async waitingMachine() {
    const machine = await this.prepare();
    machine.fault = "no-boot";
    await this.begin(machine, "active");
    await until(async () => (await this.node(machine)).provision_state === "wait call-back");
    return machine;
  }

  /** Takes a machine to `manageable`, and then through these verbs, none of which may fail. */
  async prepare(verbs = ["provide"], fields = {}, machine = this.takeMachine()) {
    await this.enrol(machine, fields);
    for (const verb of ["manage", ...verbs]) {
      const { last_error } = await this.rackwire.provision(machine.name, verb);
      if (last_error) throw new Error(`${verb} ${machine.name}: ${last_error}`);
    }
    return machine;
  }

  image() {
    return { image_source: this.rack.images.disk.url, image_checksum: this.rack.images.disk.sha256 };
  }

  node({ name }) {
    return this.rackwire.ok("GET", `/v1/nodes/${name}`);
  }

  patch({ name }, path, value) {
    return this.rackwire.ok("PATCH", `/v1/nodes/${name}`, [{ op: "add", path, value }]);
  }

  /** Sends a provision verb, and does not wait for its work. */
  begin({ name }, target, more = {}) {
    return this.rackwire.ok("PUT", `/v1/nodes/${name}/states/provision`, { target, ...more });
  }

  /** The steps that the change log records as finished, in order. */
  async finishedSteps({ uuid }) {
    const changes = await this.rackwire.changes(uuid);
    return changes.filter(({ type }) => type === "rackwire.node.step.end").map(({ payload }) => payload.step);
  }

  /** Keeps back the answer when the machine next reaches the point, or does so for the nth time from now. */
  hold({ name }, point, nth = 1) {
    const hold = { name, point, left: nth, reached: false };
    hold.released = new Promise((resolve) => {
      hold.release = resolve;
    });
    this.#holds.add(hold);
    return { release: hold.release, reached: () => until(() => hold.reached) };
  }

  async #reach(name, point, repeat = false) {
    if (!repeat) this.trace.push({ name, point });
    for (const hold of this.#holds) {
      if (hold.point !== point || (hold.name !== name && name !== "rack")) continue;
      if (!repeat) hold.left--;
      if (hold.left !== 0) continue;
      hold.reached = true;
      await hold.released;
    }
  }
}

/** One site for the tests of a file or a `describe`. */
export function useSite(options = undefined) {
  const site = new Site();
  beforeAll(() => site.start(options));
  afterAll(() => site.stop());
  return site;
}

/** A site for one test, given that test's context. */
export function ownSite({ onTestFinished }, options = undefined) {
  const site = new Site();
  onTestFinished(() => site.stop());
  return site.start(options);
}
