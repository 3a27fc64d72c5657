/** Real objects for every path parameter of the route tables, and requests that the routes would accept. */
import { randomUUID } from "node:crypto";
import { createDomain, createProject, createUser } from "./identity.ts";
import { NetworkFixtures } from "./network-fixtures.ts";

const STEP = { interface: "deploy", step: "erase_devices_metadata", args: {} };
const inKeystone = (name, fields) => ({ [name]: fields });

/** The body of each POST that makes something. `seed` keeps names apart; `made` has the objects so far. */
const CREATIONS = {
  "/v1/nodes": (seed, made) => ({
    driver: "fake-hardware",
    name: seed,
    resource_class: "small",
    owner: made.owner,
  }),
  "/v1/ports": (seed, made) => ({
    node_uuid: made.node,
    address: seed.slice(-12).replace(/..(?!$)/g, "$&:"),
  }),
  "/v1/portgroups": (seed, made) => ({ node_uuid: made.node, name: seed }),
  "/v1/chassis": (seed) => ({ description: seed }),
  "/v1/allocations": (_seed, made) => ({ node: made.node, owner: made.owner }),
  "/v1/deploy_templates": (seed) => ({
    name: `CUSTOM_${seed.slice(-12).toUpperCase()}`,
    steps: [{ ...STEP, priority: 1 }],
  }),
  "/v1/runbooks": (seed, made) => ({ name: seed, owner: made.owner, steps: [{ ...STEP, order: 1 }] }),
  "/v1/inspection_rules": () => ({ actions: [{ op: "fail", args: ["no"] }] }),
  "/v1/volume/connectors": (seed, made) => ({ node_uuid: made.node, type: "iqn", connector_id: seed }),
  "/v1/volume/targets": (seed, made) => ({
    node_uuid: made.node,
    volume_type: "iscsi",
    volume_id: seed,
    boot_index: Number.parseInt(seed.slice(-4), 16),
  }),
  "/rackwire/v1/bridges": (name) => ({ name }),
  "/rackwire/v1/webhooks": (name, made) => ({
    name,
    url: made.receiver,
    enabled: false,
    project_id: made.owner,
  }),
  "/v3/domains": (name) => inKeystone("domain", { name }),
  "/v3/projects": (name) => inKeystone("project", { name }),
  "/v3/users": (name) => inKeystone("user", { name }),
  "/v3/roles": (name) => inKeystone("role", { name }),
  "/v3/regions": (id) => inKeystone("region", { id }),
  "/v3/services": (name) => inKeystone("service", { name, type: name }),
  "/v3/endpoints": (_seed, made) =>
    inKeystone("endpoint", { service_id: made.service, interface: "public", url: "http://127.0.0.1" }),
  "/v3/users/:user/application_credentials": (name) => inKeystone("application_credential", { name }),
};

/**
 * What stands for a parameter, by the parameter and the segment before it: the path whose POST makes the
 * object, or a function of the objects so far. `made.node` is the value for the first `:node`, and so on.
 */
const PARAMETERS = {
  "nodes/:node": "/v1/nodes",
  "ports/:port": "/v1/ports",
  "portgroups/:portgroup": "/v1/portgroups",
  "chassis/:chassis": "/v1/chassis",
  "allocations/:allocation": deployAndAllocate,
  "deploy_templates/:deploytemplate": "/v1/deploy_templates",
  "runbooks/:runbook": "/v1/runbooks",
  "inspection_rules/:inspectionrule": "/v1/inspection_rules",
  "connectors/:volumeconnector": "/v1/volume/connectors",
  "targets/:volumetarget": "/v1/volume/targets",
  "heartbeat/:node": (made) => made.node,
  "console/:node": (made) => made.node,
  "config-drives/:node": (made) => made.node,
  "nodes/:ident": (made) => made.node,
  "ramdisk-logs/:node": (made) => made.node,
  "ramdisk-logs/:archive": () => "none.tar.gz",
  "drivers/:driver": () => "fake-hardware",
  "conductors/:hostname": () => "local",
  "traits/:trait": () => "CUSTOM_TRAIT",
  "history/:event": () => randomUUID(),
  "bios/:setting": () => "setting",
  "vifs/:vif": () => randomUUID(),
  "indicators/:indicator": () => "led@system",
  "indicators/:component": () => "system",
  ":component/:indicator": () => "led",
  "bridges/:name": "/rackwire/v1/bridges",
  "openapi/:document": () => "rackwire.json",
  "assets/:file": () => "none.js",
  "console/:page{.+}": () => "machines",
  "webhooks/:webhook": "/rackwire/v1/webhooks",
  "ports/:ident": (made) => made.networkPort,
  "instances/:ident": () => "none",
  "domains/:id": async (_made, rackwire) => (await createDomain(rackwire)).id,
  "projects/:id": (made) => made.owner,
  "users/:id": (made) => made.holder.id,
  "users/:user": (made) => made.holder.id,
  "roles/:role": "/v3/roles",
  "roles/:id": (made) => made.role,
  "implies/:implied": "/v3/roles",
  "regions/:id": "/v3/regions",
  "services/:service": "/v3/services",
  "services/:id": (made) => made.service,
  "endpoints/:id": "/v3/endpoints",
  "application_credentials/:id": "/v3/users/:user/application_credentials",
  "jobs/:id": (_made, rackwire) => rackwire.ok("PUT", "/2/tags?tag=fixture"),
  "nodes/:name": () => "node1",
  "groups/:name": () => "default",
  "instances/:name": () => "none",
  "console/:kind": () => "serial",
  "networks/:name": () => "none",
  "disk/:disk": () => "0",
  "query/:resource": () => "node",
  "filters/:uuid": () => randomUUID(),
};

