/** A small Ganeti to import from: the parts of its remote API that an import reads. Tests change its objects. */
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { launch } from "./process.ts";
import { basic } from "./rackwire.ts";

const TIME = 1_500_000_000.25;
const record = (name) => ({
  uuid: crypto.randomUUID(),
  name,
  serial_no: 7,
  ctime: TIME,
  mtime: TIME,
  tags: [],
});
const NIC_LISTS = {
  "nic.uuids": "uuid",
  "nic.names": "name",
  "nic.macs": "mac",
  "nic.ips": "ip",
  "nic.networks": "network",
  custom_nicparams: "nicparams",
};

export const ganetiDisk = (dev_type, logical_id, more = {}) => ({
  ...{ uuid: crypto.randomUUID(), name: null, size: 1, mode: "rw", spindles: null, children: [] },
  ...{ dev_type, logical_id, ...more },
});

export const ganetiNic = (mac, more = {}) => ({ uuid: crypto.randomUUID(), mac, nicparams: {}, ...more });

export class Ganeti {
  info = {
    ...record("cluster.example.com"),
    ...{ config_version: 3010000, enabled_hypervisors: ["kvm", "fake"], enabled_disk_templates: ["file"] },
    ...{ hvparams: {}, os_hvp: {}, osparams: {}, diskparams: {}, ndparams: {}, ipolicy: {} },
    ...{ beparams: { default: { maxmem: 32, minmem: 32 } }, nicparams: { default: { link: "br1" } } },
  };
  objects = { group: [], node: [], network: [], instance: [], filter: [] };
  /** Each as `METHOD PATH`. */
  requests = [];
  #jobs = [];
  #server;

  add(resource, name, fields) {
    const object = { ...record(name), ...fields };
    this.objects[resource].push(object);
    return object;
  }

  addNode(name, pip, more = {}) {
    this.info.master ??= name;
    const [group = this.add("group", "main", { alloc_policy: "preferred" })] = this.objects.group;
    const flags = {
      offline: false,
      drained: false,
      master_candidate: true,
      master_capable: true,
      vm_capable: true,
    };
    return this.add("node", name, { pip, sip: pip, "group.uuid": group.uuid, ...flags, ...more });
  }

  addInstance(name, pnode, { disks = [], nics = [], ...more } = {}) {
    const disk_template = disks[0]?.dev_type ?? "diskless";
    const usual = { os: "debootstrap+default", hypervisor: "kvm", admin_state: "down", disk_template };
    return this.add("instance", name, { ...usual, pnode, disks, nics, ...more });
  }

  /** With a `key` and a `cert`, over HTTPS. */
  async start(tls = undefined) {
    const handle = (request, response) => {
      this.requests.push(`${request.method} ${request.url}`);
      const isKnown = request.headers.authorization === basic("jack", "abc123").Authorization;
      response.writeHead(isKnown ? 200 : 401);
      response.end(JSON.stringify(isKnown ? this.#answer(new URL(request.url, this.url)) : {}));
    };
    this.#server = tls ? createTlsServer(tls, handle) : createServer(handle);
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `${tls ? "https" : "http"}://127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server?.close();
  }

  /** Runs `rackwire import ganeti` to its end. */
  importInto(rackwire, args = [], password = "abc123") {
    const env = {
      OS_CLIENT_CONFIG_FILE: join(rackwire.state, "clouds.yaml"),
      ...{ RACKWIRE_SOURCE_USERNAME: "jack", RACKWIRE_SOURCE_PASSWORD: password },
    };
    return launch("rackwire", ["import", "ganeti", "--from", this.url, ...args], { env }).ended;
  }

  #answer({ pathname, searchParams }) {
    const [, , collection, name] = pathname.split("/").map(decodeURIComponent);
    if (collection === "info") return this.info;
    if (collection === "jobs") return { status: "success", opresult: [this.#jobs[name]] };
    if (collection === "instances")
      return this.#jobs.push({ [name]: this.objects.instance.find((each) => each.name === name) }) - 1;
    const cell = (object, field) => {
      if (field === "disk.uuids") return [0, object.disks.map(({ uuid }) => uuid)];
      if (field in NIC_LISTS) return [0, object.nics.map((nic) => nic[NIC_LISTS[field]] ?? null)];
      return field in object ? [0, object[field]] : [3, null];
    };
    const fields = searchParams.get("fields").split(",");
    return { data: this.objects[name].map((object) => fields.map((field) => cell(object, field))) };
  }
}
