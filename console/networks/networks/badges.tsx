import { Label } from "../../parts/cells.tsx";
import type { Network } from "../resources.ts";

const SEGMENT_NAMES = new Map([
  ["flat", "Flat"],
  ["vlan", "VLAN"],
  ["geneve", "Geneve"],
  ["vxlan", "VXLAN"],
]);

/** As in "VLAN 120 on public". It is empty for those who may not see it. */
export function segmentOf(network: Network): string {
  const { "provider:network_type": type, "provider:physical_network": physical } = network;
  const parts = [
    SEGMENT_NAMES.get(type ?? "") ?? type,
    network["provider:segmentation_id"],
    physical && `on ${physical}`,
  ];
  return parts.filter(Boolean).join(" ");
}

export const NetworkBadges = ({ network }: { network: Network }) => (
  <>
    {network["router:external"] && <Label>External</Label>}
    {network.shared && <Label>Shared</Label>}
  </>
);
