import { expect, test } from "vitest";
import { ADMIN, ADMIN_PROJECT, SYSTEM, signIn } from "../../support/identity.ts";
import { basic } from "../../support/rackwire.ts";
import { statusOfNodes, useIsolates } from "./deployment.ts";

const { unset, first, twin, changed, reset, resetAgain, rows } = useIsolates({
  unset: { RACKWIRE_ADMIN_PASSWORD: "" },
  first: {},
  twin: {},
  changed: { RACKWIRE_ADMIN_PASSWORD: "later" },
  reset: { RACKWIRE_ADMIN_PASSWORD: "recovered", RACKWIRE_ADMIN_RESET: "1" },
  resetAgain: { RACKWIRE_ADMIN_PASSWORD: "recovered", RACKWIRE_ADMIN_RESET: "1" },
});

// One database goes through these in order.
test("without RACKWIRE_ADMIN_PASSWORD nobody signs in, and the error says why", async () => {
  await expect(signIn(unset, { ...ADMIN, password: "" })).rejects.toThrow("RACKWIRE_ADMIN_PASSWORD");
  expect(await unset.request("GET", "/v1/nodes", undefined, { auth: basic("admin", "") })).toMatchObject({
    status: 401,
    error: expect.stringContaining("RACKWIRE_ADMIN_PASSWORD"),
  });
});

test("isolates that start together make one admin", async () => {
  await Promise.all([signIn(first, ADMIN, SYSTEM), signIn(twin, ADMIN, ADMIN_PROJECT)]);
  expect(await rows("select name from users")).toEqual([{ name: "admin" }]);
  expect(await rows("select count(*) as total from change_log where type = 'identity.bootstrap'")).toEqual([
    { total: 1 },
  ]);
});

test("a later value of the variable changes nothing", async () => {
  await expect(signIn(changed, { ...ADMIN, password: "later" })).rejects.toThrow("Incorrect");
  expect(await statusOfNodes(changed, await signIn(changed, ADMIN, SYSTEM))).toBe(200);
});

test("a reset restores a locked-out admin and revokes the old tokens, once", async () => {
  const auth = await signIn(first, ADMIN, SYSTEM);
  await rows("delete from role_assignments");
  await rows("update users set enabled = 0");
  await rows("update domains set enabled = 0");
  const recovered = { auth: await signIn(reset, { ...ADMIN, password: "recovered" }, ADMIN_PROJECT) };
  expect(await statusOfNodes(reset, auth)).toBe(401);

  const [{ id }] = (await reset.ok("GET", "/v3/users", undefined, recovered)).users;
  await reset.ok("PATCH", `/v3/users/${id}`, { user: { password: "chosen" } }, recovered);
  await expect(signIn(resetAgain, { ...ADMIN, password: "recovered" })).rejects.toThrow("Incorrect");
  expect(await statusOfNodes(resetAgain, basic("admin", "chosen"))).toBe(200);
});
