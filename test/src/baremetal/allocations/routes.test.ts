import { expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();

async function freeNode(resource_class, fields = {}) {
  const node = await rackwire.enrol({ resource_class, ...fields });
  await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/states/power`, { target: "power off" });
  await rackwire.provision(node.uuid, "manage");
  return rackwire.provision(node.uuid, "provide");
}

async function allocate(body) {
  const { uuid } = await rackwire.ok("POST", "/v1/allocations", body);
  return rackwire.ok("GET", `/v1/allocations/${uuid}`);
}

test("200 concurrent allocations over 100 nodes give 100 distinct nodes and 100 errors", async () => {
  await Promise.all(Array.from({ length: 100 }, () => freeNode("scarce")));
  const made = await Promise.all(Array.from({ length: 200 }, () => allocate({ resource_class: "scarce" })));
  const active = made.filter((allocation) => allocation.state === "active");
  expect(new Set(active.map((allocation) => allocation.node_uuid)).size).toBe(100);
  expect([active.length, made.filter((allocation) => allocation.state === "error").length]).toEqual([
    100, 100,
  ]);
  const { nodes } = await rackwire.ok("GET", "/v1/nodes?resource_class=scarce&fields=uuid,instance_uuid");
  expect(new Map(nodes.map((node) => [node.uuid, node.instance_uuid]))).toEqual(
    new Map(active.map((allocation) => [allocation.node_uuid, allocation.uuid])),
  );
}, 120_000);

test("traits, candidates, owner and name narrow the choice", async () => {
  const [plain, gifted, leased, named] = [
    await freeNode("picky", { name: "plain" }),
    await freeNode("picky"),
    await freeNode("picky", { lessee: "tenant" }),
    await freeNode("picky", { name: "twin" }),
  ];
  await rackwire.ok("PUT", `/v1/nodes/${gifted.uuid}/traits`, { traits: ["CUSTOM_GPU", "CUSTOM_FAST"] });
  const pick = (more) => allocate({ resource_class: "picky", ...more });
  expect((await pick({ traits: ["CUSTOM_GPU", "CUSTOM_RARE"] })).last_error).toContain("requested traits");
  expect((await pick({ name: "twin" })).node_uuid).toBe(named.uuid);
  expect((await pick({ traits: ["CUSTOM_GPU"] })).node_uuid).toBe(gifted.uuid);
  expect((await pick({ owner: "tenant" })).node_uuid).toBe(leased.uuid);
  expect(await pick({ candidate_nodes: ["plain"] })).toMatchObject({
    node_uuid: plain.uuid,
    candidate_nodes: [plain.uuid],
  });
  expect((await rackwire.ok("GET", `/v1/nodes/${gifted.uuid}`)).instance_info).toEqual({
    traits: ["CUSTOM_GPU"],
  });
});

test("a deployed node keeps its allocation until it is undeployed", async () => {
  const node = await freeNode("kept");
  const { uuid } = await allocate({ resource_class: "kept" });
  await rackwire.provision(node.uuid, "active");
  expect((await rackwire.request("DELETE", `/v1/nodes/${node.uuid}/allocation`)).status).toBe(409);
  expect(await rackwire.provision(node.uuid, "deleted")).toMatchObject({
    instance_uuid: null,
    allocation_uuid: null,
  });
  expect((await rackwire.request("GET", `/v1/allocations/${uuid}`)).status).toBe(404);
});

test("deleting an allocation, or the node's instance_uuid, frees both", async () => {
  const node = await freeNode("freed");
  await rackwire.ok("DELETE", `/v1/allocations/${(await allocate({ resource_class: "freed" })).uuid}`);
  const second = await allocate({ resource_class: "freed" });
  expect(second.node_uuid).toBe(node.uuid);
  await rackwire.ok("PATCH", `/v1/nodes/${node.uuid}`, [{ op: "remove", path: "/instance_uuid" }]);
  expect((await rackwire.request("GET", `/v1/allocations/${second.uuid}`)).status).toBe(404);
});

test("a backfill takes over a deployed node's instance, and a refused one leaves nothing", async () => {
  const instance_uuid = crypto.randomUUID();
  const node = await freeNode("filled", { instance_uuid });
  expect((await rackwire.request("POST", "/v1/allocations", { node: node.uuid })).status).toBe(400);
  expect((await rackwire.ok("GET", "/v1/allocations?resource_class=filled")).allocations).toEqual([]);
  await rackwire.provision(node.uuid, "active");
  expect(await rackwire.ok("POST", "/v1/allocations", { node: node.uuid })).toMatchObject({
    uuid: instance_uuid,
    state: "active",
    resource_class: "filled",
  });
});
