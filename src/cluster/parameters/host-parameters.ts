/** Checks changes to what the cluster, a group or a node says about hosts and their storage. */
import * as v from "valibot";
import { DISK_DEFAULTS } from "../../bridges/protocol/disk-parameters.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { notSupported, wrongInput } from "../conventions/errors.ts";
import { dictionary, maybe } from "../conventions/scalars.ts";
import { checkDiskParameters } from "../disks/parameters.ts";
import { anyDiskTemplate, anyHypervisor, supportedTemplate } from "./kinds.ts";
import {
  type DiskParameters,
  NODE_DEFAULTS,
  type NodeParameters,
  type Parameters,
} from "./parameter-schema.ts";
import { asParameterDictionary, overridden, type Types, typesOf } from "./typing.ts";

export const hostParams = {
  ndparams: maybe(dictionary),
  hv_state: maybe(dictionary),
  disk_state: maybe(dictionary),
};

export const diskParams = maybe(v.record(anyDiskTemplate, dictionary));

const NODE_TYPES = typesOf(NODE_DEFAULTS, { cpu_speed: "float" });
const HYPERVISOR_STATE = typesOf({ cpu_node: 0, cpu_total: 0, mem_hv: 0, mem_node: 0, mem_total: 0 });
const DISK_STATE = typesOf({ disk_overhead: 0, disk_reserved: 0, disk_total: 0 });

/** These have upstream run a program on a node, log in to it, or partition it. */
const FIXED = ["oob_program", "exclusive_storage", "ovs", "ovs_name", "ovs_link", "ssh_port"] as const;

export function nodeOverrides(
  current: Partial<NodeParameters>,
  given: JsonObject = {},
): Partial<NodeParameters> {
  const overrides = overridden(NODE_TYPES, current, given, ["default", null]);
  const filled = { ...NODE_DEFAULTS, ...overrides };
  const moved = FIXED.find((name) => filled[name] !== NODE_DEFAULTS[name]);
  if (moved) throw notSupported(`the node parameter '${moved}'`);
  if (filled.spindle_count < 0) throw wrongInput("The spindle count cannot be negative");
  if (filled.cpu_speed <= 0) throw wrongInput("The CPU speed must be positive");
  return overrides;
}

export function diskOverrides(current: DiskParameters, given: Record<string, JsonObject | undefined> = {}) {
  const result = { ...current };
  for (const [name, changes = {}] of Object.entries(given)) {
    const template = supportedTemplate(name);
    const defaults = DISK_DEFAULTS[template];
    const unknown = Object.keys(changes).filter((key) => !Object.hasOwn(defaults, key));
    if (unknown.length > 0) {
      const keys = unknown.map((key) => `${template}/${key}`).join(", ");
      throw wrongInput(`While verify diskparams options: Provided option keys not supported: ${keys}`);
    }
    // Removed overrides are gone, not undefined.
    result[template] = overridden<Parameters>(
      typesOf(defaults),
      current[template] ?? {},
      changes,
    ) as Parameters;
    checkDiskParameters(template, result[template]);
  }
  return result;
}

/** A dictionary of dictionaries, with some of the inner ones changed. */
function withChanged(current: unknown, given: unknown, change: (old: unknown, values: unknown) => unknown) {
  const entries = new Map(Object.entries(isJsonObject(current) ? current : {}));
  for (const [name, values] of Object.entries(asParameterDictionary(given)))
    entries.set(name, change(entries.get(name) ?? {}, values));
  return Object.fromEntries(entries);
}

const figures = (types: Types) => (old: unknown, values: unknown) => overridden(types, Object(old), values);

type States = Record<"hv_state" | "disk_state", JsonObject>;

/** The operator's own figures for hypervisors and volume groups. As upstream, nothing is decided by them. */
export function statesAfter(current: States, { hv_state = {}, disk_state = {} }: Partial<States>): States {
  const hypervisors = Object.keys(hv_state).filter((name) => !v.is(anyHypervisor, name));
  if (hypervisors.length > 0)
    throw wrongInput(`Invalid hypervisor(s) in hypervisor state: ${hypervisors.join(", ")}`);
  const storages = Object.keys(disk_state).filter((name) => name !== "plain");
  if (storages.length > 0) throw wrongInput(`Invalid storage type(s) in disk state: ${storages.join(", ")}`);
  return {
    hv_state: withChanged(current.hv_state, hv_state, figures(HYPERVISOR_STATE)),
    disk_state: withChanged(current.disk_state, disk_state, (old, pools) =>
      withChanged(old, pools, figures(DISK_STATE)),
    ),
  };
}
