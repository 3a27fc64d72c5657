/** Checks changes to an instance's, a NIC's and a hypervisor's parameters, and gives the overrides that result. */
import type { Hypervisor } from "../../bridges/protocol/guests.ts";
import { HYPERVISOR_DEFAULTS, parameterFault } from "../../bridges/protocol/hypervisor-parameters.ts";
import type { JsonObject } from "../../json.ts";
import type { Cluster } from "../config/store.ts";
import { OpError, wrongInput } from "../conventions/errors.ts";
import {
  BACKEND_DEFAULTS,
  type BackendParameters,
  NIC_DEFAULTS,
  type NicParameters,
  type Parameters,
} from "./parameter-schema.ts";
import { overridden, typesOf } from "./typing.ts";

const BACKEND_TYPES = typesOf(BACKEND_DEFAULTS, { minmem: "size", maxmem: "size" });
const NIC_TYPES = typesOf(NIC_DEFAULTS);
const NIC_MODES = ["bridged", "routed", "openvswitch"];
export const CLUSTER_WIDE = ["migration_bandwidth", "migration_mode", "migration_port"];

const configurationError = (message: string) => new OpError("ConfigurationError", message);

export function refuseClusterWide(
  given: object,
  names: string[],
  kind: string,
  level: string,
  right: string,
) {
  const used = names.filter((name) => Object.hasOwn(given, name));
  if (used.length > 0)
    throw wrongInput(
      `The following ${kind} parameters are global and cannot be customized at ${level} level, please modify them at ${right} level: ${used.join(", ")}`,
    );
}

/** `memory`, the old name, sets both bounds. */
export function backendOverrides(
  cluster: Cluster,
  current: Partial<BackendParameters>,
  { memory, ...rest }: JsonObject,
): Partial<BackendParameters> {
  const given = memory === undefined ? rest : { ...rest, minmem: memory, maxmem: memory };
  const overrides = overridden(BACKEND_TYPES, current, given, ["default", "auto"]);
  const { maxmem, vcpus, spindle_use } = { ...cluster.params.beparams, ...overrides };
  if (maxmem < 1) throw wrongInput("Maximum memory must be positive");
  if (vcpus < 1) throw wrongInput("An instance needs at least one virtual CPU");
  if (spindle_use < 0) throw wrongInput("Spindle use cannot be negative");
  return overrides;
}

export function checkNicParameters({ mode, link, vlan }: NicParameters): void {
  if (!NIC_MODES.includes(mode)) throw configurationError(`Invalid NIC mode '${mode}'`);
  if (mode === "bridged" && !link) throw configurationError("Missing bridged NIC link");
  if (!/^(\w[\w.-]{0,63})?$/.test(link)) throw configurationError(`Invalid NIC link '${link}'`);
  // An access VLAN, then trunks.
  if (!/^(\.?\d{1,4})?(:\d{1,4})*$/.test(vlan))
    throw wrongInput(`Specified VLAN parameter is invalid : ${vlan}`);
}

export function nicOverrides(
  cluster: Cluster,
  current: Partial<NicParameters>,
  given: JsonObject,
): Partial<NicParameters> {
  const overrides = overridden(NIC_TYPES, current, given, ["default", "auto", null]);
  checkNicParameters({ ...cluster.params.nicparams, ...overrides });
  return overrides;
}

export function hypervisorOverrides(
  hypervisor: Hypervisor,
  current: Parameters,
  given: JsonObject,
  level: "cluster" | "instance",
): Parameters {
  const merged = overridden<Parameters>(typesOf(HYPERVISOR_DEFAULTS[hypervisor]), current, given);
  // Removed overrides are gone, not undefined.
  const overrides = merged as Parameters;
  if (level === "instance") refuseClusterWide(overrides, CLUSTER_WIDE, "hypervisor", "instance", "cluster");
  const fault = parameterFault(hypervisor, overrides);
  if (fault) throw new OpError("HypervisorError", fault);
  return overrides;
}
