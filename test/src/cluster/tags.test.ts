import { expect, test } from "vitest";
import { clusterOf } from "../../support/cluster.ts";
import { useRackwire } from "../../support/rackwire.ts";

const cluster = clusterOf(useRackwire());

test.each(["/2/tags", "/2/nodes/node2/tags", "/2/groups/default/tags"])(
  "%s are added and removed",
  async (path) => {
    await cluster.run("PUT", `${path}?tag=a&tag=b:c`);
    await cluster.run("PUT", `${path}?tag=tried&dry-run=1`);
    await cluster.run("DELETE", `${path}?tag=a`);
    expect(await cluster.get(path)).toEqual(["b:c"]);
  },
);

test("jobs that tag one thing at once all count", async () => {
  const tags = Array.from({ length: 20 }, (_, index) => `t${index}`);
  await Promise.all(tags.map((tag) => cluster.run("PUT", `/2/nodes/node1/tags?tag=${tag}`)));
  expect((await cluster.get("/2/nodes/node1/tags")).sort()).toEqual(tags.sort());
});

test("a tag that is not there cannot be removed", async () => {
  expect(await cluster.failure("DELETE", "/2/tags?tag=none")).toEqual({
    errorClass: "OpPrereqError",
    message: "Tag(s) 'none' not found",
    code: "unknown_entity",
  });
});
