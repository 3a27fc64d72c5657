/** Spoils a good request to every route of every API. `FUZZ_SEED` and `FUZZ_ROUNDS` ask for other and more cases. */
import { hashSync } from "bcryptjs";
import { beforeAll, describe, expect, it } from "vitest";
import { apis } from "../../../src/apis.ts";
import { ApiError } from "../../../src/errors.ts";
import { operations } from "../../conformance/baremetal/operations.ts";
import { resources } from "../../conformance/baremetal/resources.ts";
import { shapeOf } from "../../conformance/differential/dialect.ts";
import { parseOrKeep } from "../../conformance/differential/server.ts";
import { Random } from "../../conformance/random.ts";
import { baremetalSession } from "../../support/baremetal-session.ts";
import { isGanetiRefusal } from "../../support/cluster.ts";
import { damage, toText } from "../../support/damage.ts";
import { ADMIN, createUser, SYSTEM, signIn } from "../../support/identity.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { isSecondSpelling, RouteFixtures } from "../../support/route-fixtures.ts";

const { FUZZ_SEED = "1", FUZZ_ROUNDS = "1" } = process.env;
const FOR_READS = ["query", "query", "query", "segment", "header"];
const FOR_WRITES = ["query", "segment", "header", "body", ...Array(8).fill("field")];
const FOR_NETWORK_WRITES = ["query", "segment", "header", "body", "field", ...Array(7).fill("attribute")];
const NETWORK_WORDS = ["sort_dir", "page_reverse", "changed_since", "tags-any", "prefixlen", "segments"];

/** Where the fixtures' own body is too bare to reach the handler's rules. */
const BODIES = {
  "PUT /v1/nodes/*/states/provision": {
    target: "clean",
    clean_steps: [
      { interface: "bios", step: "apply_configuration", args: { settings: [{ name: "a", value: "b" }] } },
    ],
  },
  "POST /v3/auth/tokens": {
    auth: {
      identity: { methods: ["password"], password: { user: ADMIN } },
      scope: { project: { name: "admin", domain: { id: "default" } } },
    },
  },
  "POST /v3/users/*/password": { user: { original_password: "wrong", password: "another password" } },
  "POST /v3/users/*/application_credentials": {
    application_credential: { name: "a", expires_at: "2999-01-01T00:00:00Z", roles: [{ name: "member" }] },
  },
  "PUT /rackwire/v1/htpasswd": { content: `someone:${hashSync("a password", 4)}`, role: "reader" },
  "PUT /rackwire/v1/policy": { rules: { "baremetal:shards:get": "role:reader" } },
  "PATCH /rackwire/v1/settings": {
    clean_step_priorities: { "deploy.erase_devices": 0 },
    power_timeout_seconds: 60,
  },
  "POST /rackwire/v1/uplink/reports": {
    reports: [{ type: "finished", node: "00000000-0000-4000-8000-000000000000" }],
  },
};

const rackwire = useRackwire();
const fixtures = new RouteFixtures();
const as = {};

beforeAll(async () => {
  await fixtures.create(rackwire);
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { open_ramdisk_routes: true });
  as.admin = await signIn(rackwire, ADMIN, SYSTEM);
  as.member = (await createUser(rackwire, { project: fixtures.project, roles: ["member"] })).auth;
  as.bridge = {
    Authorization: `Bearer ${(await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "caller" })).token}`,
  };
}, 180_000);

const keysIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [
        ...(Array.isArray(value) ? [] : [key]),
        ...keysIn(inner),
      ])
    : [];

/** The keys of a JSON value, through any JSON that it holds as text. */
const formOf = (value) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).map(([key, inner]) => [key, formOf(parseOrKeep(inner))])
    : "value";

const isNetwork = ({ path }) => path.startsWith("/v2.0/");

