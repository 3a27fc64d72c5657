import { expect, test } from "vitest";
import { createProject, createUser } from "../../../support/identity.ts";
import { useIsolates } from "../deployment.ts";

const { rackwire, elsewhere } = useIsolates({ rackwire: {}, elsewhere: {} });
const status = async (...request) => (await rackwire.request(...request)).status;
const endpointsOf = async (client, type, options) =>
  (await client.ok("GET", "/v3/auth/catalog", undefined, options)).catalog.find(
    (service) => service.type === type,
  )?.endpoints;

test("Rackwire's own APIs are listed at the origin that was asked", async () => {
  for (const client of [rackwire, elsewhere]) {
    for (const [type, path] of [
      ["identity", "/identity/v3"],
      ["baremetal", "/baremetal"],
    ]) {
      expect(await endpointsOf(client, type)).toMatchObject(
        ["public", "internal", "admin"].map((each) => ({
          interface: each,
          region_id: "RegionOne",
          url: client.url + path,
        })),
      );
    }
  }
});

test("its own entries can be disabled, but not deleted", async () => {
  const [{ id }] = (await rackwire.ok("GET", "/v3/services?type=baremetal")).services;
  const [endpoint] = (await rackwire.ok("GET", `/v3/endpoints?service_id=${id}&interface=admin`)).endpoints;
  for (const path of [`/v3/services/${id}`, endpoint.links.self, "/v3/regions/RegionOne"])
    expect(await status("DELETE", path)).toBe(403);
  await rackwire.ok("PATCH", endpoint.links.self, { endpoint: { enabled: false } });
  expect(await endpointsOf(rackwire, "baremetal")).toHaveLength(2);
});

test("an operator's service joins the catalogue with the project filled in, and leaves with its endpoints", async () => {
  const { service } = await rackwire.ok("POST", "/v3/services", { service: { type: "object-store" } });
  const endpoint = {
    service_id: service.id,
    interface: "public",
    region: "Two",
    url: "https://example.com/$(project_id)s",
  };
  expect(await status("POST", "/v3/endpoints", { endpoint })).toBe(400);
  await rackwire.ok("POST", "/v3/regions", { region: { id: "Two" } });
  expect(
    await status("POST", "/v3/endpoints", { endpoint: { ...endpoint, url: "https://example.com/%(port)s" } }),
  ).toBe(400);
  await rackwire.ok("POST", "/v3/endpoints", { endpoint });

  const project = await createProject(rackwire);
  const member = await createUser(rackwire, { project });
  expect(await endpointsOf(rackwire, "object-store", member)).toMatchObject([
    { region_id: "Two", url: `https://example.com/${project.id}` },
  ]);
  expect(await endpointsOf(rackwire, "object-store")).toEqual([]);
  await rackwire.ok("DELETE", service.links.self);
  expect([await endpointsOf(rackwire, "object-store"), await status("DELETE", "/v3/regions/Two")]).toEqual([
    undefined,
    204,
  ]);
});
