/** Builds the product once for each test run, into a folder of that run's own. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { resolve } from "node:path";

export default function setup(project) {
  // Inside the checkout, so that the commands find their packages.
  const directory = resolve(`node_modules/.cache/rackwire-test-${process.pid}`);
  execFileSync(process.execPath, ["scripts/build.js", directory, "--no-console"], { stdio: "inherit" });
  project.provide("buildDirectory", directory);
  return () => rmSync(directory, { recursive: true, force: true });
}
