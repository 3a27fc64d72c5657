import { expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const URL = "/v1/inspection_rules";
const create = (fields = {}) =>
  rackwire.request("POST", URL, { actions: [{ op: "log", args: { msg: "seen" } }], ...fields });

test.each([
  [{ actions: [] }],
  [{ actions: [{ op: "explode", args: [] }] }],
  [{ actions: [{ op: "set-attribute", args: ["/name"] }] }],
  [{ actions: [{ op: "log", args: { msg: "x", volume: 11 } }] }],
  [{ conditions: [{ op: "!!eq", args: [[1, 1]] }] }],
  [{ conditions: [{ op: "!in-net", args: { address: "x" } }] }],
  [{ conditions: [{ op: "matches", args: ["x", "(?!y)"] }] }],
  [{ actions: [{ op: "api-call", args: { url: "http://127.0.0.1/", proxies: { http: "x" } } }] }],
  [{ priority: 10_000 }],
  [{ phase: "early" }],
])("%j is refused", async (fields) => {
  expect((await create(fields)).status).toBe(400);
});

test("a condition shows `multiple` only with a loop", async () => {
  const condition = { op: "!is-empty", args: { value: "{item}" } };
  const { body: rule } = await create({
    conditions: [
      { ...condition, multiple: "all" },
      { ...condition, loop: [1] },
    ],
  });
  expect(rule.conditions).toEqual([condition, { ...condition, loop: [1], multiple: "any" }]);
});

test("a sensitive rule can be patched, but is never shown and stays sensitive", async () => {
  const actions = [{ op: "set-attribute", args: ["/driver_info/ipmi_password", "bmc-secret"] }];
  const { body: rule } = await create({ sensitive: true, actions });
  const patch = (operation) => rackwire.request("PATCH", `${URL}/${rule.uuid}`, [operation]);
  expect(
    (await patch({ op: "replace", path: "/actions/0/args/1", value: "bmc-secret-2" })).body,
  ).toMatchObject({ actions: null, conditions: null });
  expect((await patch({ op: "replace", path: "/sensitive", value: false })).status).toBe(400);
  expect((await patch({ op: "remove", path: "/sensitive" })).status).toBe(400);
  const seen = [rule, await rackwire.ok("GET", `${URL}?fields=actions`), await rackwire.changes(rule.uuid)];
  expect(JSON.stringify(seen)).not.toContain("bmc-secret");
});

test("deleting the collection deletes every rule, and logs each", async () => {
  const made = [(await create()).body, (await create()).body];
  for (const _twice of [1, 2]) expect((await rackwire.request("DELETE", URL)).status).toBe(204);
  expect((await rackwire.ok("GET", URL)).inspection_rules).toEqual([]);
  for (const rule of made)
    expect((await rackwire.changes(rule.uuid)).at(-1).type).toBe("baremetal.inspectionrule.delete.end");
});
