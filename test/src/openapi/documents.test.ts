/** Every request that these tests make goes through the contract, whose findings each test must leave empty. */
import { Validator } from "@seriousme/openapi-schema-validator";
import { afterEach, beforeAll, describe, expect, it } from "vitest";
import { apis } from "../../../src/apis.ts";
import { ADMIN, createUser, SYSTEM, signIn } from "../../support/identity.ts";
import { OvnWitness } from "../../support/ovn-witness.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { RouteFixtures } from "../../support/route-fixtures.ts";
import { fillCluster, getWithBody, writeCluster } from "./cluster-tour.ts";
import { Contract, operationsOf } from "./contract.ts";
import { actAsAgent, openConsole, startCleaning, useHardware, writeMachines } from "./machine-tour.ts";
import { NetworkTour } from "./network-tour.ts";

const INDEX = "/rackwire/v1/openapi";
const NAMES = ["baremetal", "network", "cluster", "identity", "rackwire"];

/** No vendor method takes PUT or PATCH, and a guest of the fake hypervisor has no console. */
const UNSEEN = [
  "baremetal: PATCH /v1/nodes/{node}/vendor_passthru",
  "baremetal: PUT /v1/nodes/{node}/vendor_passthru",
  "rackwire: GET /rackwire/v1/cluster/instances/{name}/console/{kind}",
];
/** These copy or replace the whole record, and need a deployment of their own. */
const WHOLESALE = /\/rackwire\/v1\/(backup|restore|import|epoch\/resume)/;

const routesOf = (name) =>
  apis
    .filter((api) => (api.openapi?.name ?? "rackwire") === name && !api.roots.includes("/console"))
    .flatMap((api) => api.routes.filter(({ open }) => open !== "bridge"));
const guarded = (name) => routesOf(name).filter(({ open }) => !open);
const readsOf = (name) => guarded(name).filter(({ method }) => method === "GET");
const writesOf = (name) => guarded(name).filter(({ method }) => method !== "GET");

const rackwire = useRackwire([]);
const fixtures = new RouteFixtures();
const ovn = new OvnWitness(rackwire);
const network = new NetworkTour(rackwire, fixtures, ovn);
const documents = {};
const faults = new Set();
let contract;

beforeAll(async () => {
  for (const { name, url } of (await rackwire.ok("GET", INDEX, undefined, { auth: {} })).documents)
    documents[name] = await rackwire.ok("GET", url, undefined, { auth: {} });
  contract = new Contract(documents);
  const request = rackwire.request.bind(rackwire);
  rackwire.request = async (method, path, body, options) => {
    const answer = await request(method, path, body, options);
    if (!path.includes("/uplink/"))
      for (const fault of contract.faults(method, path, body, answer)) faults.add(fault);
    return answer;
  };
});

afterEach(() => {
  const found = [...faults];
  faults.clear();
  expect(found).toEqual([]);
});

