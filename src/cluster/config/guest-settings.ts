/** Checks a change to the defaults that instances inherit. */
import type { JsonObject } from "../../json.ts";
import { OpError, wrongInput } from "../conventions/errors.ts";
import type { Instance } from "../instances/store.ts";
import {
  backendOverrides,
  checkNicParameters,
  hypervisorOverrides,
  nicOverrides,
} from "../parameters/checking.ts";
import { supportedHypervisor } from "../parameters/kinds.ts";
import type { HypervisorParameters, NicParameters } from "../parameters/parameter-schema.ts";
import { asParameterDictionary, isEmpty, shown } from "../parameters/typing.ts";
import type { ClusterChanges } from "./modify-params.ts";
import type { Cluster } from "./store.ts";

/** Null takes away all of a hypervisor's overrides. */
function hypervisorsAfter(current: HypervisorParameters, given: JsonObject): HypervisorParameters {
  const result = { ...current };
  for (const [name, changes] of Object.entries(given)) {
    const hypervisor = supportedHypervisor(name);
    if (changes === null) delete result[hypervisor];
    else
      result[hypervisor] = hypervisorOverrides(
        hypervisor,
        current[hypervisor] ?? {},
        asParameterDictionary(changes),
        "cluster",
      );
  }
  return result;
}

/** What is kept for each OS. One that is left with nothing goes. */
function byOs<Value extends object>(
  current: Record<string, Value>,
  given: Record<string, JsonObject>,
  change: (old: Value | undefined, changes: JsonObject) => Value,
): Record<string, Value> {
  const entries = new Map(Object.entries(current));
  for (const [os, changes] of Object.entries(given)) entries.set(os, change(entries.get(os), changes));
  return Object.fromEntries([...entries].filter(([, value]) => !isEmpty(value)));
}

export const osParametersAfter = (
  current: Record<string, Record<string, string>>,
  given: Record<string, JsonObject> = {},
) =>
  byOs(current, given, (old, changes) => {
    // A script gets each in a variable of its environment.
    const unfit = Object.keys(changes).find((name) => !/^[\w-]+$/.test(name));
    if (unfit !== undefined) throw wrongInput(`Invalid name of an OS parameter: '${unfit}'`);
    const kept = Object.entries({ ...old, ...changes }).filter(
      ([, value]) => value !== null && value !== "default",
    );
    return Object.fromEntries(kept.map(([name, value]) => [name, shown(value)]));
  });

function checkNics(defaults: NicParameters, instances: Instance[]): void {
  const problems = instances.flatMap(({ name, nics }) =>
    nics.flatMap(({ nicparams, ip, port }, index) => {
      const filled = { ...defaults, ...nicparams };
      const place = `Instance ${name}, nic/${index}`;
      try {
        checkNicParameters(filled);
      } catch (error) {
        if (!(error instanceof OpError)) throw error;
        return `${place}: ${error.message}`;
      }
      return filled.mode === "routed" && !ip && !port ? `${place}: routed NIC with no ip address` : [];
    }),
  );
  if (problems.length > 0) throw wrongInput(`Cannot apply the change, errors:\n${problems.join("\n")}`);
}

export function guestSettings(cluster: Cluster, given: ClusterChanges, instances: Instance[]) {
  const current = cluster.params;
  const beparams = { ...current.beparams, ...backendOverrides(cluster, {}, given.beparams ?? {}) };
  const nicparams = { ...current.nicparams, ...nicOverrides(cluster, {}, given.nicparams ?? {}) };
  if (given.nicparams) checkNics(nicparams, instances);
  if (given.enabled_hypervisors?.length === 0)
    throw wrongInput("Enabled hypervisors list must contain at least one member");
  return {
    beparams,
    nicparams,
    enabled_hypervisors: [...new Set(given.enabled_hypervisors ?? current.enabled_hypervisors)].map(
      supportedHypervisor,
    ),
    hvparams: hypervisorsAfter(current.hvparams, given.hvparams ?? {}),
    os_hvp: byOs(current.os_hvp, given.os_hvp ?? {}, (old, changes) => hypervisorsAfter(old ?? {}, changes)),
    osparams: osParametersAfter(current.osparams, given.osparams),
    enabled_user_shutdown: given.enabled_user_shutdown ?? current.enabled_user_shutdown,
  };
}
