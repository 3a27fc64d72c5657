/** All that runs: `rackwire serve`, OVN, a rack with its bridge, and three hosts with theirs. */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeSimulatedLoaders } from "../../agent-bridge/simulator/loaders.ts";
import { startRack } from "../../agent-bridge/simulator/rack.ts";
import { startCentral } from "../lab/ovn/central.ts";
import { temporaryFolder, until } from "../lab/ovn/processes.ts";
import { BridgeProcess } from "../support/bridge-process.ts";
import { FakeHost } from "../support/cluster-site.ts";
import { liveProcesses } from "../support/process-table.ts";
import { Rackwire } from "../support/rackwire.ts";
import { exchange } from "./exchange.ts";
import { Link } from "./injection/link.ts";

export const HOSTS = ["host1", "host2", "host3"];
export const HOST_MEMORY = 1024;
const MACHINES = 8;
const LOOPBACK = ["127.0.0.1/32"];

export class Installation {
  rackwire = new Rackwire(["--no-bridge"]);
  readonly #folder = temporaryFolder("rackwire-faults-");
  /** Where the hosts keep their disks. */
  storage = join(this.#folder.path, "disks");
  central;
  rack;
  /** The bridge of the rack. It shares OVN with the first host's, so that their lock changes hands. */
  site;
  hosts = [];
  links = [];
  /** Rises when a host's power goes, and again when it is back. */
  powerCuts = 0;
  readonly #processes = new Map();
  readonly #traps;

  constructor(buildDirectory, traps) {
    this.rackwire.buildDirectory = buildDirectory;
    this.#traps = traps;
  }

  async start(scale) {
    [this.central, this.rack] = await Promise.all([
      startCentral(),
      startRack({ size: Math.ceil(MACHINES * scale), plainHttp: true, stepMs: 20 }),
      this.#run("serve", this.rackwire),
    ]);
    for (const name of HOSTS) await this.central.addChassisRow(name);
    const ovn = { northbound: this.central.northbound.remote, southbound: this.central.southbound.remote };
    await this.#startSite(ovn);
    for (const name of HOSTS) await this.#startHost(name, name === HOSTS[0] ? { ovn } : {});
  }

  async stop() {
    for (const bridge of [this.site, ...this.hosts.map((host) => host.bridge)]) await bridge?.stop();
    await this.rackwire.stop();
    for (const link of this.links) link.stop();
    await Promise.all([this.rack?.stop(), this.central?.stop(), this.#folder.remove()]);
  }

  /** What each program has printed, over all of its lives. */
  logs() {
    const logs = {};
    for (const [process, name] of this.#processes) logs[name] = `${logs[name] ?? ""}${process.output()}\n`;
    return logs;
  }

  async killServe() {
    await this.rackwire.kill();
    await this.#run("serve", this.rackwire);
  }

  /** `rackwire serve` starts another. */
  async killWorkerd() {
    const { pid } = liveProcesses().find(
      ({ parent, name }) => parent === this.rackwire.process.pid && name === "workerd",
    );
    process.kill(pid, "SIGKILL");
    await sleep(100);
    await until("workerd is back", async () => (await exchange(this.rackwire.url, "GET", "/")).status);
  }

  async killBridge(bridge) {
    await bridge.kill();
    await this.#run(this.#processes.get(bridge.process), bridge);
  }

  async cutPower(host) {
    this.powerCuts++;
    await host.bridge.kill();
    await host.endGuests();
    await this.#run(host.name, host.bridge);
    this.powerCuts++;
  }

  async #run(name, program) {
    const started = program.start();
    this.#processes.set(program.process, name);
    await started;
  }

  async #connect(name, bridge) {
    const link = new Link(this.#traps, this.rackwire.url);
    this.links.push(link);
    await link.start(this.rackwire.url);
    const { token } = await this.rackwire.ok("POST", "/rackwire/v1/bridges", { name });
    Object.assign(bridge.config, { url: link.url, token });
    bridge.buildDirectory = this.rackwire.buildDirectory;
    await this.#run(name, bridge);
  }

  async #startSite(ovn) {
    const { baseUrl, kernel, ramdisk } = this.rack.images;
    const loader_directory = writeSimulatedLoaders(join(this.#folder.path, "loaders"));
    this.site = new BridgeProcess({
      ovn,
      hardware_types: ["redfish", "fake-hardware"],
      allow: { bmc_networks: LOOPBACK, machine_networks: LOOPBACK, image_sources: [baseUrl] },
      netboot: { listen: "127.0.0.1:0", kernel, ramdisk, loader_directory },
    });
    await this.#connect("site", this.site);
    const [, bootUrl] = await this.site.process.waitFor(/"netboot":"([^"]+)"/);
    this.site.config.netboot.listen = new URL(bootUrl).host;
    this.rack.setBootUrl(bootUrl);
  }

  async #startHost(name, config) {
    const site = { storage: this.storage };
    const host = new FakeHost(site, name, { ...config, hypervisor: { memory_mb: HOST_MEMORY } });
    this.hosts.push(host);
    await this.#connect(name, host.bridge);
    await until(`${name} is a node`, () => this.rackwire.ok("GET", `/2/nodes/${name}/role`));
  }
}