describe("the documents", () => {
  it("are one for each API, and need no credentials", () => {
    expect(Object.keys(documents)).toEqual(NAMES);
  });

  it("are named in the answer to a request for another", async () => {
    const { status, error } = await rackwire.request("GET", `${INDEX}/constructor`);
    expect([status, error]).toEqual([404, expect.stringContaining("baremetal.json, network.json")]);
  });

  it.each(NAMES)("%s is valid OpenAPI 3.1", async (name) => {
    const validator = new Validator();
    expect(await validator.validate(structuredClone(documents[name]))).toEqual({ valid: true });
    expect(validator.version).toBe("3.1");
  });

  it.each(NAMES)("%s describes each of its API's routes, and nothing else", (name) => {
    const described = operationsOf(documents[name]).map(
      (each) => `${each.method} ${each.path.replace(/{(\w+)}/g, ":$1")} ${each["x-policy"]}`,
    );
    const routes = routesOf(name).map(({ method, path, policy }) => `${method} ${path} ${policy}`);
    expect(described.sort()).toEqual(routes.sort());
  });

  it("come from tables that have no entry for a route that is gone", () => {
    for (const { openapi, routes } of apis.filter((api) => api.openapi)) {
      const keys = routes.map(({ method, path }) => `${method} ${path}`);
      expect(keys).toEqual(expect.arrayContaining(Object.keys(openapi.operations())));
    }
  });

  it.each(NAMES)("%s gives each operation an id of its own, and its path's parameters", (name) => {
    const operations = operationsOf(documents[name]);
    const ids = operations.map(({ operationId }) => operationId);
    expect(ids.filter((id, at) => ids.indexOf(id) !== at || !/^[a-z][A-Za-z\d]+$/.test(id))).toEqual([]);
    for (const { path, parameters, "x-alias-of": original = ids[0] } of operations) {
      const inPath = parameters.filter((each) => each.in === "path").map((each) => `{${each.name}}`);
      expect(inPath).toEqual(path.match(/{\w+}/g) ?? []);
      expect(ids).toContain(original);
    }
  });

  it("say what follows from the tables of routes and fields", () => {
    const { paths, components, servers } = documents.baremetal;
    expect(servers).toEqual([{ url: `${rackwire.url}/baremetal` }]);
    expect(paths["/v1/allocations"].post).toMatchObject({
      operationId: "createAllocation",
      tags: ["allocations"],
      security: [{ token: [] }, { basic: [] }],
      parameters: expect.arrayContaining([{ $ref: "#/components/parameters/Idempotency-Key" }]),
      "x-since": "1.52",
    });
    expect(paths["/v1"].get.security).toEqual([]);
    expect(components.schemas.Node.properties.lessee).toEqual({
      type: ["string", "null"],
      "x-since": "1.65",
    });
    expect(components.schemas.NodeCreation).toMatchObject({
      required: ["driver"],
      properties: { driver: { type: "string", maxLength: 255 } },
    });
  });
});

