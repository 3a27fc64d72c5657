import { OVN_FEATURE, OvnPath } from "../../src/bridges/protocol/ovn.ts";
import { clusterOf } from "../support/cluster.ts";
import { FakeHost } from "../support/cluster-site.ts";
import { ADMIN, ADMIN_PROJECT, createProject, createUser, SYSTEM, signIn } from "../support/identity.ts";
import { networkClient } from "../support/network.ts";
import { buildWithWorker } from "../support/other-worker.ts";
import { chassis } from "../support/ovn-witness.ts";
import { Rackwire } from "../support/rackwire.ts";
import { Model } from "./model.ts";
import { SilentBridge } from "./silent-bridge.ts";

const NODES_IN_MODEL = 10;
/** With the metadata port and the router's. */
const PORTS_PER_NETWORK = 20;
const HOST = { hypervisor: { memory_mb: 262_144, cpus: 256 } };
const QUOTAS = ["network", "subnet", "port", "router", "security_group", "security_group_rule"];

/** Segments' ids are handed out from 1, so these are out of the way. */
const segmentIds = (from) => ({ "network_segments.segmentation_id": `${from} + i` });
const MEND_OPENINGS = `insert or ignore into network_segment_openings
  select pool, segmentation_id + 1 from network_segments as own where not exists (
    select 1 from network_segments where pool = own.pool and segmentation_id = own.segmentation_id + 1)`;

const ON_COPIED_HOST = "'copy' || (1 + i % (select count(*) - 2 from cluster_nodes))";

const hypervisorChassis = (name) => chassis(name, { options: "", hostname: name });
const series = (length, make) => Array.from({ length }, (_, at) => make(at));

export class Datacenter {
  rackwire = new Rackwire(["--no-bridge"]);
  /** The bridge of the machines and of OVN. */
  bridge = new SilentBridge(this.rackwire);
  /** `admin`, and the members of two projects: `large`, which has all the copies, and `small`. */
  callers = {};
  #worker;
  #host;

  run = (statements) => this.rackwire.ok("POST", "/watch/sql", statements);
  rows = async (sql) => (await this.run([{ sql }]))[0].results;

  observe = (seen) => this.bridge.post(OvnPath.observations, { database: "scale", ...seen });

  stopHost = () => this.#host?.bridge.stop();

  get hostAuth() {
    return { Authorization: `Bearer ${this.#host.bridge.config.token}` };
  }

  /** What the one real host last reported, while it has no guests. */
  async hostReport() {
    const [{ facts }] = await this.rows("select facts from cluster_hosts order by id limit 1");
    const addresses = { primaryIp: "127.0.0.1", secondaryIp: "127.0.0.1" };
    return { host: "first", ...addresses, facts: JSON.parse(facts), guests: [], at: 0 };
  }

  /** What D1 has done since this was last asked. */
  seen = () => this.rackwire.ok("POST", "/watch/seen");

  async watch(work) {
    await this.seen();
    await work();
    return this.seen();
  }

  async start({ guestsPerHost }) {
    const { rackwire } = this;
    this.#worker = await buildWithWorker("test/scale/watched-worker.ts");
    rackwire.buildDirectory = this.#worker.directory;
    await rackwire.start();
    await rackwire.ok("PATCH", "/rackwire/v1/settings", {
      network_quotas: Object.fromEntries(QUOTAS.map((name) => [name, -1])),
    });
    await this.bridge.connect("site", {
      hardwareTypes: ["redfish", "fake-hardware"],
      features: [OVN_FEATURE],
    });
    const plan = { inserts: 0, updates: 0, deletes: 0 };
    await this.bridge.post(OvnPath.claim, { database: "scale", mark: null, plan });

    this.callers.admin = this.#caller(await signIn(rackwire, ADMIN, SYSTEM));
    // What it creates on a network needs a project.
    this.callers.admin.network = networkClient(rackwire, await signIn(rackwire, ADMIN, ADMIN_PROJECT));
    for (const name of ["large", "small"]) {
      const project = await createProject(rackwire);
      this.callers[name] = this.#caller((await createUser(rackwire, { project })).auth, project.id);
      // It makes the project's default group, which no model is to have.
      const { network } = this.callers[name];
      network.defaultGroup = (await network.get("security-groups"))[0].id;
      const quota = Object.fromEntries(QUOTAS.map((each) => [each, name === "large" ? 1_000_000 : 500]));
      await this.callers.admin.network.ok("PUT", `quotas/${project.id}`, { quota });
    }

    const { ok, network } = this.callers.admin;
    this.external = (await network.create("networks", { "router:external": true })).id;
    await network.create("subnets", { network_id: this.external, cidr: "192.0.2.0/24", ip_version: 4 });
    this.cluster = clusterOf({ ok });
    this.hosts = await this.#modelHost(guestsPerHost);
    this.networks = await Model.record(
      this,
      { kind: "02", marks: { first: ON_COPIED_HOST }, columns: segmentIds(1000) },
      () => this.makeNetwork(this.callers.large, "model"),
    );
    this.nodes = await Model.record(this, { kind: "03" }, () => this.#makeNodes());
    return this;
  }

  #caller(auth, project = undefined) {
    const ok = (method, path, body = undefined) => this.rackwire.ok(method, path, body, { auth });
    return { auth, project, ok, network: networkClient(this.rackwire, auth, project) };
  }

  /** Of the networks, one belongs to each host's guests. */
  async grow({ nodes, networks, hosts }) {
    await this.hosts.multiply(hosts);
    await this.networks.multiply(networks - hosts);
    await this.nodes.multiply(nodes / NODES_IN_MODEL);
    await this.rows(MEND_OPENINGS);
    await this.sweep();
  }

