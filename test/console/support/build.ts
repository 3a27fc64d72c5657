/** The server tests' build, with the console added. */
import { join } from "node:path";
import { buildConsole } from "../../../scripts/console-bundle.js";
import buildServer from "../../support/build.ts";

export default async function setup(project) {
  const remove = buildServer(project);
  await buildConsole(join(project.getProvidedContext().buildDirectory, "console"));
  return remove;
}
