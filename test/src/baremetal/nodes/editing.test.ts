import { describe, expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const patch = (node, ...operations) => rackwire.request("PATCH", `/v1/nodes/${node.uuid}`, operations);
const add = (path, value) => ({ op: "add", path, value });
const available = (fields) => rackwire.enrol(fields, { version: "1.10" });

describe("enrolling", () => {
  test("gives the driver's default interfaces, a conductor and a location", async () => {
    const { status, headers, body } = await rackwire.request("POST", "/baremetal/v1/nodes", {
      driver: "ipmi",
    });
    expect(status).toBe(201);
    expect(headers.get("Location")).toBe(`${rackwire.url}/baremetal/v1/nodes/${body.uuid}`);
    expect(body).toMatchObject({
      provision_state: "enroll",
      power_interface: "ipmitool",
      conductor: "local",
    });
    expect(await rackwire.ok("GET", `/baremetal/v1/nodes/${body.uuid}`)).toEqual(body);
  });

  test.each([
    [{ driver: undefined }, 400, "'driver' is a required property"],
    [{ driver: "ilo" }, 400, "No valid host was found"],
    [{ conductor_group: "elsewhere" }, 400, "No valid host was found"],
    [{ driver: "ipmi", power_interface: "redfish" }, 400, "not supported by hardware type ipmi"],
    [{ provision_state: "active" }, 400, "'provision_state' was unexpected"],
    [{ constructor: 1 }, 400, "'constructor' was unexpected"],
    [{ name: "has space" }, 400, "name"],
    [{ name: "detail" }, 400, "reserved"],
    [{ name: "0123456789abcdef0123456789abcdef" }, 400, "name"],
    [{ extra: "text" }, 400, "expected an object"],
    [{ maintenance: "perhaps" }, 400, "true or false"],
  ])("refuses %j", async (fields, status, message) => {
    const answer = await rackwire.request("POST", "/v1/nodes", { driver: "fake-hardware", ...fields });
    expect([answer.status, answer.error]).toEqual([status, expect.stringContaining(message)]);
  });

  test("hides and refuses fields of later versions", async () => {
    const { uuid } = await rackwire.enrol({ owner: "p" });
    expect(await rackwire.ok("GET", `/v1/nodes/${uuid}`, undefined, { version: "1.49" })).not.toHaveProperty(
      "owner",
    );
    const body = { driver: "fake-hardware", owner: "p" };
    expect((await rackwire.request("POST", "/v1/nodes", body, { version: "1.49" })).status).toBe(406);
  });

  test("gives one name to one of many concurrent requests", async () => {
    const body = { driver: "fake-hardware", name: "contested" };
    const answers = await Promise.all(
      Array.from({ length: 10 }, () => rackwire.request("POST", "/v1/nodes", body)),
    );
    expect(answers.map((answer) => answer.status).sort()).toEqual([201, ...Array(9).fill(409)]);
  });
});

describe("patching", () => {
  test("keeps users' numbers, keys and text exactly", async () => {
    const extra = `{"big":12345678901234567890,"float":1.0,"__proto__":{"a":1e400},"sql":"'); drop table nodes; --"}`;
    const { body } = await rackwire.request(
      "POST",
      "/v1/nodes",
      `{"driver":"fake-hardware","extra":${extra}}`,
    );
    expect((await patch(body, add("/extra/more", 1))).text).toContain(`${extra.slice(0, -1)},"more":1}`);
    expect((await rackwire.request("GET", "/v1/nodes/detail")).text).toContain(extra.slice(0, -1));
  });

  test("applies all of its operations or none", async () => {
    const node = await rackwire.enrol({ extra: { list: [1, 3] } });
    expect((await patch(node, add("/extra/list/1", 2), add("/extra/a~1b", 0))).body.extra).toEqual({
      list: [1, 2, 3],
      "a/b": 0,
    });
    expect(
      (await patch(node, add("/description", "new"), { op: "remove", path: "/extra/absent" })).status,
    ).toBe(400);
    expect((await rackwire.ok("GET", `/v1/nodes/${node.uuid}`)).description).toBeNull();
  });

  test("lets concurrent callers wait their turn, and loses none of their changes", async () => {
    const node = await rackwire.enrol();
    const answers = await Promise.all(
      Array.from({ length: 40 }, (_, at) => patch(node, add(`/extra/k${at}`, at))),
    );
    expect(new Set(answers.map((answer) => answer.status))).toEqual(new Set([200]));
    expect(Object.keys((await rackwire.ok("GET", `/v1/nodes/${node.uuid}`)).extra)).toHaveLength(40);
  });

  test("changes the driver only together with its interfaces", async () => {
    const node = await rackwire.enrol();
    expect((await patch(node, add("/driver", "ipmi"))).status).toBe(400);
    const reset = await rackwire.ok("PATCH", `/v1/nodes/${node.uuid}?reset_interfaces=true`, [
      add("/driver", "ipmi"),
    ]);
    expect(reset).toMatchObject({ driver: "ipmi", power_interface: "ipmitool", boot_interface: "ipxe" });
  });

  test("does not replace one instance with another", async () => {
    const node = await rackwire.enrol({ instance_uuid: crypto.randomUUID() });
    expect((await patch(node, add("/instance_uuid", crypto.randomUUID()))).status).toBe(409);
  });
});

describe("secrets", () => {
  test("are masked in answers, wherever they are", async () => {
    const node = await rackwire.enrol({
      driver: "ipmi",
      driver_info: { ipmi_username: "root", ipmi_password: "hunter2", nested: [{ api_token: "hunter2" }] },
      instance_info: { image_source: "https://me:hunter2@images.example/os" },
    });
    expect(node.driver_info).toEqual({
      ipmi_username: "root",
      ipmi_password: "******",
      nested: [{ api_token: "******" }],
    });
    expect(node.instance_info.image_source).toBe("https://me:******@images.example/os");
  });

  test("survive a client that writes back what it read", async () => {
    const node = await rackwire.enrol({
      driver: "ipmi",
      driver_info: { ipmi_address: "127.0.0.1", ipmi_hex_kg_key: "ab" },
    });
    await patch(node, add("/driver_info", { ...node.driver_info, ipmi_port: 6230 }));
    // The mask itself is not a valid key.
    expect((await rackwire.ok("GET", `/v1/nodes/${node.uuid}/validate`)).power).toEqual({ result: true });
  });
});

describe("deleting", () => {
  test("takes the node's ports with it, and logs each", async () => {
    const node = await rackwire.enrol();
    const port = await rackwire.ok("POST", "/v1/ports", {
      node_uuid: node.uuid,
      address: "52:54:00:00:00:01",
    });
    expect((await rackwire.request("DELETE", `/v1/nodes/${node.uuid}`)).status).toBe(204);
    expect((await rackwire.request("GET", `/v1/ports/${port.uuid}`)).status).toBe(404);
    const types = async ({ uuid }) => (await rackwire.changes(uuid)).map((entry) => entry.type);
    expect(await types(node)).toEqual(["baremetal.node.create.end", "baremetal.node.delete.end"]);
    expect(await types(port)).toEqual(["baremetal.port.create.end", "baremetal.port.delete.end"]);
  });

  test("an active node needs maintenance mode, and a protected one is refused even then", async () => {
    const node = await available();
    const remove = async () => (await rackwire.request("DELETE", `/v1/nodes/${node.uuid}`)).status;
    await rackwire.provision(node.uuid, "active");
    expect(await remove()).toBe(409);
    await patch(node, add("/protected", true));
    await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/maintenance`, { reason: "leaving" });
    expect(await remove()).toBe(403);
    await patch(node, add("/protected", false));
    expect(await remove()).toBe(204);
  });
});
