/**
 * What users, their tools and the bridges commonly ask. Each gives named steps, which run in order. A step's third
 * item lists the tables that it may read whole; docs/scale.md says why.
 */
import { expect } from "vitest";
import { HOST_REPORT_PATH } from "../../src/bridges/protocol/hosts.ts";
import { OvnPath } from "../../src/bridges/protocol/ovn.ts";
import { RosterPath } from "../../src/bridges/protocol/roster.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";
import { creation } from "../support/cluster.ts";

/** A GET for each path, with white space between them. `{name}` stands for a value of `known`. */
const reads = (who, get, known, paths) =>
  paths
    .split(/\s+/)
    .map((path) => [`${who}: GET ${path}`, () => get(path.replace(/{(\w+)}/g, (_, name) => known[name]))]);

const NODE_READS = `nodes/{name} nodes/{uuid} nodes/{name}/states ports/{port} nodes nodes/detail?limit=10 ports allocations
  nodes?limit=10&marker={uuid}&sort_dir=desc nodes?instance_uuid={instance} nodes?resource_class={name}
  nodes?provision_state=manageable nodes?limit=10&provision_state=available&maintenance=false&associated=false
  ports?node={name} ports?address={mac} ports/detail?node_uuid={uuid} portgroups?node={name}`;

const OPERATORS_NODE_READS = `nodes/{name}/history nodes/{name}/validate nodes/{name}/vifs nodes/{name}/children drivers
  nodes?owner={project} nodes?lessee={project} nodes?project={project} nodes?shard={name} nodes?parent_node={uuid}
  nodes?conductor_group=far nodes?driver=ipmi nodes?fault=clean+failure nodes?retired=true nodes?instance_name=web
  nodes?limit=10&maintenance=true nodes?limit=10&associated=true nodes?limit=10&conductor_group=
  nodes?owner={project}&driver=redfish&provision_state=active nodes?limit=10&provision_state=active
  nodes?limit=10&shard=general nodes?limit=10&conductor=site ports?limit=10&sort_key=address
  nodes?limit=10&sort_key=name nodes?limit=10&sort_key=name&marker={uuid}
  nodes?limit=10&sort_key=name&sort_dir=desc&marker={uuid} nodes?limit=10&sort_key=provision_state&marker={uuid}`;

const PORT_READS = `ports/{port} networks/{network} subnets/{subnet} routers/{router} security-groups/{group}
  ports?limit=10 ports?limit=10&marker={port} ports?limit=10&marker={port}&page_reverse=true
  ports?name={name} networks?name={name} subnets?name={name} routers?name={name} security-groups?name={name}
  ports?network_id={network} ports?mac_address={mac} ports?security_groups={group}
  ports?device_id={device}&tenant_id={project} ports?device_id={router}&device_owner=network:router_interface
  ports?network_id={network}&device_owner=network:dhcp&tenant_id={project}
  ports?fixed_ips=subnet_id={subnet} ports?fixed_ips=ip_address=10.99.0.1 networks?shared=true networks?id={network}
  subnets?network_id={network} security-group-rules?security_group_id={group} floatingips?port_id={port}`;

const PROJECT_READS = `networks?router:external=true security-groups?name=default&tenant_id={project}
  quotas/{project}/details`;

const MEMBERS_READS = "ports networks subnets routers security-groups security-group-rules floatingips";

const OPERATORS_PORT_READS = `networks?limit=10 subnets?limit=10 routers?limit=10 security-groups?limit=10
  ports?project_id={project} networks?tenant_id={project}&shared=false ports?binding:host_id=gone
  network-ip-availabilities/{network}`;

