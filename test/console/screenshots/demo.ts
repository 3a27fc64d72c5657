/** Gives a server with the simulated rack something to show on every page, some of it in trouble. */
import { clusterOf, creation } from "../../support/cluster.ts";
import { createProject, createUser } from "../../support/identity.ts";

async function addPeople(rackwire) {
  const research = await createProject(rackwire, { name: "research", description: "Training clusters" });
  const web = await createProject(rackwire, {
    name: "storefront",
    description: "The public site and its databases",
  });
  await createProject(rackwire, {
    name: "staging-2025",
    description: "Kept for its audit trail",
    enabled: false,
  });
  await createUser(rackwire, { name: "alice", email: "alice@example.com", project: research });
  await createUser(rackwire, { name: "bruno", email: "bruno@example.com", project: web, roles: ["manager"] });
  await createUser(rackwire, {
    name: "monitoring",
    description: "Prometheus",
    system: true,
    roles: ["reader"],
  });
  return { research, web };
}

async function addMachines(rackwire, { research, web }) {
  for (let number = 1; number <= 18; number++) {
    const name = `rack${number > 9 ? 2 : 1}-u${String(number * 2).padStart(2, "0")}`;
    const [resource_class, owner] = number % 3 ? ["compute", web.id] : ["gpu", research.id];
    await rackwire.enrol({ name, resource_class, owner });
    for (const verb of ["manage", "provide", "active"].slice(0, [3, 3, 2, 3, 1, 2, 3][number % 7]))
      await rackwire.provision(name, verb);
  }
  await rackwire.ok("PUT", "/v1/nodes/rack1-u04/maintenance", { reason: "Replacing the DIMM in slot B2" });
  await Promise.all([
    (async () => {
      for (const verb of ["manage", "inspect", "provide", "active"]) await rackwire.provision("sim-1", verb);
    })(),
    (async () => {
      const { image_source } = (await rackwire.ok("GET", "/v1/nodes/sim-2")).instance_info;
      await rackwire.ok("PATCH", "/v1/nodes/sim-2", [
        {
          op: "add",
          path: "/instance_info/image_source",
          value: image_source.replace(/[^/]+$/, "debian-13.raw"),
        },
      ]);
      for (const verb of ["manage", "provide", "active"]) await rackwire.provision("sim-2", verb);
    })(),
  ]);
}

async function addNetworks(rackwire, { web }) {
  const make = async (noun, fields) =>
    (
      await rackwire.ok("POST", `/v2.0/${noun.replaceAll("_", "-")}s`, {
        [noun]: { project_id: web.id, ...fields },
      })
    )[noun];
  const network = async (name, cidr, more = {}) => {
    const { id } = await make("network", { name, ...more });
    return make("subnet", { name, network_id: id, cidr, ip_version: 4 });
  };
  const outside = await network("public", "203.0.113.0/24", { "router:external": true });
  const router = await make("router", {
    name: "edge",
    external_gateway_info: { network_id: outside.network_id },
  });
  const group = await make("security_group", { name: "web", description: "HTTPS from anywhere" });
  await make("security_group_rule", {
    security_group_id: group.id,
    direction: "ingress",
    protocol: "tcp",
    port_range_min: 443,
    port_range_max: 443,
  });
  for (const [name, cidr] of [
    ["frontend", "10.10.0.0/24"],
    ["database", "10.20.0.0/28"],
  ]) {
    const { id, network_id } = await network(name, cidr);
    await rackwire.ok("PUT", `/v2.0/routers/${router.id}/add_router_interface`, { subnet_id: id });
    const ports = [];
    for (const number of [1, 2, 3])
      ports.push(await make("port", { name: `${name}-${number}`, network_id, security_groups: [group.id] }));
    if (name === "frontend")
      await make("floatingip", { floating_network_id: outside.network_id, port_id: ports[0].id });
  }
}

async function addGuests(rackwire) {
  const cluster = clusterOf(rackwire);
  for (const [name, memory] of [
    ["web-1", 1024],
    ["web-2", 1024],
    ["ci-runner", 2048],
    ["dns", 512],
  ])
    await cluster.create(name, { beparams: { memory, vcpus: 2 } });
  await cluster.job("POST", "/2/instances", creation("analytics", { beparams: { memory: 4 * 2 ** 20 } }));
}

async function addWebhooks(rackwire, receiver) {
  await rackwire.ok("PATCH", "/rackwire/v1/settings", {
    webhook_destinations: [receiver, "https://hooks.example.com"],
  });
  await rackwire.ok("POST", "/rackwire/v1/webhooks", {
    name: "Inventory",
    url: `${receiver}/inventory`,
    types: ["network.*", "subnet.*"],
  });
  await rackwire.ok("POST", "/rackwire/v1/webhooks", {
    name: "Pager",
    url: `${receiver}/down`,
    types: ["cluster.job.error"],
  });
}

/** `receiver` is a server that takes any message, but for those to `/down`. */
export async function fillDemo(rackwire, receiver) {
  const projects = await addPeople(rackwire);
  await addWebhooks(rackwire, receiver);
  await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "frankfurt", conductor_group: "fra" });
  await addNetworks(rackwire, projects);
  await addGuests(rackwire);
  await addMachines(rackwire, projects);
}
