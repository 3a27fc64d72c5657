import { expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();

test("a chassis lists its nodes, and cannot be deleted while it has any", async () => {
  const chassis = await rackwire.ok("POST", "/v1/chassis", {});
  const url = `/v1/chassis/${chassis.uuid}`;
  const node = await rackwire.enrol({ chassis_uuid: chassis.uuid });
  await rackwire.enrol();
  expect((await rackwire.ok("GET", chassis.nodes[0][0].href)).nodes).toMatchObject([{ uuid: node.uuid }]);
  expect((await rackwire.ok("GET", `${url}/nodes/detail`)).nodes).toMatchObject([
    { chassis_uuid: chassis.uuid },
  ]);
  expect(await rackwire.request("DELETE", url)).toMatchObject({
    status: 400,
    error: expect.stringContaining("contains nodes"),
  });
  await rackwire.ok("DELETE", `/v1/nodes/${node.uuid}`);
  await rackwire.ok("DELETE", url);
  expect((await rackwire.request("GET", `${url}/nodes`)).status).toBe(404);
});

test("of a chassis's deletion and a node's joining it, only one succeeds", async () => {
  for (let round = 0; round < 10; round++) {
    const { uuid } = await rackwire.ok("POST", "/v1/chassis", {});
    const answers = await Promise.all([
      rackwire.request("POST", "/v1/nodes", { driver: "fake-hardware", chassis_uuid: uuid }),
      rackwire.request("DELETE", `/v1/chassis/${uuid}`),
    ]);
    expect(["201,400", "400,204"]).toContain(answers.map((answer) => answer.status).join());
  }
});
