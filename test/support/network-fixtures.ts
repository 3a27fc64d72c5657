/** One project's object of every kind in the network API, and for each route a request that it would accept. */
import { randomUUID } from "node:crypto";
import { ACTIONS, KINDS } from "./network-bodies.ts";
import { addChassis } from "./routing.ts";

/** What a parameter stands for, by the word before it, where that is not a kind's own object. */
const PARAMETERS = {
  quotas: "project",
  "auto-allocated-topology": "project",
  "network-ip-availabilities": "networks",
  "dhcp-networks": "networks",
  "l3-routers": "routers",
  "next-providers": "service-profiles",
};
const WORDS = { tags: "red", bindings: "host", extensions: "router", "rule-types": "dscp_marking" };
const OF_THE_SITE = ["agents", "flavors", "service-profiles", "default-security-group-rules"];

/** The name in `KINDS` or `ACTIONS` of a word of a path. */
const nameOf = (word) => word.replaceAll("_", "-").replace(/^alias-/, "");
const memberOf = (word) =>
  word
    .replaceAll("-", "_")
    .replace(/ies$/, "y")
    .replace(/(?<!s)s$/, "");

export class NetworkFixtures {
  #rackwire;
  #made = {};
  #serial = 0;

  /** It restarts the server. */
  async create(rackwire, project) {
    this.#rackwire = rackwire;
    await addChassis(rackwire);
    const made = Object.assign(this.#made, { project, agents: "a" });
    await this.#put(`quotas/${project}`, {
      quota: { router: -1, security_group: -1, security_group_rule: -1, rbac_policy: -1 },
    });
    await this.#makeSurroundings();
    for (const [name, { under = "" }] of Object.entries(KINDS)) {
      if (name in made || !KINDS[name].create) continue;
      const { path, body } = this.requestFor({ method: "POST", path: `/v2.0/${under}${name}` });
      made[name] = Object.values(await rackwire.ok("POST", path, body))[0].id;
      await this.#connect(name);
    }
  }

  #put = (path, body = undefined) => this.#rackwire.ok("PUT", `/v2.0/${path}`, body);

  async #post(path, fields) {
    const member = memberOf(path);
    const body = { [member]: { project_id: this.#made.project, ...fields } };
    return (await this.#rackwire.ok("POST", `/v2.0/${path}`, body))[member].id;
  }

  async #withSubnet(cidr, fields = {}) {
    const network_id = await this.#post("networks", fields);
    const { project_id = this.#made.project } = fields;
    return [network_id, await this.#post("subnets", { network_id, project_id, cidr, ip_version: 4 })];
  }

  /** What the bodies refer to, besides each other. */
  async #makeSurroundings() {
    const made = this.#made;
    const site = { project_id: "site", is_default: true };
    await this.#withSubnet("172.30.0.0/24", { ...site, "router:external": true });
    const pool = { name: "default", prefixes: ["172.31.0.0/16"], default_prefixlen: 24, shared: true };
    await this.#post("subnetpools", { ...site, ...pool });
    const topology = await this.#rackwire.ok("GET", `/v2.0/auto-allocated-topology/${made.project}`);
    made.topology = topology.auto_allocated_topology.id;

    [made.outside, made.outsideSubnet] = await this.#withSubnet("172.16.0.0/16");
    // It is external for this project only, so that an outsider has no business with it.
    const grant = { object_type: "network", action: "access_as_external", target_tenant: made.project };
    await this.#post("rbac-policies", { ...grant, object_id: made.outside });
    [made.inside, made.insideSubnet] = await this.#withSubnet("10.1.0.0/16");
    [made.spare, made.spareSubnet] = await this.#withSubnet("10.2.0.0/24");
    for (const [at, name] of ["target", "parent", "subport", "sparePort"].entries()) {
      const fixed_ips = [{ ip_address: `10.1.0.${10 + at}` }];
      made[name] = await this.#post("ports", { network_id: made.inside, fixed_ips });
    }
    made.spareProfile = await this.#post("service-profiles", { metainfo: "spare" });
  }

  async #connect(name) {
    const { [name]: id, insideSubnet, flavors } = this.#made;
    if (KINDS[name].tagged) await this.#put(`${KINDS[name].under ?? ""}${name}/${id}/tags/${WORDS.tags}`);
    if (name === "routers") {
      await this.#put(`routers/${id}/add_router_interface`, { subnet_id: insideSubnet });
      await this.#rackwire.ok("POST", "/v2.0/agents/a/l3-routers", { router_id: id });
    }
    if (name === "service-profiles") {
      await this.#rackwire.ok("POST", `/v2.0/flavors/${flavors}/${name}`, { service_profile: { id } });
    }
  }

  /** The ids that no outsider's answer may hold. */
  get secrets() {
    return Object.entries(this.#made).flatMap(([name, id]) => (OF_THE_SITE.includes(name) ? [] : id));
  }

  #fill(path) {
    const fill = (segment, at, segments) => {
      if (!segment.startsWith(":")) return segment;
      const name = nameOf(segments[at - 1]);
      const value = WORDS[name] ?? this.#made[PARAMETERS[name] ?? name];
      if (value) return value;
      throw new Error(`${path} has an unknown parameter. Add "${name}" to test/support/network-bodies.ts.`);
    };
    return path.split("/").map(fill).join("/");
  }

  #body({ method, path }) {
    if (method === "GET" || method === "DELETE") return undefined;
    const words = path.split("/").filter((word) => !word.startsWith(":"));
    const [word, name] = [words.at(-1), nameOf(words.at(-1))];
    const fresh = { ...this.#made, serial: ++this.#serial, uuid: randomUUID() };
    const action = ACTIONS[`${nameOf(words.at(-2))}/${name}`] ?? ACTIONS[name];
    if (action) return action(fresh);
    const kind = KINDS[name];
    if (!kind) throw new Error(`${path} needs a body. Add "${name}" to test/support/network-bodies.ts.`);
    const fields = method === "POST" ? kind.create?.(fresh) : kind.update(fresh);
    return { [memberOf(word)]: fields ?? {} };
  }

  requestFor(route) {
    return { path: this.#fill(route.path), body: this.#body(route) };
  }
}
