/** Cloudflare's production limits. Every test's server runs with a 128 MB heap; these push against it. */
import { once } from "node:events";
import { request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { ADMIN_PASSWORD, basic, Rackwire, useRackwire } from "../support/rackwire.ts";

const rackwire = useRackwire();
const filler = (characters) => "x".repeat(characters);

test("a row that would pass 2 MB is refused, and the node stays as it was", async () => {
  const { uuid } = await rackwire.enrol({ extra: { a: filler(1_000_000) } });
  const add = (path) =>
    rackwire.request("PATCH", `/v1/nodes/${uuid}`, [{ op: "add", path, value: filler(600_000) }]);
  expect((await add("/properties/b")).status).toBe(200);
  expect(await add("/instance_info/c")).toMatchObject({
    status: 413,
    error: expect.stringContaining("2000000"),
  });
  expect((await rackwire.ok("GET", `/v1/nodes/${uuid}`)).instance_info).toEqual({});
});

test("a list that is larger than the heap comes in pages that fit, with every node once", async () => {
  for (let made = 0; made < 140; made++) {
    await rackwire.enrol({ resource_class: "large", extra: { made, filler: filler(1_000_000) } });
  }
  const seen = [];
  for (let next = "/v1/nodes/detail?resource_class=large"; next; ) {
    const page = await rackwire.ok("GET", next);
    seen.push(...page.nodes.map((node) => node.extra.made));
    next = page.next;
  }
  expect(seen).toEqual([...Array(140).keys()]);
}, 120_000);

test("the largest config drive fits in the heap, and a larger one is refused", async () => {
  const { uuid } = await rackwire.enrol({}, { version: "1.10" });
  const deploy = (characters) =>
    rackwire.request("PUT", `/v1/nodes/${uuid}/states/provision`, {
      target: "active",
      configdrive: filler(characters),
    });
  // Announced and not sent: a client that is still writing may meet a reset before it reads the refusal.
  const headers = { ...basic("admin", ADMIN_PASSWORD), "Content-Length": 8 * 1024 * 1024 + 1 };
  const announced = request(`${rackwire.url}/v1/nodes/${uuid}/states/provision`, { method: "PUT", headers });
  announced.on("error", () => {}).flushHeaders();
  const [{ statusCode }] = await once(announced, "response");
  announced.destroy();
  expect(statusCode).toBe(413);
  expect((await deploy(8 * 1024 * 1024 - 100)).status).toBe(202);
});

test("a body of very many small values is refused before it is parsed", async () => {
  const { uuid } = await rackwire.enrol({}, { version: "1.10" });
  const body = `{"target": "active", "configdrive": {"user_data": [${"{},".repeat(2_700_000)}{}]}}`;
  expect((await rackwire.request("PUT", `/v1/nodes/${uuid}/states/provision`, body)).status).toBe(413);
});

describe("the heap limit of the tests", () => {
  test("really stops a Worker that needs more", async () => {
    const small = new Rackwire(["--no-demo"], { TEST_HEAP_MB: "16" });
    onTestFinished(() => small.stop());
    await small.start();
    const { uuid } = await small.enrol();
    const body = { target: "active", configdrive: { user_data: `€${filler(8_000_000)}` } };
    await expect(small.request("PUT", `/v1/nodes/${uuid}/states/provision`, body)).rejects.toThrow();
    await expect.poll(() => small.process.output(), { timeout: 60_000 }).toMatch(/heap|memory/i);
  });
});
