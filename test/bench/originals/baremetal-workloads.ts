import assert from "node:assert/strict";
import { poll } from "./client.ts";

export const BAREMETAL_HEADERS = { "X-OpenStack-Ironic-API-Version": "latest" };

const LIFE = { manage: "manageable", provide: "available", active: "active", deleted: "available" };

async function enrol(client, kept) {
  kept.nodes ??= [];
  const name = `node-${crypto.randomUUID()}`;
  const properties = { cpus: 32, memory_mb: 131_072, local_gb: 960, cpu_arch: "x86_64" };
  kept.nodes.push(
    (await client.json("POST", "/v1/nodes", { driver: "fake-hardware", name, properties })).uuid,
  );
}

/** Of the latest, since a project sees only its own. */
const show = (client, { nodes }, at) => client.send("GET", `/v1/nodes/${nodes.at(-1 - (at % 1000))}`);

async function live(client, { nodes }, at) {
  const path = `/v1/nodes/${nodes.at(-1 - at)}`;
  for (const [target, state] of Object.entries(LIFE)) {
    await client.send("PUT", `${path}/states/provision`, { target });
    await poll(async () => {
      const node = await client.json("GET", path);
      assert.equal(node.last_error, null);
      return node.provision_state === state && !node.target_provision_state && !node.reservation;
    });
  }
}

export const baremetalWorkloads = [
  { name: "Enrol a node", runs: 1000, run: enrol },
  { name: "Enrol, 8 clients", runs: 1000, clients: 8, repeats: true, run: enrol },
  { name: "Show a node", runs: 1500, run: show },
  {
    name: "Patch a node",
    runs: 300,
    run: (client, { nodes }, at) =>
      client.send("PATCH", `/v1/nodes/${nodes[at]}`, [{ op: "add", path: "/extra/rack", value: at }]),
    check: (answer) => assert.equal(typeof answer.json().extra.rack, "number"),
  },
  {
    name: "List 1,000 nodes in detail",
    runs: 15,
    run: (client) => client.send("GET", "/v1/nodes/detail?limit=1000"),
    check: (answer) => assert.equal(answer.json().nodes.length, 1000),
  },
  {
    name: "Manage, provide, deploy and undeploy a node, 8 clients",
    runs: 48,
    clients: 8,
    polls: true,
    run: live,
  },
  { name: "Enrol a node, with a token", authenticated: true, repeats: true, runs: 1000, run: enrol },
  { name: "Show a node, with a token", authenticated: true, repeats: true, runs: 1500, run: show },
];