/** Other bodies, for handlers that read theirs before they know which rule applies. */
const BODIES = {
  "PATCH /v1/runbooks/:runbook/owner": [{ op: "add", path: "/owner", value: "someone" }],
  "PATCH /v1/runbooks/:runbook/public": [{ op: "add", path: "/public", value: true }],
  "PATCH /v1/inspection_rules/:inspectionrule": [{ op: "add", path: "/priority", value: 1 }],
  "PATCH /rackwire/v1/webhooks/:webhook": { name: "changed" },
  "PATCH /v1/nodes/:node": [{ op: "add", path: "/description", value: "changed" }],
};

/** An allocation that names its node is made at once, but only for a node that is deployed. */
async function deployAndAllocate(made, rackwire) {
  for (const verb of ["manage", "provide", "active"]) await rackwire.provision(made.node, verb);
  return (await rackwire.ok("POST", "/v1/allocations", CREATIONS["/v1/allocations"]("", made))).uuid;
}

/** Whether the route only spells an earlier one's dashes as underscores, and so has its handler. */
export const isSecondSpelling = ({ method, path }, at, routes) =>
  routes.slice(0, at).some((other) => other.method === method && other.path.replaceAll("-", "_") === path);

const newSeed = () => `fixture-${randomUUID()}`;

export class RouteFixtures {
  /** The project that owns whatever can be owned. */
  project;
  #made = {};
  #values = new Map();
  #network = new NetworkFixtures();

  async create(rackwire) {
    this.project = await createProject(rackwire);
    await this.#network.create(rackwire, this.project.id);
    const holder = await createUser(rackwire, { project: this.project });
    const receiver = `${rackwire.url}/nowhere`;
    await rackwire.ok("PATCH", "/rackwire/v1/settings", { webhook_destinations: [receiver] });
    const networkPort = this.#network
      .requestFor({ method: "GET", path: "/v2.0/ports/:id" })
      .path.split("/")
      .at(-1);
    Object.assign(this.#made, { owner: this.project.id, holder, networkPort, receiver });
    for (const [key, source] of Object.entries(PARAMETERS)) {
      const value = await (typeof source === "string"
        ? this.#post(rackwire, source)
        : source(this.#made, rackwire));
      this.#values.set(key, value);
      this.#made[key.split(":").at(-1)] ??= value;
    }
  }

  async #post(rackwire, path) {
    // Only its user can make an application credential.
    const options = path.includes(":user") ? { auth: this.#made.holder.auth } : {};
    const body = await rackwire.ok("POST", this.#fill(path), CREATIONS[path](newSeed(), this.#made), options);
    return body.uuid ?? body.id ?? body.name ?? Object.values(body)[0].id;
  }

  /** The ids that no outsider's answer may hold. */
  get secrets() {
    return [...this.#values.values(), ...this.#network.secrets].filter((value) => value.length >= 32);
  }

  #fill(path) {
    const fill = (segment, at, segments) => {
      const key = `${segments[at - 1]}/${segment}`;
      if (!segment.startsWith(":")) return segment;
      if (this.#values.has(key)) return this.#values.get(key);
      throw new Error(
        `${path} has an unknown parameter. Add "${key}" to PARAMETERS in test/support/route-fixtures.ts.`,
      );
    };
    return path.split("/").map(fill).join("/");
  }

  #body({ method, path }) {
    if (method === "GET" || method === "DELETE") return undefined;
    if (method === "POST" && CREATIONS[path]) return CREATIONS[path](newSeed(), this.#made);
    if (method !== "PATCH") return BODIES[`${method} ${path}`] ?? {};
    if (path.startsWith("/v3/"))
      return inKeystone(path.split("/")[2].slice(0, -1), { description: "changed" });
    return BODIES[`${method} ${path}`] ?? [{ op: "add", path: "/extra/changed", value: "yes" }];
  }

  requestFor(route) {
    const headers = { "X-Subject-Token": this.#made.holder.auth["X-Auth-Token"] };
    if (route.path.startsWith("/v2.0/")) return { ...this.#network.requestFor(route), headers };
    // A stream ends at once if its cursor is not of this log.
    const query = route.path.endsWith("/events/stream") ? "?after=999999999" : "";
    return { path: this.#fill(route.path) + query, body: this.#body(route), headers };
  }

  call(rackwire, route, auth, edit = (body) => body) {
    const { path, body, headers } = this.requestFor(route);
    return rackwire.request(route.method, path, edit(body), { auth, headers });
  }
}
