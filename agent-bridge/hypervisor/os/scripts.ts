/** An OS's scripts, each with the environment that Ganeti gives it. */
import { join } from "node:path";
import {
  choiceProblem,
  type Installation,
  type OsChoice,
  type OsDefinition,
  splitOsName,
  takesParameters,
} from "../../../src/bridges/protocol/os.ts";
import { devicePath } from "../disks/devices.ts";
import type { HostBasics } from "../host.ts";
import { API_VERSIONS, findOs } from "./definitions.ts";
import { type Ending, type Program, runProgram } from "./program.ts";

const SCRIPT_PATH = "/sbin:/bin:/usr/sbin:/usr/bin";
/** The job that asked gives up soon after. */
const VERIFY_WITHIN_MS = 25_000;

function scriptOf(definition: OsDefinition, cwd: string, name: string, choice: OsChoice): Program {
  const { os, parameters, hidden } = choice;
  const version = Math.max(...definition.apiVersions.filter((each) => API_VERSIONS.includes(each)));
  const [firstVariant] = version >= 15 ? definition.variants : [];
  const own = Object.entries(parameters).map(([key, value]) => [
    `OSP_${key.toUpperCase().replaceAll("-", "_")}`,
    value,
  ]);
  return {
    command: [join(cwd, name)],
    cwd,
    env: {
      OS_API_VERSION: String(version),
      OS_NAME: definition.name,
      OS_VARIANT: firstVariant ? splitOsName(os).variant || firstVariant : "",
      DEBUG_LEVEL: "0",
      PATH: SCRIPT_PATH,
      ...Object.fromEntries(own),
    },
    secrets: hidden.flatMap((key) => parameters[key] ?? []),
  };
}

/** Undefined if the instance has no OS, or a built-in one. */
export async function instanceScript(
  host: HostBasics,
  installation: Installation,
  name: string,
  variables: NodeJS.ProcessEnv,
): Promise<Program | undefined> {
  const definition = installation.os ? await findOs(host, installation.os) : undefined;
  if (!definition?.path) return undefined;
  const script = scriptOf(definition, definition.path, name, installation);
  const paths = await Promise.all(
    installation.disks.map(async (disk, index) => [`DISK_${index}_PATH`, await devicePath(host, disk)]),
  );
  const env = {
    ...script.env,
    ...installation.environment,
    ...Object.fromEntries(paths),
    ...variables,
    DEBUG_LEVEL: String(installation.debugLevel),
  };
  return { ...script, env };
}

export const scriptProblem = (name: string, { failure, output }: Ending): string | undefined =>
  failure && `OS ${name} script failed (${failure}), last lines in the log file:\n${output}`;

/** What the OS has against the choice. */
export async function verifyChoice(
  host: HostBasics,
  choice: OsChoice,
  forceVariant: boolean,
  signal: AbortSignal,
): Promise<string | undefined> {
  const definition = await findOs(host, choice.os);
  const problem = choiceProblem(definition, choice, forceVariant);
  if (problem || !definition.path || !takesParameters(definition)) return problem;
  const script = scriptOf(definition, definition.path, "verify", choice);
  const inTime = AbortSignal.timeout(VERIFY_WITHIN_MS);
  const { failure, output } = await runProgram(
    host,
    { ...script, command: [...script.command, "parameters"] },
    { signal: AbortSignal.any([signal, inTime]) },
  ).catch((error) => {
    if (!inTime.aborted) throw error;
    return { failure: `timed out after ${VERIFY_WITHIN_MS / 1000} s`, output: "" };
  });
  return failure && `OS validation script failed (${failure}), output: ${output}`;
}
