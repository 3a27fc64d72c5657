/** A cluster whose hosts are bridges of their own, so that a test can kill each, and look at what it holds. */
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { BridgeProcess } from "./bridge-process.ts";
import { clusterOf } from "./cluster.ts";
import { networkAdmin } from "./network.ts";
import { Rackwire } from "./rackwire.ts";
import { until } from "./site.ts";
import { Wiretap } from "./wiretap.ts";

/** A host with the `fake` hypervisor. */
export class FakeHost {
  #site;

  /** `config` has more keys for its bridge, and under `hypervisor` for that table. */
  constructor(site, name, { hypervisor, ...config }) {
    const kept = (path, folder) => [{ path, kept_in: join(site.storage, folder) }];
    this.#site = site;
    this.name = name;
    this.bridge = new BridgeProcess({
      hardware_types: [],
      ...config,
      hypervisor: {
        ...{ name, address: "127.0.0.1", hypervisors: ["fake"], cpus: 64, reserved_memory_mb: 0 },
        ...{ memory_mb: 16_384, os_search_path: [], built_in_oses: ["noop"] },
        file_storage_paths: kept("/srv/ganeti/file-storage", name),
        shared_file_storage_paths: kept("/srv/ganeti/shared-file-storage", "shared"),
        export_dir: join(site.storage, `${name}-exports`),
        ...hypervisor,
      },
    });
    this.folder = join(this.bridge.state, "hosts", name);
  }

  async join() {
    const { rackwire, wiretap, cluster } = this.#site;
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: this.name });
    Object.assign(this.bridge.config, { url: wiretap.url, token });
    await this.bridge.start();
    await until(() => cluster.get(`/2/nodes/${this.name}/role`).catch(() => false));
  }

  /** Each guest's state, by its uuid. */
  async guests() {
    const file = join(this.folder, "fake-guests.json");
    const stored = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
    return new Map(stored.map(({ uuid, state }) => [uuid, state]));
  }

  async endGuests() {
    writeFileSync(join(this.folder, "fake-guests.json"), "[]");
  }

  /** Its guests run on. */
  async cutOff() {
    await this.bridge.kill();
    const shown = () => this.#site.rackwire.ok("GET", `/rackwire/v1/bridges/${this.name}`);
    await until(async () => !(await shown()).connected);
  }

  async powerOff() {
    await this.cutOff();
    await this.endGuests();
  }

  comeBack() {
    return this.bridge.start();
  }

  /** Sets flags such as `offline`. */
  modify(flags) {
    return this.#site.cluster.run("POST", `/2/nodes/${this.name}/modify`, flags);
  }
}

export class ClusterSite {
  rackwire = new Rackwire(["--no-bridge"]);
  cluster = clusterOf(this.rackwire);
  wiretap = new Wiretap();
  storage = mkdtempSync(join(tmpdir(), "storage-"));
  hosts = {};
  /** The commands after which an instance ran on two hosts. Each host's answer waits for this check. */
  doubles = [];
  /** What `create` gives each instance. */
  fittings = { disk_template: "sharedfile", disks: [{ size: 8 }], nics: [{ network: "tenant" }] };

  /** `configs` has each host's config by its name. The first is the master. */
  async start(configs, Host = FakeHost) {
    await this.rackwire.start();
    await this.wiretap.start(this.rackwire.url);
    this.wiretap.onOutcome = async ({ name, args }) => {
      const copies = Object.values(await this.copiesOf(args.uuid ?? args.guest?.uuid));
      if (copies.filter((state) => state === "running").length > 1) this.doubles.push(name);
    };
    for (const [name, config] of Object.entries(configs)) {
      this.hosts[name] = new Host(this, name, config);
      await this.hosts[name].join();
    }
    const templates = ["diskless", "file", "sharedfile"];
    const enabling = { enabled_disk_templates: templates, ipolicy: { "disk-templates": templates } };
    await this.cluster.run("PUT", "/2/modify", enabling);
    this.network = await networkAdmin(this.rackwire);
    const { id } = await this.network.create("networks", { name: "tenant" });
    await this.network.create("subnets", { network_id: id, cidr: "10.1.0.0/22", ip_version: 4 });
    return this;
  }

  async stop() {
    for (const host of Object.values(this.hosts)) {
      await host.bridge.kill();
      await host.endGuests();
      await host.bridge.stop();
    }
    await this.rackwire.stop();
    this.wiretap.stop();
    rmSync(this.storage, { recursive: true, force: true });
  }

  /** An instance that can move, with a Neutron port. */
  async create(name, pnode, more = {}) {
    await this.cluster.create(name, { pnode, ...this.fittings, ...more });
    return {
      name,
      path: `/2/instances/${name}`,
      uuid: (await this.cluster.get(`/2/instances/${name}`)).uuid,
    };
  }

  /** The guest's state on each host that has it. */
  async copiesOf(uuid) {
    const copies = {};
    for (const host of Object.values(this.hosts)) {
      const state = (await host.guests()).get(uuid);
      if (state) copies[host.name] = state;
    }
    return copies;
  }

  /** Where the record, the hosts and Neutron each have the instance. */
  async whereIs({ path, uuid }) {
    const { pnode, status } = await this.cluster.get(path);
    const ports = await this.network.get(`ports?device_id=${uuid}`);
    const bindings = ports.map((port) => [port["binding:host_id"], port["binding:profile"]]);
    return { pnode, status, copies: await this.copiesOf(uuid), bindings };
  }

  /** Every file and folder that the hosts have stored. */
  stored() {
    return readdirSync(this.storage, { recursive: true, withFileTypes: true })
      .map(({ parentPath, name }) => relative(this.storage, join(parentPath, name)))
      .filter((path) => path.includes("/"))
      .sort();
  }

  async removeAll() {
    const all = await this.cluster.get("/2/instances");
    await Promise.all(all.map(({ uri }) => this.cluster.run("DELETE", uri, { shutdown_timeout: 0 })));
  }
}

/** What `whereIs` gives for an instance that has come to rest. */
export const runningOn = (host) => ({
  pnode: host,
  status: "running",
  copies: { [host]: "running" },
  bindings: [[host, {}]],
});

export function useClusterSite(configs) {
  const site = new ClusterSite();
  beforeAll(() => site.start(configs));
  afterAll(() => site.stop());
  return site;
}