describe("real requests and answers fit their descriptions", () => {
  let fetchLogs;

  beforeAll(async () => {
    await rackwire.ok("PATCH", "/rackwire/v1/settings", {
      open_ramdisk_routes: true,
      auto_discovery: true,
      collect_ramdisk_logs: "always",
    });
    await fixtures.create(rackwire);
    await fillCluster(rackwire);
    fetchLogs = await startCleaning(rackwire);
  }, 180_000);

  const call = (route, options = {}) => {
    const { path, body, headers } = fixtures.requestFor(route);
    return rackwire.request(route.method, path, body, { headers, ...options });
  };

  it("in the version documents and the index", async () => {
    for (const path of [
      "/baremetal",
      "/networking",
      "/identity",
      "/v1",
      "/v2.0",
      "/v3",
      "/healthcheck",
      INDEX,
      `${INDEX}/rackwire.json`,
    ])
      expect((await rackwire.request("GET", path)).status).toBeLessThan(400);
  });

  it.each(NAMES)("in the reads of %s", async (name) => {
    for (const route of readsOf(name)) await call(route);
    expect([...contract.succeeded].filter((each) => each.startsWith(`${name}: GET`)).length).toBeGreaterThan(
      readsOf(name).length / 2,
    );
  });

  it("in lists with all of their filters, and in pages", async () => {
    const lists = contract.operations.filter(
      ({ name, path, parameters, "x-alias-of": original }) =>
        /^(network|identity)/.test(name) &&
        !original &&
        !path.includes("{") &&
        parameters.some((each) => each.name === "marker"),
    );
    const sample = (name, { items, ...schema }) =>
      items
        ? sample(name, items)
        : (schema.enum?.[0] ??
          { fixed_ips: "subnet_id=1", cidr: "10.0.0.0/8", changed_since: "2020-01-01T00:00:00Z" }[name] ??
          1);
    for (const { path, parameters } of lists) {
      const query = parameters.filter((each) => each.in === "query" && each.name !== "marker");
      await rackwire.ok(
        "GET",
        `${path}?${new URLSearchParams(query.map(({ name, schema }) => [name, sample(name, schema)]))}`,
      );
      await rackwire.ok("GET", `${path}?limit=1`);
    }
    expect(lists.length).toBeGreaterThan(30);
    expect(await rackwire.ok("GET", "/v1/nodes?limit=1&fields=name&sort_key=name")).toHaveProperty("next");
  });

  it.each(["1.1", "1.31", "1.74"])("in version %s, which has nothing that came later", async (version) => {
    for (const route of readsOf("baremetal")) await call(route, { version });
    expect(await rackwire.enrol({}, { version })).not.toHaveProperty("shard");
  });

  it("in the refusal of a stranger", async () => {
    const oneOfEachKind = new Map(
      NAMES.flatMap(guarded).map((route) => [`${route.method} ${route.path.split("/")[1]}`, route]),
    );
    for (const route of oneOfEachKind.values()) expect((await call(route, { auth: {} })).status).toBe(401);
  });

  it("with an OVN that is first stopped, and then attached", async () => {
    ovn.plan = {
      inserts: 0,
      updates: 0,
      deletes: 1,
      differences: [{ action: "delete", table: "Logical_Switch", key: "a", unit: null }],
    };
    await (await ovn.connect("witness")).claim(null, ovn.plan);
    await rackwire.ok("GET", "/rackwire/v1/ovn/plan?limit=5");
    await rackwire.ok("POST", "/rackwire/v1/ovn/accept", { database: "first", updates: 0, deletes: 1 });
    expect(await ovn.claim(null, ovn.plan)).toBeNull();
    await rackwire.ok("GET", "/rackwire/v1/ovn");
    await network.schedule();
    ovn.close();
  });

  it("in the work on machines", async () => {
    await writeMachines(rackwire, fixtures, writesOf("baremetal"));
    const stream = `/v1/nodes/${await useHardware(rackwire)}/states/console/stream`;
    expect(contract.faults("GET", stream, undefined, await openConsole(rackwire, stream))).toEqual([]);
    await actAsAgent(rackwire);
    await fetchLogs();
  });

  it("in the writes of the network API", () => network.write(writesOf("network")));

  it("in the writes of the cluster API", () => writeCluster(rackwire, fixtures, writesOf("cluster")));

  it("in the wait for a job", async () => {
    const [path, body] = ["/2/jobs/1/wait", { fields: ["status"], previous_job_info: null }];
    expect(contract.faults("GET", path, body, await getWithBody(rackwire, path, body))).toEqual([]);
  });

  it("in the writes of Rackwire's own API", async () => {
    const port = fixtures.requestFor({ method: "GET", path: "/v2.0/ports/:id" }).path.split("/").at(-1);
    await rackwire.ok("GET", `/rackwire/v1/network/ports/${port}/trace?destination=10.1.0.10&port=22`);
    const bodies = {
      "/rackwire/v1/htpasswd": { content: `reader:$2y$05$${"a".repeat(53)}`, role: "reader" },
      "/rackwire/v1/rapi-users": { content: "jack abc123 read" },
      "/rackwire/v1/policy": { rules: { "baremetal:node:get": "role:reader" } },
      "/rackwire/v1/settings": { fast_track: null },
    };
    const routes = writesOf("rackwire").filter(({ path }) => !WHOLESALE.test(path));
    for (const route of [
      ...routes.filter(({ method }) => method !== "DELETE"),
      ...routes.filter(({ method }) => method === "DELETE"),
    ]) {
      const { path, body } = fixtures.requestFor(route);
      await rackwire.request(
        route.method,
        path,
        route.method === "DELETE" ? undefined : (bodies[path] ?? body),
      );
    }
  });

  it("in the writes of the identity API", async () => {
    const user = await createUser(rackwire, { project: fixtures.project });
    const credentials = `/v3/users/${user.id}/application_credentials`;
    await rackwire.ok(
      "POST",
      credentials,
      {
        application_credential: { name: "a", expires_at: "2099-01-01T00:00:00", roles: [{ name: "reader" }] },
      },
      { auth: user.auth },
    );
    await rackwire.ok("GET", "/v3/auth/catalog", undefined, { auth: await signIn(rackwire, ADMIN, SYSTEM) });
    await rackwire.ok("GET", "/v3/role_assignments?include_names=true&effective=true");
    await rackwire.ok("POST", `/v3/users/${user.id}/password`, {
      user: { original_password: user.password, password: "another password" },
    });

    const [removals, others] = [true, false].map((wanted) =>
      writesOf("identity").filter(({ method }) => (method === "DELETE") === wanted),
    );
    for (const route of others) await call(route);
    for (const route of readsOf("identity")) await call(route);
    await rackwire.ok("PATCH", fixtures.requestFor({ method: "GET", path: "/v3/domains/:id" }).path, {
      domain: { enabled: false },
    });
    const [token, ...rest] = removals;
    const headers = { "X-Subject-Token": (await signIn(rackwire, ADMIN, SYSTEM))["X-Auth-Token"] };
    for (const route of [token, ...rest.reverse()]) await call(route, { headers });
  });

  it("for a success of nearly every operation", () => {
    const possible = contract.operations.filter(({ responses }) =>
      Object.keys(responses).some((status) => status < 400),
    );
    const unseen = possible.map(({ name }) => name).filter((name) => !contract.succeeded.has(name));
    expect(unseen.filter((name) => !WHOLESALE.test(name)).sort()).toEqual(UNSEEN);
  });
});

