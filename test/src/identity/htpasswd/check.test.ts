import { hashSync } from "bcryptjs";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIFETIME_MS } from "../../../../src/db/cached.ts";
import { htpasswdCaller } from "../../../../src/identity/htpasswd/check.ts";

test("requests share one read of the users, whoever they name, until it is stale", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const rows = [{ name: "ironic", hash: hashSync("right", 4), role: "reader" }];
  const db = { get: vi.fn(async ({ decode }) => decode(rows)) };
  const idOf = async (name) => (await htpasswdCaller({ db }, { name, password: "right" }))?.userId;

  expect([await idOf("ironic"), await idOf("embedded")]).toEqual(["htpasswd:ironic", undefined]);
  expect(db.get).toHaveBeenCalledTimes(1);
  rows.pop();
  vi.advanceTimersByTime(LIFETIME_MS);
  expect(await idOf("ironic")).toBeUndefined();
});
