import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";

const run = promisify(execFile);

function scratch() {
  // drizzle-kit takes only relative paths.
  const folder = relative(".", mkdtempSync("node_modules/.cache/rackwire-check-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test("wrangler accepts the Worker and its bindings", async () => {
  const folder = scratch();
  // Without its banner, wrangler does not look for updates.
  const env = {
    ...process.env,
    WRANGLER_HIDE_BANNER: "true",
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_LOG_PATH: folder,
  };
  const { stdout } = await run("npx", ["wrangler", "deploy", "--dry-run", "--outdir", folder], { env });
  for (const binding of ["NODES", "BRIDGES", "DB", "BLOBS"]) expect(stdout).toContain(`env.${binding}`);
  expect(stdout).toContain("--dry-run: exiting now.");
});

test("the migrations are up to date with the definitions", async () => {
  const folder = join(scratch(), "migrations");
  cpSync("migrations", folder, { recursive: true });
  const args = [
    "drizzle-kit",
    "generate",
    "--dialect",
    "sqlite",
    "--schema",
    "src/schema.ts",
    "--out",
    folder,
  ];
  expect((await run("npx", args)).stdout).toContain("No schema changes");
  expect(readdirSync(folder)).toEqual(readdirSync("migrations"));
});
