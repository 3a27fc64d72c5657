import { beforeAll, expect, test } from "vitest";
import { networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let user;
beforeAll(async () => {
  user = await networkUser(rackwire);
});

test.each([
  [undefined, "Resource body required"],
  [{ port: {} }, "Unable to find 'network' in request body"],
  [{ networks: [] }, "Resources required"],
  [{ network: { colour: 1 } }, "Unrecognized attribute(s) 'colour'"],
  [{ network: { status: "DOWN" } }, "Attribute 'status' not allowed in POST"],
  [{ network: { name: 5 } }, "Invalid input for name. Reason: '5' is not a valid string."],
  [{ network: { shared: "x" } }, "Invalid input for operation: 'x' cannot be converted to boolean."],
  [{ network: { project_id: "a", tenant_id: "b" } }, "'project_id' and 'tenant_id' do not match"],
  [{ network: { tenant_id: "b" } }, expect.stringContaining("other than the authenticated project")],
])("the body %j is refused", async (body, message) => {
  expect(await user.request("POST", "networks", body)).toMatchObject({
    status: 400,
    body: { NeutronError: { message } },
  });
});

test("a bulk with one bad item makes nothing", async () => {
  const networks = [{ name: "half" }, { name: "half", mtu: 9000 }];
  expect(await user.refusal("POST", "networks", { networks })).toEqual([400, "InvalidInput"]);
  expect(await user.get("networks?name=half")).toEqual([]);
});

test("of rivals who name one revision, one wins", async () => {
  const { id } = await user.create("networks");
  const put = (name) =>
    user.refusal("PUT", `networks/${id}`, { network: { name } }, { "If-Match": "revision_number=1" });
  expect((await Promise.all(["a", "b", "c"].map(put))).map(([status]) => status).sort()).toEqual([
    200, 412, 412,
  ]);
});

test("tags are added, tested, replaced and removed, and concurrent ones all stay", async () => {
  const path = `networks/${(await user.create("networks", { tags: ["z"] })).id}`;
  const added = await Promise.all(["a", "b c", "d"].map((tag) => user.request("PUT", `${path}/tags/${tag}`)));
  expect(added.map(({ status }) => status)).toEqual([201, 201, 201]);
  expect(await user.get(path)).toMatchObject({ tags: ["a", "b c", "d", "z"], revision_number: 4 });
  await user.ok("DELETE", `${path}/tags/a`);
  expect(await user.refusal("GET", `${path}/tags/a`)).toEqual([404, "TagNotFound"]);
  const fifty = Array.from({ length: 50 }, (_, at) => `t${at}`);
  expect(await user.ok("PUT", `${path}/tags`, { tags: fifty })).toHaveLength(50);
  expect(await user.refusal("PUT", `${path}/tags/more`)).toEqual([400, "BadRequest"]);
  await user.ok("DELETE", `${path}/tags`);
  expect(await user.get(`${path}/tags`)).toEqual([]);
});

test("a field check in an override decides lists and single rows alike", async () => {
  const [kept, hidden] = await user.ok("POST", "networks", {
    networks: [{ name: "lab-1" }, { name: "x-lab-" }],
  });
  await rackwire.ok("PUT", "/rackwire/v1/policy", { rules: { get_network: "field:networks:name=~^lab-" } });
  expect(await user.get("networks?fields=id")).toEqual([{ id: kept.id }]);
  expect(await user.refusal("GET", `networks/${hidden.id}`)).toEqual([404, "HTTPNotFound"]);
  expect((await user.get(`networks/${kept.id}`)).name).toBe("lab-1");
});
