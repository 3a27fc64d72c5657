/** Walks every API's route table. A new route joins by being in its table; see route-fixtures.ts for its objects. */
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { apis } from "../../src/apis.ts";
import { ADMIN, createProject, createUser, SYSTEM, signIn } from "../support/identity.ts";
import { useRackwire } from "../support/rackwire.ts";
import { isSecondSpelling, RouteFixtures } from "../support/route-fixtures.ts";

/** Opening a route to everyone is a decision, so it is made here too. */
const PUBLIC = [
  "GET /",
  "GET /v1",
  "GET /v2.0",
  "GET /v3",
  "GET /healthcheck",
  "GET /console",
  "GET /console/assets/:file",
  "GET /console/:page{.+}",
  "GET /rackwire/v1/openapi",
  "GET /rackwire/v1/openapi/:document",
  "POST /v3/auth/tokens",
  "POST /v3/users/:id/password",
];
/** These tell of no project's things, so any project may read them. */
const COMMON_KNOWLEDGE = [
  "GET /v3/regions",
  "GET /v3/regions/:id",
  "GET /v3/auth/catalog",
  "GET /v2.0/extensions/:alias",
  "GET /v2.0/default-security-group-rules/:id",
  "GET /v2.0/flavors/:id",
  "GET /v2.0/flavors/:flavor/service-profiles/:id",
];
/** These only repeat the project of the caller's token, under no rule. */
const OWN_PROJECT = ["GET /v2.0/quotas/project", "GET /v2.0/quotas/tenant"];
/** A project's reader may not read these, and so is told that they do not exist. */
const ABOVE_READERS =
  /^\/v2\.0\/(segments|network-segment-ranges|network-ip-availabilities|log\/logs|service-profiles|agents)\/:id$/;
/** What these make needs nothing that exists, so any member may make its own. */
const STANDALONE = /^\/v2\.0\/(networks|address-scopes|address-groups|security-groups)$/;
/** Lists of the caller's own things, which the path only filters. */
const FILTERED_LISTS = /^\/v1\/chassis\/:chassis\/nodes/;
/** Of Rackwire's own API, these are for projects too. */
const FOR_PROJECTS = /^\/rackwire\/v1\/(events|timeline|webhooks)/;
/** Refusals are logged and counted, and Ganeti answers some reads with a new job, so these differ from call to call. */
const NEVER_THE_SAME = /\/(changes|events|metrics)$|\/timeline\/|^\/2\/(jobs|instances\/:name\/info)$/;

const routes = apis.flatMap((api) =>
  api.routes.map((route) => ({ ...route, api, name: `${route.method} ${route.path}` })),
);
const everyGuarded = routes.filter((route) => !route.open);
const guarded = everyGuarded.filter((...each) => !isSecondSpelling(...each));
const ruled = guarded.filter(({ name }) => !OWN_PROJECT.includes(name));
const reads = ruled.filter((route) => route.method === "GET");
const writes = guarded.filter((route) => route.method !== "GET" && route.policy !== "cluster:read");
const openTo = (who) => routes.filter((route) => route.open === who);

const rackwire = useRackwire();
const fixtures = new RouteFixtures();
const as = { nobody: {} };
let before;

const call = (route, auth, edit = undefined) => fixtures.call(rackwire, route, auth, edit);

/** Calls each route in turn, and returns a line for each answer that is not as it should be. */
async function walk(some, auth, isRight, edit = undefined) {
  const wrong = [];
  for (const route of some) {
    const answer = await call(route, auth, edit);
    if (!isRight(answer, route)) wrong.push(`${route.name}: ${answer.status} ${answer.error ?? answer.text}`);
  }
  return wrong;
}
const is =
  (...statuses) =>
  ({ status }) =>
    statuses.includes(status);
const isRefusedToReader = ({ status }, { path }) => status === (ABOVE_READERS.test(path) ? 404 : 403);

/** Whether a refusal names an object that its request did not. */
function leaks({ text }, route) {
  const asked = JSON.stringify(fixtures.requestFor(route));
  return fixtures.secrets.some((id) => text.includes(id) && !asked.includes(id));
}

/** All that the admin can read, and the change log. Hosts report their free disk space each minute, unasked. */
async function everything() {
  const seen = {};
  for (const route of reads) {
    const { status, text } = await call(route, as.admin);
    seen[route.name] = {
      status,
      text: NEVER_THE_SAME.test(route.path)
        ? ""
        : text.replace(/"(dfree|lag|lag_seconds|sequence)":\w+/g, ""),
    };
  }
  const changes = (await rackwire.changes()).filter(
    ({ type, payload }) =>
      !/^(identity\.authenticate|rackwire\.(policy|request))\./.test(type) &&
      type !== "cluster.node.report" &&
      payload?.summary?.[0] !== "INSTANCE_QUERY_DATA",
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
  // As in Neutron, a project's first list of security groups makes its default one.
  await rackwire.ok("GET", "/v2.0/security-groups", undefined, { auth: as.outsider });
  before = await everything();
}, 180_000);

