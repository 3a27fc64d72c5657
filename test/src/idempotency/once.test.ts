import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, it } from "vitest";
import { apis } from "../../../src/apis.ts";
import { creation } from "../../support/cluster.ts";
import {
  ADMIN,
  ADMIN_PROJECT,
  assignmentPath,
  createProject,
  createUser,
  SYSTEM,
  signIn,
} from "../../support/identity.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { isSecondSpelling, RouteFixtures } from "../../support/route-fixtures.ts";
import { restartAfter } from "../../support/stored-state.ts";

const rackwire = useRackwire();
const fixtures = new RouteFixtures();
const NODE = { driver: "fake-hardware" };
/** Two have a secret that is shown once, and two make nothing that is shown by an id of its own. */
const NOT_SHOWN_AGAIN = /\/(bridges|webhooks|backup|flavors\/.*)$/;
let admin;

const post = (path, body, key, auth = admin) =>
  rackwire.request("POST", path, body, { auth, headers: { "Idempotency-Key": key } });
const requestOf = ({ headers }) => headers.get("x-openstack-request-id");
const entriesOf = async (answer) =>
  (
    await rackwire.ok("GET", `/rackwire/v1/events?request_id=${requestOf(answer)}`, undefined, {
      auth: admin,
    })
  ).events;
const nodesOfClass = async (name) => (await rackwire.ok("GET", `/v1/nodes?resource_class=${name}`)).nodes;

beforeAll(async () => {
  await fixtures.create(rackwire);
  admin = await signIn(rackwire, ADMIN, SYSTEM);
}, 180_000);

it("rivals with one key make one object, and all get it", async () => {
  const body = { ...NODE, resource_class: "rivals" };
  const answers = await Promise.all(Array.from({ length: 12 }, () => post("/v1/nodes", body, "rivals")));
  const [node, ...others] = await nodesOfClass("rivals");
  expect(others).toEqual([]);
  expect(answers.map((answer) => [answer.status, answer.body.uuid])).toEqual(
    answers.map(() => [201, node.uuid]),
  );
});

it("a key is refused for a different request, in that API's format", async () => {
  await post("/v1/nodes", NODE, "taken");
  expect(await post("/v1/nodes", { ...NODE, name: "other" }, "taken")).toMatchObject({
    status: 422,
    body: { error_message: expect.stringContaining("different request") },
  });
  expect((await post("/v2.0/networks", { network: {} }, "taken")).body).toHaveProperty("NeutronError");
  expect((await post("/baremetal/v1/nodes", NODE, '"taken"')).headers.has("Idempotent-Replayed")).toBe(true);
});

it("a key is free again after a refusal", async () => {
  expect((await post("/v1/nodes", { driver: "none" }, "mended")).status).toBe(400);
  expect((await post("/v1/nodes", NODE, "mended")).status).toBe(201);
});

it("one user's key says nothing to another", async () => {
  const project = await createProject(rackwire);
  const ids = [];
  for (const _user of [1, 2]) {
    const { auth } = await createUser(rackwire, { project });
    ids.push((await post("/v2.0/networks", { network: {} }, "shared", auth)).body.network.id);
  }
  expect(ids[0]).not.toBe(ids[1]);
});

it("a retry after the user's roles have changed makes no second object", async () => {
  const project = await createProject(rackwire);
  const user = await createUser(rackwire, { project });
  const body = { network: { name: "promoted" } };
  expect((await post("/v2.0/networks", { network: { mtu: "large" } }, "promoted", user.auth)).status).toBe(
    400,
  );
  expect((await post("/v2.0/networks", body, "promoted", user.auth)).status).toBe(201);
  await rackwire.ok("PUT", await assignmentPath(rackwire, user, "manager", { project }));
  const auth = await signIn(rackwire, user, { project: { id: project.id } });
  expect((await post("/v2.0/networks", body, "promoted", auth)).status).toBe(422);
  expect((await rackwire.ok("GET", "/v2.0/networks?name=promoted")).networks).toHaveLength(1);
});

it.each(["", "x".repeat(256), "é"])(
  "a key that is empty, too long or not ASCII is refused (%#)",
  async (key) => {
    expect(await post("/v1/nodes", NODE, key)).toMatchObject({
      status: 400,
      error: expect.stringContaining("Idempotency-Key"),
    });
  },
);

describe("every create", () => {
  const sent = [];
  const again = ({ path, body, key, auth }) => post(path, body, key, auth);
  const idsIn = ({ body }) =>
    typeof body !== "object"
      ? body
      : (body.uuid ??
        body.name ??
        body.id ??
        [Object.values(body)[0]].flat().map((each) => each.id ?? each.host));

  beforeAll(async () => {
    const inProject = await signIn(rackwire, ADMIN, ADMIN_PROJECT);
    // The first read of these makes the default ones.
    await rackwire.ok("GET", "/v2.0/network_segment_ranges");
    const routes = apis
      .flatMap((api) => api.routes)
      .filter((route) => route.method === "POST" && !route.open);
    const requests = [
      ...routes
        .filter((...each) => !isSecondSpelling(...each) && !each[0].path.startsWith("/2/"))
        .map((route) => fixtures.requestFor(route)),
      { path: "/v2.0/networks", body: { networks: [{ name: "one" }, { name: "two" }] }, auth: inProject },
      { path: "/2/instances", body: creation("once.example.com") },
      { path: "/2/filters", body: { priority: 0, predicates: [], action: "CONTINUE" } },
    ];
    for (const request of requests) {
      const keyed = { ...request, key: randomUUID() };
      const first = await again(keyed);
      if (first.status === 201 || request.path.startsWith("/2/")) sent.push({ ...keyed, first });
    }
  });

  it("gives its first answer again, secrets and headers too, and changes nothing", async () => {
    expect(sent.length).toBeGreaterThan(35);
    for (const request of sent) {
      const { first, path } = request;
      const second = await again(request);
      expect([second.status, second.text, second.headers.get("Location")], path).toEqual([
        first.status,
        first.text,
        first.headers.get("Location"),
      ]);
      expect(second.headers.get("Idempotent-Replayed"), path).toBe(requestOf(first));
      expect(await entriesOf(second), path).toEqual([]);
    }
  });

  it("names the same objects after a crash that lost the answers, and does what had not been done", async () => {
    const undone = await post("/v1/nodes", { ...NODE, resource_class: "undone" }, "undone");
    await restartAfter(
      rackwire,
      "update idempotency_keys set answer = null, ended = 0",
      `delete from nodes where resource_class = 'undone'`,
      `update change_log set request_id = 'another' where request_id = '${requestOf(undone)}'`,
    );
    const wrong = [];
    for (const request of sent) {
      const second = await again(request);
      expect(await entriesOf(second), request.path).toEqual([]);
      const [was, is] = [request.first, second].map((answer) =>
        JSON.stringify([answer.status, idsIn(answer)]),
      );
      const isRight = NOT_SHOWN_AGAIN.test(request.path)
        ? second.status === 409 && second.error.includes(requestOf(request.first))
        : was === is;
      if (!isRight) wrong.push(`${request.path}: ${was} became ${second.text}`);
    }
    expect(wrong).toEqual([]);
    const redone = await post("/v1/nodes", { ...NODE, resource_class: "undone" }, "undone");
    expect(await nodesOfClass("undone")).toMatchObject([{ uuid: redone.body.uuid }]);
  });
});
