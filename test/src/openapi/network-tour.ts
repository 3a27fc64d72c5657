/** Takes every write of the network API, in each of its spellings, to a success. */
import { randomUUID } from "node:crypto";
import { networkUser } from "../../support/network.ts";
import { chassis } from "../../support/ovn-witness.ts";

const RULES = /policies\/:parent\/\w+_rules(\/:id)?$/;
/** Those that `schedule` takes. */
const SCHEDULED = /\/bindings|l3.routers|flavors\/:flavor|topology|^DELETE .*agents\/:id$/;
const lastId = (path) => path.split("/").at(-1);
const firstOf = (body) => Object.values(body)[0];

export class NetworkTour {
  #rackwire;
  #fixtures;
  #ovn;

  constructor(rackwire, fixtures, ovn) {
    [this.#rackwire, this.#fixtures, this.#ovn] = [rackwire, fixtures, ovn];
  }

  #requestFor = (method, path) => this.#fixtures.requestFor({ method, path: `/v2.0/${path}` });
  #idOf = (kind) => lastId(this.#requestFor("GET", `${kind}/:id`).path);
  #ok = (method, path, body = undefined) => this.#rackwire.ok(method, `/v2.0/${path}`, body);

  async #make(kind, fields = {}) {
    const [[member, usual]] = Object.entries(this.#requestFor("POST", kind).body);
    return firstOf(await this.#ok("POST", kind, { [member]: { ...usual, ...fields } })).id;
  }

  /** Posts the fixtures' body, but to where it clashes with nothing, and gives the new object's path. */
  async #create(pattern) {
    const plain = pattern.replaceAll("-", "_");
    if (plain.includes("alias_")) {
      const rules = `/v2.0/qos/policies/:parent/${plain.split("alias_")[1]}`;
      return `${pattern}/${lastId(await this.#create(rules))}`;
    }
    let { path, body } = this.#fixtures.requestFor({ method: "POST", path: pattern });
    if (RULES.test(plain)) path = path.replace(this.#idOf("policies"), await this.#make("qos/policies"));
    if (plain.endsWith("statefulness")) firstOf(body).project_id = randomUUID();
    if (plain.endsWith("/trunks"))
      Object.assign(body.trunk, {
        port_id: await this.#make("ports", { "binding:host_id": "" }),
        sub_ports: [],
      });
    return `${path}/${firstOf(await this.#rackwire.ok("POST", path, body)).id}`;
  }

  /** These need chassis that OVN reports. */
  async schedule() {
    await this.#ovn.observe({ chassis: [chassis("one"), chassis("two"), chassis("three")] });
    const path = `ports/${await this.#make("ports", { "binding:host_id": "one.example" })}/bindings`;
    const nova = await networkUser(this.#rackwire, ["member", "service"]);
    await nova.ok("POST", path, { binding: { host: "two.example" } });
    await nova.ok("PUT", `${path}/two.example`, { binding: { profile: { slot: 1 } } });
    await nova.ok("PUT", `${path}/two.example/activate`);
    await nova.ok("DELETE", `${path}/one.example`);
    await this.#ok("DELETE", "agents/three");
    for (const word of ["project", "tenant"]) await nova.ok("GET", `quotas/${word}`);
    await this.#associations((path) => path);
    await this.#associations((path) => path.replaceAll("-", "_"));
  }

  async #associations(spell) {
    const router_id = firstOf(await this.#ok("POST", "routers", { router: { project_id: "other" } })).id;
    const hosted = spell("agents/one/l3-routers");
    await this.#ok("POST", hosted, { router_id });
    await this.#ok("PUT", `${hosted}/${router_id}`, { ha_chassis_priority: 9 });
    await this.#ok("DELETE", `${hosted}/${router_id}`);
    const [profiles, id] = [
      `flavors/${this.#idOf("flavors")}/${spell("service-profiles")}`,
      this.#idOf("service-profiles"),
    ];
    await this.#ok("DELETE", `${profiles}/${id}`);
    await this.#ok("POST", profiles, { service_profile: { id } });
    const topology = `${spell("auto-allocated-topology")}/${randomUUID()}`;
    await this.#ok("GET", topology);
    await this.#ok("DELETE", topology);
  }

  /** Where the fixtures' own object would refuse the request, or is still needed, it goes to a new one. */
  async #write(route) {
    const { method } = route;
    const name = `${method} ${route.path}`;
    const { path, body } = this.#fixtures.requestFor(route);
    if (/^DELETE .*quotas/.test(name)) {
      await this.#ok("PUT", "quotas/other", { quota: { port: 1 } });
      return this.#ok("DELETE", "quotas/other");
    }
    if (/^(DELETE (?!.*dhcp).*|PUT .*profiles)\/:id$/.test(name))
      return this.#rackwire.ok(method, await this.#create(route.path.replace(/\/:id$/, "")), body);
    if (method === "POST" && !/tags$|alias|agents/.test(name)) return this.#create(route.path);
    if (name.endsWith("_external_gateways"))
      return this.#ok("PUT", `routers/${await this.#make("routers")}/${lastId(path)}`, body);
    if (name.endsWith("remove_addresses"))
      await this.#rackwire.request("PUT", path.replace("remove_", "add_"), body);
    if (/^DELETE .*:tag$/.test(name)) await this.#rackwire.ok("PUT", path);
    return this.#rackwire.request(method, path, name.endsWith(":tag") ? undefined : body);
  }

  async write(routes) {
    for (const route of routes)
      if (!SCHEDULED.test(`${route.method} ${route.path}`)) await this.#write(route);
    await this.#ok("POST", "networks", { networks: [{ project_id: "other" }, { project_id: "other" }] });
    await this.#ok("PUT", `routers/${await this.#make("routers")}`, {
      router: { external_gateway_info: {} },
    });
  }
}