export function machineSteps(datacenter, round) {
  const { admin, small, large } = datacenter.callers;
  const name = `own-${round}`;
  const path = `/v1/nodes/${name}`;
  const known = {
    name,
    mac: `52:54:00:01:00:0${round}`,
    project: small.project,
    instance: crypto.randomUUID(),
  };
  const remember = (key) => (made) => Object.assign(known, { [key]: made.uuid });
  const provision = (target) => [target, () => datacenter.rackwire.provision(name, target)];
  const own = { name, driver: "fake-hardware", owner: small.project, resource_class: name, shard: name };
  const get = (caller) => (tail) => caller.ok("GET", `/v1/${tail}`);
  return [
    ["enrol a node", () => admin.ok("POST", "/v1/nodes", own).then(remember("uuid"))],
    [
      "add its port",
      () =>
        admin.ok("POST", "/v1/ports", { node_uuid: known.uuid, address: known.mac }).then(remember("port")),
    ],
    ["patch it", () => admin.ok("PATCH", path, [{ op: "add", path: "/extra/a", value: 1 }])],
    [
      "patch its port",
      () => admin.ok("PATCH", `/v1/ports/${known.port}`, [{ op: "add", path: "/extra/a", value: 1 }]),
    ],
    provision("manage"),
    ...reads("admin", get(admin), known, `${NODE_READS} ${OPERATORS_NODE_READS}`),
    ...reads("member", get(small), known, NODE_READS),
    ...reads(
      "large project",
      get(large),
      known,
      "nodes?limit=10 ports?limit=10 nodes/model-1 ports?node=model-1",
    ),
    provision("provide"),
    provision("active"),
    provision("deleted"),
    ["allocate a node", () => admin.ok("POST", "/v1/allocations", { name, resource_class: "general" })],
    ["fail to allocate one", () => admin.ok("POST", "/v1/allocations", { resource_class: "none" })],
    ["release it", () => admin.ok("DELETE", `/v1/allocations/${name}`)],
    ["delete the port", () => admin.ok("DELETE", `/v1/ports/${known.port}`)],
    ["delete the node", () => admin.ok("DELETE", path)],
  ];
}

function tenantSteps(who, client, { callers, external }, name, readsOf) {
  const admin = callers.admin.network;
  const known = { name, project: client.project, device: crypto.randomUUID() };
  const create = (key, path, fields) => [
    `${who}: create a ${key}`,
    async () => {
      const made = await client.create(path, fields());
      Object.assign(known, { [key]: made.id }, key === "port" && { mac: made.mac_address });
    },
  ];
  const remove = (key, path) => [`${who}: delete the ${key}`, () => client.remove(path, known[key])];
  const attach = (verb) => [
    `${who}: ${verb}_router_interface`,
    () => client.ok("PUT", `routers/${known.router}/${verb}_router_interface`, { subnet_id: known.subnet }),
  ];
  return [
    create("group", "security-groups", () => ({ name })),
    create("network", "networks", () => ({ name })),
    create("subnet", "subnets", () => ({
      name,
      network_id: known.network,
      cidr: "10.99.0.0/24",
      ip_version: 4,
    })),
    create("router", "routers", () => ({ name, external_gateway_info: { network_id: external } })),
    attach("add"),
    create("port", "ports", () => ({ name, network_id: known.network, device_id: known.device })),
    [
      `${who}: change its groups`,
      () => client.update("ports", known.port, { security_groups: [known.group] }),
    ],
    [`${who}: tag it`, () => client.ok("PUT", `ports/${known.port}/tags`, { tags: ["a"] })],
    [`${who}: bind it`, () => admin.update("ports", known.port, { "binding:host_id": "first" })],
    [`${who}: change the network`, () => client.update("networks", known.network, { description: "new" })],
    create("rule", "security-group-rules", () => ({
      security_group_id: client.defaultGroup,
      direction: "ingress",
      protocol: "icmp",
    })),
    create("floating", "floatingips", () => ({ floating_network_id: external, port_id: known.port })),
    ...readsOf(known),
    remove("floating", "floatingips"),
    remove("rule", "security-group-rules"),
    remove("port", "ports"),
    attach("remove"),
    remove("router", "routers"),
    remove("subnet", "subnets"),
    remove("network", "networks"),
    remove("group", "security-groups"),
  ];
}

export function networkSteps(datacenter, round) {
  const { admin, small, large } = datacenter.callers;
  return [
    ...tenantSteps("member", small.network, datacenter, `own-${round}`, (known) => [
      ...reads("member", small.network.get, known, `${PORT_READS} ${PROJECT_READS} ${MEMBERS_READS}`),
      ...reads("admin", admin.network.get, known, `${PORT_READS} ${PROJECT_READS} ${OPERATORS_PORT_READS}`),
    ]),
    ...tenantSteps("large project", large.network, datacenter, `own-${round}`, (known) =>
      reads("large project", large.network.get, known, PORT_READS),
    ),
  ];
}

