import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";

/** Without authentication, a request has to name its project. */
const project_id = "0123456789abcdef0123456789abcdef";

const create = async (client, kind, path, fields) =>
  (await client.json("POST", `/v2.0/${path}`, { [kind]: { project_id, ...fields } }))[kind].id;

async function createNetwork(client, kept) {
  kept.networks ??= [];
  const network_id = await create(client, "network", "networks", {});
  const cidr = `10.${kept.networks.length}.0.0/22`;
  const subnet_id = await create(client, "subnet", "subnets", { network_id, cidr, ip_version: 4 });
  kept.networks.push({ network_id, subnet_id });
}

const createPortOn = (network) => async (client, kept) => {
  kept.ports ??= [];
  const id = await create(client, "port", "ports", { network_id: kept.networks[network].network_id });
  kept.ports.push(id);
  return id;
};

const showPort = (client, { ports }, at) => client.send("GET", `/v2.0/ports/${ports[at % ports.length]}`);

/** The northbound database itself answers, once the row is there. */
async function untilInOvn(port, name) {
  const socket = connect(port, "127.0.0.1");
  const row = {
    table: "Logical_Switch_Port",
    where: [["name", "==", name]],
    columns: ["name"],
    rows: [{ name }],
  };
  const wait = { op: "wait", until: "==", timeout: 4000, ...row };
  socket.write(JSON.stringify({ id: 1, method: "transact", params: ["OVN_Northbound", wait] }));
  const [answer] = await once(socket, "data");
  socket.destroy();
  assert.deepEqual(JSON.parse(answer).result, [{}]);
}

export const networkWorkloads = [
  {
    name: "Create a network and its subnet",
    runs: 40,
    before: (client) =>
      client.send("PUT", `/v2.0/quotas/${project_id}`, {
        quota: { port: -1, router: -1, security_group_rule: -1 },
      }),
    run: createNetwork,
  },
  { name: "Create a port", runs: 100, run: createPortOn(0) },
  {
    name: "Create a port, until OVN has it",
    aside: true,
    repeats: true,
    runs: 50,
    run: async (client, kept) => untilInOvn(kept.northboundPort, await createPortOn(1)(client, kept)),
  },
  { name: "250 ports on one network, 8 clients", runs: 250, clients: 8, repeats: true, run: createPortOn(2) },
  {
    name: "Create 100 ports in bulk",
    runs: 6,
    run: (client, { networks }, at) =>
      client.send("POST", "/v2.0/ports", {
        ports: Array(100).fill({ project_id, network_id: networks[(3 + at) % networks.length].network_id }),
      }),
    check: (answer) => assert.equal(answer.json().ports.length, 100),
  },
  { name: "Show a port", runs: 500, run: showPort },
  {
    name: "List 1,000 ports",
    runs: 15,
    run: (client) => client.send("GET", "/v2.0/ports?limit=1000"),
    check: (answer) => assert.equal(answer.json().ports.length, 1000),
  },
  {
    name: "Add a security group rule",
    runs: 100,
    async before(client, kept) {
      kept.group = await create(client, "security_group", "security-groups", { name: "web" });
    },
    run: (client, { group }, at) =>
      create(client, "security_group_rule", "security-group-rules", {
        security_group_id: group,
        direction: "ingress",
        protocol: "tcp",
        port_range_min: 1000 + at,
        port_range_max: 1000 + at,
      }),
  },
  {
    name: "Create a router and attach a subnet",
    runs: 25,
    async run(client, { networks }, at) {
      const router = await create(client, "router", "routers", {});
      const { subnet_id } = networks.at(-1 - at);
      await client.send("PUT", `/v2.0/routers/${router}/add_router_interface`, { subnet_id });
    },
  },
  {
    name: "Create a port, with a token",
    authenticated: true,
    repeats: true,
    runs: 100,
    run: createPortOn(9),
  },
  { name: "Show a port, with a token", authenticated: true, repeats: true, runs: 500, run: showPort },
];
