import { expect, test } from "vitest";
import { apis } from "../../../src/apis.ts";
import { networkApi } from "../../../src/network/api.ts";
import { ADMIN, ADMIN_PROJECT, createDomain, createUser, signIn } from "../../support/identity.ts";
import { networkAdmin } from "../../support/network.ts";
import { useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire(["--no-demo", "--dns-domain", "example.org."]);
const guarded = networkApi.routes.filter((route) => !route.open);

async function walk(auth, isRight) {
  const wrong = [];
  for (const { method, path } of guarded) {
    const body = ["POST", "PUT"].includes(method) ? {} : undefined;
    const { status } = await rackwire.request(method, path.replace(/:\w+/g, crypto.randomUUID()), body, {
      auth,
    });
    if (!isRight(status, method)) wrong.push(`${method} ${path}: ${status}`);
  }
  return wrong;
}

test("no override can change both this API and another", () => {
  const others = apis.filter((api) => api !== networkApi);
  const shared = [...networkApi.rules].filter(
    ([name, { fixed }]) => !fixed && others.some((api) => api.rules.has(name)),
  );
  expect(shared.map(([name]) => name)).toEqual([]);
});

test("a domain's admin can write nothing, and sees no network", async () => {
  await (await networkAdmin(rackwire)).create("networks", { shared: true });
  const { auth } = await createUser(rackwire, { domain: await createDomain(rackwire), roles: ["admin"] });
  expect(await walk(auth, (status, method) => status < 500 && (status >= 400 || method === "GET"))).toEqual(
    [],
  );
  expect(await rackwire.ok("GET", "/v2.0/networks", undefined, { auth })).toEqual({ networks: [] });
});

test("a client finds the API through the catalogue, and may end a path in .json", async () => {
  const options = { auth: await signIn(rackwire, ADMIN, ADMIN_PROJECT) };
  const { catalog } = await rackwire.ok("GET", "/v3/auth/catalog", undefined, options);
  const { versions } = await rackwire.ok(
    "GET",
    catalog.find(({ type }) => type === "network").endpoints[0].url,
  );
  const root = versions[0].links[0].href;
  expect(root).toBe(`${rackwire.url}/networking/v2.0/`);
  expect((await rackwire.ok("GET", `${root}extensions/provider.json`)).extension.alias).toBe("provider");
  const { network } = await rackwire.ok("POST", `${root}networks.json`, { network: { name: "n" } }, options);
  expect(network.name).toBe("n");
});

test("only the origins that the operator names may call from a browser", async () => {
  const Origin = "https://dashboard.example.com";
  const allowed = async (method, origin) => {
    const answer = await rackwire.request(method, "/v2.0/networks", undefined, {
      auth: {},
      headers: { Origin: origin },
    });
    return [answer.status, answer.headers.get("Access-Control-Allow-Origin")];
  };
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { cors_allowed_origins: [Origin] });
  expect(await allowed("OPTIONS", Origin)).toEqual([200, Origin]);
  expect(await allowed("GET", Origin)).toEqual([401, Origin]);
  expect(await allowed("OPTIONS", "https://other.example.com")).toEqual([405, null]);
});

test("--dns-domain sets the setting", async () => {
  expect((await rackwire.ok("GET", "/rackwire/v1/settings")).dns_domain).toBe("example.org.");
});