describe("the check finds", () => {
  const PATH = "/v1/nodes/any";
  let real;
  beforeAll(async () => {
    real = await rackwire.request("GET", `/v1/nodes/${(await rackwire.enrol()).uuid}`);
  });
  const withBody = (changes) => ({ ...real, text: JSON.stringify({ ...real.body, ...changes }) });
  const inVersion = (version) => ({
    ...real,
    headers: new Headers({ "Content-Type": "application/json", "X-OpenStack-Ironic-API-Version": version }),
  });

  it.each([
    ["a property that is not named", () => withBody({ colour: "red" }), /additional properties colour/],
    [
      "one within another",
      () => withBody({ links: [{ href: "", rel: "", x: 1 }] }),
      /links\/0 .* properties x/,
    ],
    ["a value of another type", () => withBody({ maintenance: "no" }), /maintenance must be boolean/],
    [
      "a state that does not exist",
      () => withBody({ provision_state: "lost" }),
      /provision_state must be equal/,
    ],
    ["a property that is missing", () => withBody({ links: undefined }), /required property 'links'/],
    ["a property that is newer than the version", () => inVersion("1.81"), /must pass "x-since"/],
    ["another status", () => ({ ...real, status: 201 }), /status is not described/],
    [
      "an error in another API's form",
      () => ({ ...real, status: 404, text: '{"error": {}}' }),
      /error_message/,
    ],
  ])("%s", (_what, spoil, fault) => {
    expect(contract.faults("GET", PATH, undefined, real)).toEqual([]);
    expect(contract.faults("GET", PATH, undefined, spoil())).toEqual([expect.stringMatching(fault)]);
  });

  it.each([
    ["/v1/nodes", { name: "driverless" }],
    ["/v1/nodes", { driver: "fake-hardware", provision_state: "active" }],
    ["/v2.0/networks", { network: { project_id: "other", mtu: -1 } }],
    ["/v2.0/subnets", { subnet: { project_id: "other", ip_version: 4 } }],
    ["/v3/projects", { project: { name: 5 } }],
    ["/2/groups", { name: "group", alloc_policy: "sometimes" }],
    ["/rackwire/v1/bridges", { name: "bridge", token: "mine" }],
  ])("what the server refuses in a body for %s: %j", async (path, body) => {
    const { requests, requestBody } = contract.find("POST", path);
    expect((await rackwire.request("POST", path, body)).status).toBe(400);
    expect(requests.fault(requestBody.content["application/json"].schema, body)).toBeDefined();
  });
});
