/** Walks every API's route table. A new route joins by being in its table; see route-fixtures.ts for its objects. */
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { apis } from "../../src/apis.ts";
import { ADMIN, createProject, createUser, SYSTEM, signIn } from "../support/identity.ts";
import { useRackwire } from "../support/rackwire.ts";
import { RouteFixtures } from "../support/route-fixtures.ts";

/** Opening a route to everyone is a decision, so it is made here too. */
const PUBLIC = [
  "GET /",
  "GET /v1",
  "GET /v2.0",
  "GET /v3",
  "GET /healthcheck",
  "POST /v3/auth/tokens",
  "POST /v3/users/:id/password",
];
/** These tell of no project's things, so any project may read them. */
const COMMON_KNOWLEDGE = ["GET /v3/regions", "GET /v3/regions/:id", "GET /v3/auth/catalog"];
/** Lists of the caller's own things, which the path only filters. */
const FILTERED_LISTS = /^\/v1\/chassis\/:chassis\/nodes/;

const routes = apis.flatMap((api) =>
  api.routes.map((route) => ({ ...route, api, name: `${route.method} ${route.path}` })),
);
/** The network API hides a row before it applies a rule, so its routes have a walk of their own. */
const guarded = routes.filter((route) => !route.open && route.api.service?.type !== "network");
const reads = guarded.filter((route) => route.method === "GET");
const writes = guarded.filter((route) => route.method !== "GET");
const openTo = (who) => routes.filter((route) => route.open === who);

const rackwire = useRackwire();
const fixtures = new RouteFixtures();
const as = { nobody: {} };
let before;

const call = (route, auth) => fixtures.call(rackwire, route, auth);

/** Calls each route in turn, and returns a line for each answer that is not as it should be. */
async function walk(some, auth, isRight) {
  const wrong = [];
  for (const route of some) {
    const answer = await call(route, auth);
    if (!isRight(answer, route)) wrong.push(`${route.name}: ${answer.status} ${answer.error ?? answer.text}`);
  }
  return wrong;
}
const is =
  (...statuses) =>
  ({ status }) =>
    statuses.includes(status);

/** All that the admin can read, and the change log. */
async function everything() {
  const seen = {};
  for (const route of reads) {
    const { status, text } = await call(route, as.admin);
    seen[route.name] = { status, text: route.path.endsWith("/changes") ? "" : text };
  }
  const changes = (await rackwire.changes()).filter(
    ({ type }) => !/^(identity\.authenticate|rackwire\.policy)\./.test(type),
  );
  return { seen, changes };
}

beforeAll(async () => {
  await fixtures.create(rackwire);
  const authOf = async (wanted) => (await createUser(rackwire, wanted)).auth;
  as.admin = await signIn(rackwire, ADMIN, SYSTEM);
  as.systemReader = await authOf({ system: true, roles: ["reader"] });
  as.projectReader = await authOf({ project: fixtures.project, roles: ["reader"] });
  as.outsider = await authOf({ project: await createProject(rackwire), roles: ["member"] });
  as.bridge = {
    Authorization: `Bearer ${(await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "caller" })).token}`,
  };
  before = await everything();
});

describe("the tables", () => {
  it("give each route a rule of its API, or a reason to be open", () => {
    const lacking = guarded.filter(
      ({ api, policy }) => !api.rules.has(policy) || api.rules.get(policy).alias,
    );
    expect(lacking.map(({ name, policy }) => `${name}: ${policy}`)).toEqual([]);
  });

  it("open to everyone only what is meant to be", () => {
    expect(new Set(openTo("public").map(({ name }) => name))).toEqual(new Set(PUBLIC));
  });
});

describe("with no credentials", () => {
  it("every guarded route and every bridge's route answers 401", async () => {
    expect(await walk([...guarded, ...openTo("bridge")], as.nobody, is(401))).toEqual([]);
  });

  it("the ramdisk's routes give nothing away", async () => {
    expect(await walk(openTo("ramdisk"), as.nobody, is(400, 404))).toEqual([]);
  });
});

it("a bridge's token is no user's, and a user's is no bridge's", async () => {
  expect(await walk(guarded, as.bridge, is(401))).toEqual([]);
  expect(await walk(openTo("bridge"), as.admin, is(401))).toEqual([]);
});

describe("a reader", () => {
  it("of the system is refused every write", async () => {
    expect(await walk(writes, as.systemReader, is(403))).toEqual([]);
  });

  it("of the owning project is refused every write", async () => {
    expect(await walk(writes, as.projectReader, is(403))).toEqual([]);
  });

  it.each(["systemReader", "projectReader"])(
    "as %s gets the admin's status for each read, or 403",
    async (who) => {
      const isRight = ({ status }, route) =>
        status < 500 && (status === 403 || status === before.seen[route.name].status);
      expect(await walk(reads, as[who], isRight)).toEqual([]);
    },
  );

  it("of a project reads nothing of Rackwire's own API", async () => {
    const own = reads.filter(({ path }) => path.startsWith("/rackwire/"));
    expect(await walk(own, as.projectReader, is(403))).toEqual([]);
  });
});

describe("another project's member", () => {
  it("is refused every write", async () => {
    expect(await walk(writes, as.outsider, is(403, 404))).toEqual([]);
  });

  it("is told that a node does not exist", async () => {
    const ofNode = guarded.filter(({ path }) => path.includes("/:node"));
    expect(await walk(ofNode, as.outsider, is(404))).toEqual([]);
  });

  it("reads no object, and finds none in a list", async () => {
    const isRight = ({ status, text }, { path }) =>
      [403, 404].includes(status) ||
      (status === 200 &&
        (!path.includes(":") || FILTERED_LISTS.test(path)) &&
        !fixtures.secrets.some((id) => text.includes(id)));
    const some = reads.filter(({ name }) => !COMMON_KNOWLEDGE.includes(name));
    expect(await walk(some, as.outsider, isRight)).toEqual([]);
  });
});

describe("with a route's rule overridden to refuse everyone", () => {
  const override = (rules) => rackwire.ok("PUT", "/rackwire/v1/policy", { rules }, { auth: as.admin });
  afterAll(() => override({}));

  it("the admin is refused by that rule, so no handler forgets to apply it", async () => {
    const wrong = [];
    for (const policy of new Set(guarded.map((route) => route.policy))) {
      const some = guarded.filter((route) => route.policy === policy);
      const { rules } = some[0].api;
      if (rules.get(policy).fixed) continue;
      // A handler may accept a variant instead, as `list_all` for `list`.
      const variants = [...rules.keys()].filter((name) => name.startsWith(policy));
      await override(Object.fromEntries(variants.map((name) => [name, "!"])));
      const isRefusal = ({ status, error }, { name }) =>
        status === 403 ? error.includes(policy) : status === 404 && before.seen[name]?.status === 200;
      wrong.push(...(await walk(some, as.admin, isRefusal)));
    }
    expect(wrong).toEqual([]);
  });
});

it("none of those calls has changed anything", async () => {
  expect(await everything()).toEqual(before);
});
