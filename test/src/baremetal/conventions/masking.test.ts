import { describe, expect, test } from "vitest";
import { maskedField } from "../../../../src/baremetal/conventions/masking.ts";

const env = { RACKWIRE_SECRET_KEYS: Buffer.alloc(32, 7).toString("base64") };
const { conceal, reveal } = maskedField("steps", "secrets");
const step = (name, password) => ({ step: name, args: { password } });
const store = async (row, steps) => ({ ...row, ...(await conceal(env, row, steps)) });
const stored = (steps) => store({ uuid: "row", steps: [], secrets: null }, steps);

describe("a masked field", () => {
  test("holds no secret outside its sealed column", async () => {
    const row = await stored([step("a", "hunter2")]);
    expect(JSON.stringify(row)).not.toContain("hunter2");
    expect(await reveal(env, row)).toEqual([step("a", "hunter2")]);
  });

  test("seals nothing when there is nothing to hide", async () => {
    expect((await stored([{ step: "a" }])).secrets).toBeNull();
  });

  test("keeps each item's own secret when a masked list is written back shorter", async () => {
    const row = await stored([step("a", "first"), step("b", "second")]);
    expect(await reveal(env, await store(row, row.steps.slice(1)))).toEqual([step("b", "second")]);
  });

  test("cannot be opened in another row", async () => {
    await expect(reveal(env, { ...(await stored([step("a", "hunter2")])), uuid: "other" })).rejects.toThrow();
  });
});
