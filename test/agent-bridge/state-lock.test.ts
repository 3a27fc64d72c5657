import { mkdirSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { lockStateDirectory } from "../../agent-bridge/state-lock.ts";
import { scratchDirectory } from "./core-fixtures.ts";

const names = process.platform === "linux" ? ["short", "long".repeat(40)] : ["short"];

test.each(names)("admits one holder at a time to the directory %s", async (name) => {
  const directory = `${scratchDirectory()}/${name}`;
  mkdirSync(directory);
  const release = await lockStateDirectory(directory);
  await expect(lockStateDirectory(directory)).rejects.toThrow(/another bridge is using/);
  await release();
  await (await lockStateDirectory(directory))();
  expect(readdirSync(directory)).toEqual([]);
});
