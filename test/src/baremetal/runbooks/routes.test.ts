import { expect, test } from "vitest";
import { createProject, createUser } from "../../../support/identity.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const steps = [{ interface: "bios", step: "factory_reset", order: 1 }];
const create = (fields, options = {}) =>
  rackwire.request("POST", "/v1/runbooks", { steps, ...fields }, options);
const manager = async () =>
  createUser(rackwire, { project: await createProject(rackwire), roles: ["manager"] });
const replace = (url, name, value, options = {}) =>
  rackwire.request("PATCH", url, [{ op: "replace", path: `/${name}`, value }], options);

test("a project's runbook is its own until the system makes it public", async () => {
  const [owner, other] = [await manager(), await manager()];
  const url = "/v1/runbooks/wipe";
  const seenByOther = async () => [
    (await rackwire.request("GET", url, undefined, other)).status,
    (await rackwire.ok("GET", "/v1/runbooks", undefined, other)).runbooks.length,
  ];
  expect((await create({ name: "wipe", public: true }, owner)).status).toBe(400);
  expect((await create({ name: "wipe", owner: other.scope.project.id }, owner)).status).toBe(400);
  expect((await create({ name: "wipe" }, owner)).body.owner).toBe(owner.scope.project.id);
  expect(await seenByOther()).toEqual([403, 0]);
  expect((await replace(url, "description", "mine", owner)).status).toBe(200);
  expect((await replace(url, "public", true, owner)).status).toBe(403);

  expect((await replace(`${url}/public`, "public", true)).body).toMatchObject({ public: true, owner: null });
  expect(await seenByOther()).toEqual([200, 1]);
  expect((await rackwire.request("DELETE", url, undefined, owner)).status).toBe(403);
  expect((await replace(`${url}/owner`, "owner", "somebody")).status).toBe(400);
  expect((await replace(`${url}/owner`, "name", "other")).status).toBe(400);
});

test("before runbooks had traits, a name had to be one", async () => {
  expect((await create({ name: "plain" }, { version: "1.111" })).status).toBe(400);
  expect((await create({ name: "CUSTOM_PLAIN" }, { version: "1.111" })).body).not.toHaveProperty("traits");
});

test("traits are replaced, added and removed, and no concurrent addition is lost", async () => {
  await create({ name: "tagged" });
  const url = "/v1/runbooks/tagged/traits";
  await rackwire.ok("PUT", url, { traits: ["CUSTOM_A", "CUSTOM_A", "CUSTOM_B"] });
  await Promise.all(["C", "D", "E"].map((name) => rackwire.ok("PUT", `${url}/CUSTOM_${name}`)));
  await rackwire.ok("DELETE", `${url}/CUSTOM_B`);
  expect((await rackwire.ok("GET", url)).traits).toEqual(["CUSTOM_A", "CUSTOM_C", "CUSTOM_D", "CUSTOM_E"]);
  expect((await rackwire.request("PUT", `${url}/lower`)).status).toBe(400);
  await rackwire.ok("DELETE", url);
  expect((await rackwire.ok("GET", url)).traits).toEqual([]);
});
