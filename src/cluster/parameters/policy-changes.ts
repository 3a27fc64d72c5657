/** Checks a change to the instance policy of the cluster or of a group. */
import * as v from "valibot";
import { isJsonObject, type JsonObject, sameJson } from "../../json.ts";
import type { Cluster } from "../config/store.ts";
import { wrongInput } from "../conventions/errors.ts";
import type { Group } from "../groups/store.ts";
import { instances } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { nodes } from "../nodes/store.ts";
import { anyDiskTemplate } from "./kinds.ts";
import { type InstancePolicy, type InstanceSpec, POLICY_DEFAULTS } from "./parameter-schema.ts";
import { policyViolations } from "./policy.ts";
import { isEmpty, parseFloating, shown, typed, typesOf } from "./typing.ts";

const SPEC_TYPES = typesOf(POLICY_DEFAULTS.std);
// `Object.keys` forgets their type.
const BOUNDS = Object.keys(POLICY_DEFAULTS.std) as (keyof InstanceSpec)[];

const invalid = (problem: string) => wrongInput(`Invalid instance policy: ${problem}`);

function wholeSpec(name: string, given: unknown, base: Partial<InstanceSpec> = {}): InstanceSpec {
  const spec = { ...base, ...typed(SPEC_TYPES, given) };
  const missing = BOUNDS.filter((bound) => spec[bound] === undefined);
  if (missing.length > 0)
    throw invalid(`Missing instance specs parameters for ${name}: ${missing.join(", ")}`);
  return { ...POLICY_DEFAULTS.std, ...spec };
}

function range(given: unknown): InstancePolicy["minmax"][number] {
  if (!isJsonObject(given)) throw invalid("Each range is a dictionary of min and max");
  const missing = ["min", "max"].filter((end) => given[end] === undefined);
  if (missing.length > 0) throw invalid(`Missing instance specification: ${missing.join(", ")}`);
  if (Object.keys(given).length > 2) throw invalid("A range has only min and max");
  const [min, max] = [wholeSpec("min", given.min), wholeSpec("max", given.max)];
  const crossed = BOUNDS.find((bound) => min[bound] > max[bound]);
  if (crossed)
    throw invalid(`Invalid specification of min/max values for ${crossed}: ${min[crossed]}/${max[crossed]}`);
  return { min, max };
}

function checkedEntry(key: string, value: unknown, std: InstanceSpec): unknown {
  if (key === "std") return wholeSpec(key, value, std);
  if (key.endsWith("-ratio")) {
    const ratio = parseFloating(value);
    if (Number.isFinite(ratio) && ratio > 0) return ratio;
    throw wrongInput(`Invalid value for attribute '${key}': '${shown(value)}', error: not a positive number`);
  }
  if (!Array.isArray(value)) throw invalid(`'${key}' must be a list`);
  if (key === "minmax") return value.map(range);
  const wrong = value.filter((template) => !v.is(anyDiskTemplate, template));
  if (wrong.length > 0) throw invalid(`Invalid disk template(s) ${wrong.map(shown).join(", ")}`);
  return [...new Set(value)];
}

const unsets = (value: unknown) => isEmpty(value) || value === "default" || sameJson(value, ["default"]);

/** The overrides after a change. An empty value, or "default", takes one away. */
export function policyOverrides(
  cluster: Cluster,
  current: Partial<InstancePolicy>,
  given: JsonObject,
): Partial<InstancePolicy> {
  const entries = new Map<string, unknown>(Object.entries(current));
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(POLICY_DEFAULTS, key)) throw wrongInput(`Invalid key in new ipolicy: ${key}`);
    if (unsets(value)) entries.delete(key);
    else entries.set(key, checkedEntry(key, value, cluster.params.ipolicy.std));
  }
  return Object.fromEntries(entries);
}

export function clusterPolicy(cluster: Cluster, given: JsonObject): InstancePolicy {
  const current = cluster.params.ipolicy;
  const policy = { ...current, ...policyOverrides(cluster, current, given) };
  const unset = Object.keys(given).find((key) => unsets(given[key]));
  if (unset) throw wrongInput(`Can't unset ipolicy attribute '${unset}' on the cluster'`);
  const { minmax, std } = policy;
  if (
    !minmax.some(({ min, max }) =>
      BOUNDS.every((bound) => min[bound] <= std[bound] && std[bound] <= max[bound]),
    )
  )
    throw invalid("Invalid std specifications");
  return policy;
}

export function requireTemplatesEnabled({ params }: Cluster, overrides: Partial<InstancePolicy>): void {
  const enabled: string[] = params.enabled_disk_templates;
  const allowed = overrides["disk-templates"] ?? params.ipolicy["disk-templates"];
  const disabled = allowed.filter((template) => !enabled.includes(template));
  if (disabled.length > 0)
    throw wrongInput(
      `The following disk templates are allowed by the ipolicy, but not enabled on the cluster: ${disabled.join(", ")}`,
    );
}

/** `changes` has each group that the new policy reaches, before and after. */
export async function warnOfViolations(context: PlanContext, cluster: Cluster, changes: [Group, Group][]) {
  const [allNodes, all] = await context.db.read(nodes.all(), instances.all());
  const groupOf = new Map(allNodes.map((node) => [node.uuid, node.group_uuid]));
  const violating = changes.flatMap(([before, after]) =>
    all
      .filter((instance) => groupOf.get(instance.primary_node) === before.uuid)
      .filter((instance) => policyViolations(cluster, after, instance).length > 0)
      .filter((instance) => policyViolations(context.cluster, before, instance).length === 0),
  );
  if (violating.length === 0) return;
  const names = violating.map(({ name }) => name).join(", ");
  context.log(` - WARNING: After the ipolicy change the following instances violate them: ${names}`);
}