export function guestSteps(datacenter, round) {
  const { cluster, callers } = datacenter;
  const name = `own-${round}`;
  const path = `/2/instances/${name}`;
  const job = (method, tail, body = undefined) => [
    `${method} an instance${tail}`,
    () => cluster.run(method, path + tail, body),
  ];
  const query = (resource, fields, qfilter) => [
    `query ${resource}s for ${JSON.stringify(qfilter).replace(name, "own")}`,
    () => callers.admin.ok("PUT", `/2/query/${resource}`, { fields, qfilter }),
  ];
  return [
    ["create an instance", () => cluster.create(name, { pnode: "first", ...datacenter.guest() })],
    [
      "place one",
      () => cluster.run("POST", "/2/instances?dry-run=1", creation("placed", datacenter.guest())),
    ],
    ...reads(
      "admin",
      cluster.get,
      { name },
      "/2/instances/{name} /2/instances/{name}/tags /2/nodes/first /2/jobs/1 /2/info",
    ),
    query("instance", ["name", "status"], ["|", ["=", "name", name]]),
    query("instance", ["name", "status"], ["=", "pnode", "first"]),
    query("node", ["name", "mfree", "pinst_cnt"], ["|", ["=", "name", "first"]]),
    [...job("GET", "/info?static=1"), ["cluster_claims"]],
    job("PUT", "/tags?tag=a"),
    job("PUT", "/modify", { beparams: { maxmem: 512 } }),
    job("PUT", "/shutdown", { timeout: 0 }),
    job("PUT", "/startup"),
    job("DELETE", "", { shutdown_timeout: 0 }),
  ];
}

/** What a bridge that is in step would send next. */
export async function cursorsOf({ bridge, rows }) {
  const [{ head }] = await rows("select max(sequence) as head from change_log");
  const { cursor: roster } = await bridge.post(RosterPath.pages, {});
  // A cursor that is past the end of everything spares reading it.
  const ovn = JSON.parse((await bridge.post(OvnPath.wanted, { cursor: null })).cursor);
  return {
    roster: { ...roster, after: null },
    ovn: JSON.stringify({ ...ovn, after: head, paging: undefined }),
  };
}

export function backgroundSteps(datacenter, cursors) {
  const { bridge, callers, rackwire, networks, nodes } = datacenter;
  const asHost = (path, body) => rackwire.ok("POST", path, body, { auth: datacenter.hostAuth });
  async function pollMachines() {
    const { headers } = await rackwire.request("GET", `${UplinkPath.machines}?marker=52`, undefined, bridge);
    const unchanged = { auth: bridge.auth, headers: { "If-None-Match": headers.get("ETag") } };
    expect((await rackwire.request("GET", UplinkPath.machines, undefined, unchanged)).status).toBe(304);
  }
  const events = "events?limit=10 events?limit=10&type=port.create.end events?resource_id={node}";
  const known = { node: nodes.all[0].uuid };
  return [
    ["the roster's first page", () => bridge.post(RosterPath.pages, {})],
    ["the roster's news", () => bridge.post(RosterPath.pages, { cursor: cursors.roster })],
    ["a host's roster", () => asHost(RosterPath.pages, {})],
    ["DHCP's machines", pollMachines],
    ["a bridge's report", () => bridge.post(UplinkPath.reports, { reports: [{ type: "connected" }] })],
    ["a host's report", async () => asHost(HOST_REPORT_PATH, await datacenter.hostReport())],
    ["OVN's news", () => bridge.post(OvnPath.wanted, { cursor: cursors.ovn })],
    ["OVN's report of a port", () => datacenter.observe({ ports: [{ id: networks.ports[0].id, up: true }] })],
    ...reads("admin", (path) => callers.admin.ok("GET", `/rackwire/v1/${path}`), known, events),
    [
      "a scrape",
      () => callers.admin.ok("GET", "/metrics"),
      ["nodes", "cluster_instances", "cluster_nodes", "bridges"],
    ],
    ["the sweep", () => datacenter.sweep(), ["cluster_hosts", "cluster_nodes", "bridges"]],
  ];
}