  /** It would record the copied hosts as gone, one by one, so for it they are gone already. */
  async sweep() {
    const connect = (flag) =>
      this.rows(`update bridges set connected = ${flag} where name not in ('site', 'first')`);
    await connect(0);
    await this.callers.admin.ok("POST", "/rackwire/v1/sweep?watched");
    await connect(1);
  }

  async stop() {
    this.bridge.close();
    await this.stopHost();
    await this.rackwire.stop();
    this.#worker?.remove();
  }

  /** Seven are deployed, two are free and one is in maintenance. */
  async #makeNodes() {
    const { ok } = this.callers.admin;
    const all = [];
    for (let at = 0; at < NODES_IN_MODEL; at++) {
      const node = await ok("POST", "/v1/nodes", {
        ...{ name: `model-${at}`, driver: "redfish", resource_class: "general", shard: "general" },
        owner: this.callers.large.project,
        driver_info: {
          ...{ redfish_address: "https://127.0.0.1:9", redfish_system_id: "/redfish/v1/Systems/1" },
          ...{ redfish_username: "admin", redfish_password: "a password for a test" },
        },
        properties: { cpus: 64, cpu_arch: "x86_64", memory_mb: 524_288, local_gb: 1920, vendor: "Example" },
        ...(at < 7 && {
          instance_uuid: crypto.randomUUID(),
          instance_info: { image_source: "http://127.0.0.1:9/debian.qcow2", image_checksum: "5e".repeat(32) },
        }),
      });
      const local_link_connection = { switch_id: "0123456789abcdef", port_id: `Ethernet1/${at}` };
      const address = `52:54:00:00:00:0${at}`;
      await ok("POST", "/v1/ports", { node_uuid: node.uuid, address, local_link_connection });
      all.push(node);
    }
    await this.rows(`update nodes set provision_state = iif(instance_uuid is null, 'available', 'active'),
      power_state = iif(instance_uuid is null, 'power off', 'power on'), maintenance = name = 'model-9'`);
    return { all };
  }

  /** With a subnet, a router, a security group, and ports that are in that group and the default one. */
  async makeNetwork({ network: client }, name) {
    const group = await client.create("security-groups", { name });
    const network = await client.create("networks", { name });
    const network_id = network.id;
    const subnet = await client.create("subnets", { name, network_id, cidr: "10.0.0.0/20", ip_version: 4 });
    const router = await client.create("routers", { name });
    await client.ok("PUT", `routers/${router.id}/add_router_interface`, { subnet_id: subnet.id });
    const ports = await this.callers.admin.network.ok("POST", "ports", {
      ports: series(PORTS_PER_NETWORK - 2, (at) => ({
        ...{
          name: `${name}-${at}`,
          network_id,
          project_id: client.project,
          security_groups: [client.defaultGroup, group.id],
        },
        ...{ device_id: crypto.randomUUID(), device_owner: "compute:nova", "binding:host_id": "first" },
      })),
    });
    return { network, subnet, router, group, ports };
  }

  /** A running guest with a disk, a NIC on a Neutron network and one on Ganeti's `pool`. */
  guest = (network = "model-guests") => ({
    disk_template: "file",
    disks: [{ size: 1 }],
    nics: [{ network }, { network: "pool", ip: "pool" }],
    beparams: { maxmem: 256, minmem: 256 },
  });

  async #modelHost(guests) {
    const { rackwire, cluster } = this;
    const site = { rackwire, cluster, wiretap: rackwire, storage: this.#worker.directory };
    // The cluster's own rows come with its first host.
    this.#host = new FakeHost(site, "first", HOST);
    await this.#host.join();
    await this.observe({ chassis: [hypervisorChassis("first")] });
    const templates = ["diskless", "file"];
    const bounds = (size) => ({
      ...{ "memory-size": size, "disk-size": size, "cpu-count": size, "spindle-use": size },
      ...{ "disk-count": size > 1 ? 16 : 0, "nic-count": size > 1 ? 8 : 0 },
    });
    const ipolicy = { "disk-templates": templates, minmax: [{ min: bounds(1), max: bounds(32_768) }] };
    await cluster.run("PUT", "/2/modify", { enabled_disk_templates: templates, ipolicy });
    const reserved = series(99, (at) => `10.200.0.${at + 1}`);
    await cluster.run("POST", "/2/networks", {
      ...{ network_name: "pool", network: "10.200.0.0/16", add_reserved_ips: reserved },
    });
    const link = { group_name: "default", network_mode: "bridged", network_link: "br0" };
    await cluster.run("PUT", "/2/networks/pool/connect", link);
    const { network: client } = this.callers.admin;

    const options = {
      kind: "01",
      marks: { "10.200.0.1": "printf('10.200.%d.%d', i % 256, 1 + i / 256)" },
      columns: {
        ...segmentIds(100),
        "bridges.token_hash": "'copy' || i",
        "cluster_jobs.number": "(select max(number) from cluster_jobs) + row_number() over ()",
      },
    };
    const host = new FakeHost(site, "model", HOST);
    const made = Model.record(this, options, async () => {
      await host.join();
      await this.observe({ chassis: ["first", "model"].map(hypervisorChassis) });
      const { id } = await client.create("networks", { name: "model-guests" });
      await client.create("subnets", { network_id: id, cidr: "10.1.0.0/20", ip_version: 4 });
      for (let at = 0; at < guests; at++)
        await cluster.create(`model-${at}`, { pnode: "model", ...this.guest() });
    });
    return made.finally(() => host.bridge.stop());
  }
}