async function goodRequest(route, session) {
  const shape = shapeOf(`${route.method} ${route.path}`);
  const headers = {
    "Content-Type": "application/json",
    "X-OpenStack-Ironic-API-Version": "latest",
    ...(route.open === "bridge" ? as.bridge : as.admin),
  };
  const operation = route.path.startsWith("/v1") && operations.find(({ line }) => shapeOf(line) === shape);
  if (operation) {
    const line = await session.fill(
      BODIES[shape] ? operation.line.replace("$node", "$manageable") : operation.line,
    );
    return { path: line.split(" ")[1], body: BODIES[shape] ?? (await session.fill(operation.body)), headers };
  }
  const good = fixtures.requestFor(route);
  if (isNetwork(route)) {
    const caller = session.random.pick([as.admin, as.admin, as.member]);
    return { ...good, ids: fixtures.secrets, headers: { ...headers, ...caller } };
  }
  // Only its user can make an application credential.
  const own = route.path.endsWith("/application_credentials") && {
    "X-Auth-Token": good.headers["X-Subject-Token"],
  };
  return {
    path: good.path,
    body: BODIES[shape] ?? good.body,
    headers: { ...headers, ...good.headers, ...own },
  };
}

/** Names that the route may know: those of its resource, of its body, and of what can be read at its path. */
async function wordsFor({ path, body }) {
  const [, resource] = Object.entries(resources).findLast(([name]) => path.includes(`/${name}`)) ?? [];
  const shown = await rackwire.request("GET", path, undefined, { auth: as.admin });
  const known = [
    ...Object.keys({ ...resource?.fields, ...resource?.filters }),
    ...(isNetwork({ path }) ? NETWORK_WORDS : []),
    ...keysIn(body),
    ...keysIn(shown.status === 200 && shown.body),
  ];
  return [...new Set(["unknown", "__proto__", ...known])].filter((word) => /^[\w.-]+$/.test(word));
}

async function wrongAnswers(api, route) {
  const random = new Random(`${FUZZ_SEED} ${route.method} ${route.path}`);
  const session = baremetalSession(rackwire, random);
  const errorForm = JSON.stringify(formOf(api.errorBody(new ApiError(400, "wrong"))));
  const words = await wordsFor(await goodRequest(route, session));
  const forWrites = isNetwork(route) ? FOR_NETWORK_WRITES : FOR_WRITES;
  const kinds = route.method === "GET" || route.method === "DELETE" ? FOR_READS : forWrites;
  const wrong = [];
  for (const kind of Array(Number(FUZZ_ROUNDS)).fill(kinds).flat()) {
    const good = await goodRequest(route, session);
    const { path, body, headers } = {
      ...good,
      body: toText(good.body),
      ...damage[kind](good, random, words),
    };
    const response = await fetch(rackwire.url + path, {
      method: route.method,
      headers,
      body,
      redirect: "manual",
    });
    const text = await response.text();
    if (
      (response.status >= 500 && !isGanetiRefusal(response.status, parseOrKeep(text))) ||
      (response.status >= 400 && JSON.stringify(formOf(parseOrKeep(text))) !== errorForm)
    ) {
      wrong.push(
        [route.method, path, kind === "header" ? JSON.stringify(headers) : body, response.status, text]
          .map((part) => String(part).slice(0, 300))
          .join(" "),
      );
    }
    if (response.ok && route.method !== "GET") session.forget();
  }
  return wrong;
}

/** A spoilt write may still succeed, so what is read comes first, and a deletion after all that lies below it. */
const inSafeOrder = (routes) => {
  const rank = ({ method, path }) => (method === "GET" ? 0 : method === "DELETE" ? 1000 - path.length : 1);
  return routes.toSorted((one, other) => rank(one) - rank(other));
};

describe.each(apis.map((api) => [api.roots[0], api]))("malformed requests to %s", (_root, api) => {
  // Only one API can have `/`; the others have theirs under a prefix.
  const routes = api.routes
    .filter((...each) => !isSecondSpelling(...each))
    .map((route) =>
      route.path === "/" && api !== apis[0] ? { ...route, path: api.cataloguePrefix } : route,
    );

  it("get no 5xx, and errors in that API's format", { timeout: 300_000 * Number(FUZZ_ROUNDS) }, async () => {
    const wrong = [];
    for (const route of inSafeOrder(routes)) wrong.push(...(await wrongAnswers(api, route)));
    expect(wrong).toEqual([]);
  });
});