describe("the tables", () => {
  it("give each route a rule of its API, or a reason to be open", () => {
    const lacking = guarded.filter(
      ({ api, policy }) => !api.rules.has(policy) || api.rules.get(policy).alias,
    );
    expect(lacking.map(({ name, policy }) => `${name}: ${policy}`)).toEqual([]);
  });

  it("have real objects behind the network API's reads", () => {
    const failed = reads.filter(
      ({ name, path }) => path.startsWith("/v2.0/") && before.seen[name].status >= 300,
    );
    // OVN has no DHCP agents.
    expect(failed.map(({ name }) => name)).toEqual(["GET /v2.0/agents/:agent/dhcp-networks"]);
  });

  it("open to everyone only what is meant to be", () => {
    expect(new Set(openTo("public").map(({ name }) => name))).toEqual(new Set(PUBLIC));
  });
});

describe("with no credentials", () => {
  it("every guarded route and every bridge's route answers 401", async () => {
    expect(await walk([...everyGuarded, ...openTo("bridge")], as.nobody, is(401))).toEqual([]);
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
    expect(await walk(writes, as.projectReader, isRefusedToReader)).toEqual([]);
  });

  it.each(["systemReader", "projectReader"])(
    "as %s gets the admin's status for each read, or 403",
    async (who) => {
      const isRight = ({ status }, route) =>
        status < 500 && (isRefusedToReader({ status }, route) || status === before.seen[route.name].status);
      expect(await walk(reads, as[who], isRight)).toEqual([]);
    },
  );

  it("of a project reads nothing of Rackwire's own API but its events and webhooks", async () => {
    const own = reads.filter(({ path }) => /^\/(rackwire|metrics)/.test(path) && !FOR_PROJECTS.test(path));
    expect(await walk(own, as.projectReader, is(403))).toEqual([]);
  });
});

it("a project's reader sees the events of just those of its network resources that it can read", async () => {
  const wrong = [];
  for (const route of reads.filter(({ path }) => /^\/v2\.0\/(?!network-ip).*:id$/.test(path))) {
    const id = fixtures.requestFor(route).path.split("/").at(-1);
    const path = `/rackwire/v1/events?resource_id=${id}&project_id=${fixtures.project.id}`;
    const count = async (auth) =>
      (await rackwire.ok("GET", path, undefined, { auth })).events.filter(
        ({ type }) => !/^(identity|l3_agent|quota)/.test(type),
      ).length;
    const expected = (await call(route, as.projectReader)).status === 200 ? await count(as.admin) : 0;
    if ((await count(as.projectReader)) !== expected) wrong.push(route.name);
  }
  expect(wrong).toEqual([]);
});

describe("another project's member", () => {
  it("is refused every write", async () => {
    const isRight = (answer, route) =>
      !leaks(answer, route) && (is(403, 404)(answer) || answer.error?.startsWith("Specifying 'project_id'"));
    expect(await walk(writes, as.outsider, isRight)).toEqual([]);
  });

  it("can make nothing of its own on the network API's objects", async () => {
    const some = writes.filter(
      ({ method, path }) => method === "POST" && path.startsWith("/v2.0/") && !STANDALONE.test(path),
    );
    const asItsOwn = (body) =>
      JSON.stringify(body, (key, value) => (key === "project_id" ? undefined : value));
    const isRight = (answer, route) =>
      !leaks(answer, route) && (is(403, 404)(answer) || answer.error?.includes("objects they do not own"));
    expect(await walk(some, as.outsider, isRight, asItsOwn)).toEqual([]);
  });

  it("is told that a node does not exist", async () => {
    const ofNode = guarded.filter(({ path }) => path.includes("/:node"));
    expect(await walk(ofNode, as.outsider, is(404))).toEqual([]);
  });

  it("reads no object, and finds none in a list", async () => {
    const isRight = ({ status, text }, route) =>
      ([403, 404].includes(status) && !leaks({ text }, route)) ||
      (status === 200 &&
        (!route.path.includes(":") || FILTERED_LISTS.test(route.path)) &&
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
    for (const policy of new Set(ruled.map((route) => route.policy))) {
      const some = ruled.filter((route) => route.policy === policy);
      const { rules } = some[0].api;
      if (rules.get(policy).fixed) continue;
      // A handler may accept a variant instead, as `list_all` for `list`.
      const variants = [...rules.keys()].filter((name) => name.startsWith(policy));
      await override(Object.fromEntries(variants.map((name) => [name, "!"])));
      const isRefusal = ({ status, error, text }, { name, path }) => {
        if (status === 403) return error.includes(path.endsWith("/details") ? "Only an admin" : policy);
        // A network list is of the rows that pass the rule.
        const isEmptied =
          path.startsWith("/v2.0/") && /^{"\w+":\[]}$/.test(text) && text !== before.seen[name].text;
        return isEmptied || (status === 404 && before.seen[name]?.status === 200);
      };
      wrong.push(...(await walk(some, as.admin, isRefusal)));
    }
    expect(wrong).toEqual([]);
  }, 180_000);
});

it("none of those calls has changed anything", async () => {
  expect(await everything()).toEqual(before);
});
