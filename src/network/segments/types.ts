/** What each network type needs and carries. */
import type { Settings } from "../../settings/definition.ts";
import { invalidInput } from "../conventions/errors.ts";
import { HIGHEST_ID, NUMBERED_TYPES, type NumberedType, OVERHEAD } from "../settings-schema.ts";
import type { Placement } from "./store.ts";

export const isNumbered = (type: string): type is NumberedType =>
  NUMBERED_TYPES.some((each) => each === type);

export function checkPlacement(settings: Settings, placement: Placement): void {
  const { network_type: type, physical_network: physical, segmentation_id: id } = placement;
  if (type === "flat") {
    if (!physical) throw invalidInput("physical_network required for flat provider network");
    if (!settings.flat_networks.some((name) => name === "*" || name === physical)) {
      throw invalidInput(`physical_network '${physical}' unknown for flat provider network`);
    }
    if (id !== null) throw invalidInput("segmentation_id prohibited for flat provider network");
    return;
  }
  if (!isNumbered(type))
    throw invalidInput(type ? `network_type value '${type}' not supported` : "network_type required");
  if (type !== "vlan" && physical)
    throw invalidInput(`provider:physical_network specified for ${type} network`);
  if (physical && !Object.hasOwn(settings.network_vlan_ranges, physical)) {
    throw invalidInput(`physical_network '${physical}' unknown for VLAN provider network`);
  }
  if (id === null) return;
  if (type === "vlan" && !physical)
    throw invalidInput("segmentation_id requires physical_network for VLAN provider network");
  if (id < 1 || id > HIGHEST_ID[type])
    throw invalidInput(`segmentation_id out of range (1 through ${HIGHEST_ID[type]})`);
}

export const mtuTooBig = (most: number) => invalidInput(`Requested MTU is too big, maximum is ${most}`);

/** The largest packet that all of these segments carry. */
export function mostMtu(
  { global_physnet_mtu: most, physical_network_mtus }: Settings,
  placements: Placement[],
): number {
  const limits = new Map(Object.entries(physical_network_mtus));
  const carried = placements.map(
    (each) => limits.get(each.physical_network ?? "") ?? most - (OVERHEAD[each.network_type] ?? 0),
  );
  return Math.min(most, ...carried);
}

/** The ranges that the settings give to every project. */
export function configuredRanges(settings: Settings) {
  const of = (network_type: string, physical_network: string | null, ranges: [number, number][]) =>
    ranges.map(([minimum, maximum]) => ({ network_type, physical_network, minimum, maximum }));
  return [
    ...of("geneve", null, settings.geneve_vni_ranges),
    ...of("vxlan", null, settings.vxlan_vni_ranges),
    ...Object.entries(settings.network_vlan_ranges).flatMap(([physical, ranges]) =>
      of("vlan", physical, ranges),
    ),
  ];
}
