import { describe, expect, test } from "vitest";
import { basic, useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();
const VERSION = "X-OpenStack-Ironic-API-Version";

describe("discovery", () => {
  test.each(["", "/baremetal"])("needs no credentials at %j, and links keep that form", async (prefix) => {
    const anonymous = { auth: {}, version: null };
    const root = await rackwire.ok("GET", `${prefix}/`, undefined, anonymous);
    expect(root.default_version).toMatchObject({ id: "v1", min_version: "1.1", version: "1.115" });
    const v1 = await rackwire.ok("GET", root.default_version.links[0].href, undefined, anonymous);
    expect(v1.nodes[0].href).toBe(`${rackwire.url}${prefix}/v1/nodes/`);
    expect(v1).not.toHaveProperty("conductors");
    expect(await rackwire.ok("GET", v1.nodes[0].href)).toHaveProperty("nodes");
  });
});

describe("microversions", () => {
  test.each([
    [{}, "1.1"],
    [{ [VERSION]: "1.62" }, "1.62"],
    [{ [VERSION]: "Latest" }, "1.115"],
    [{ [VERSION]: "1.3", "OpenStack-API-Version": "compute 2.1, baremetal 1.50" }, "1.50"],
  ])("%j selects %s", async (headers, version) => {
    const answer = await rackwire.request("GET", "/v1/nodes", undefined, { version: null, headers });
    expect([answer.status, answer.headers.get(VERSION)]).toEqual([200, version]);
  });

  test.each(["1.0", "1.116", "2.1", "1", "new"])(
    "%s gets 406, with the range to choose from",
    async (version) => {
      const { status, headers } = await rackwire.request("GET", "/v1/nodes", undefined, { version });
      expect(status).toBe(406);
      expect(headers.get("X-OpenStack-Ironic-API-Minimum-Version")).toBe("1.1");
      expect(headers.get("X-OpenStack-Ironic-API-Maximum-Version")).toBe("1.115");
    },
  );

  test("a route is not found below the version that brought it", async () => {
    const status = async (version) =>
      (await rackwire.request("GET", "/v1/conductors", undefined, { version })).status;
    expect([await status("1.48"), await status("1.49")]).toEqual([404, 200]);
  });
});

describe("errors", () => {
  test("have Ironic's body, the version headers and a request id", async () => {
    const { body, headers } = await rackwire.request("GET", "/v1/nodes/absent");
    expect(JSON.parse(body.error_message)).toEqual({
      faultcode: "Client",
      faultstring: "Node absent could not be found.",
      debuginfo: null,
    });
    expect(headers.get(VERSION)).toBe("1.115");
    expect(headers.get("x-openstack-request-id")).toMatch(/^req-[0-9a-f-]{36}$/);
  });

  test.each([
    ["none", {}],
    ["a wrong password", basic("admin", "guess")],
    ["a malformed header", { Authorization: "Basic ???" }],
  ])("credentials are needed, and %s will not do", async (_, auth) => {
    expect((await rackwire.request("GET", "/v1/nodes", undefined, { auth })).status).toBe(401);
  });

  test("a wrong method gets 405, with the right ones", async () => {
    const { status, headers } = await rackwire.request("PATCH", "/v1/nodes", []);
    expect([status, headers.get("Allow")]).toEqual([405, "GET, POST"]);
  });

  test.each([
    ["broken JSON", '{"driver_info": {"ipmi_password": "hunter2', 400],
    ["a list", "[]", 400],
    ["no body", "", 400],
    ["too deep a body", `{"driver": "fake-hardware", "extra": ${'{"a":'.repeat(30)}1${"}".repeat(31)}`, 400],
    ["too large a body", JSON.stringify({ driver: "x".repeat(1_100_000) }), 413],
  ])("%s is refused without being quoted", async (_, body, status) => {
    const answer = await rackwire.request("POST", "/v1/nodes", body);
    expect(answer.status).toBe(status);
    expect(answer.error).not.toContain("hunter2");
  });

  test("a body is JSON whatever its type, but a web page cannot make a browser send it as a form", async () => {
    const post = async (headers) =>
      (await rackwire.request("POST", "/v1/nodes", { driver: "fake-hardware" }, { headers })).status;
    expect(await post({ "Content-Type": "text/plain" })).toBe(201);
    expect(await post({ "Content-Type": "text/plain", Origin: "https://elsewhere.example" })).toBe(415);
  });
});

describe("bridges", () => {
  test("appear as conductors", async () => {
    expect(await rackwire.ok("GET", "/v1/conductors/local")).toMatchObject({
      hostname: "local",
      conductor_group: "",
      alive: true,
      drivers: ["fake-hardware", "idrac", "ipmi", "redfish"],
    });
  });

  test("give the drivers, with their interfaces and driver_info keys", async () => {
    const { drivers } = await rackwire.ok("GET", "/v1/drivers");
    expect(drivers.map(({ name, hosts }) => [name, hosts])).toEqual([
      ["fake-hardware", ["local"]],
      ["idrac", ["local"]],
      ["ipmi", ["local"]],
      ["redfish", ["local"]],
    ]);
    expect(await rackwire.ok("GET", "/v1/drivers/ipmi")).toMatchObject({
      default_power_interface: "ipmitool",
    });
    expect((await rackwire.ok("GET", "/v1/drivers/redfish/properties")).redfish_address).toMatch(
      /Required\.$/,
    );
  });
});
