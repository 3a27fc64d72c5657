/** A machine is cabled to a physical network, so its port needs no chassis: only a segment on that wire. */
import type { JsonObject } from "../../json.ts";
import type { Placement } from "../segments/store.ts";

export const BAREMETAL = "baremetal";
export const WIRE_TYPES = ["flat", "vlan"];

/** What a machine's binding comes to. No chassis plugs it in, or reports on its cable. */
export const CABLED = { vif_type: "other", vif_details: { connectivity: "l2" }, status: "ACTIVE" };

export const isCabled = (port: { vif_type: string }): boolean => port.vif_type === CABLED.vif_type;

export const isWire = ({ network_type }: Placement): boolean => WIRE_TYPES.includes(network_type);

/** The segments that a port with this `binding:profile` can be bound to, best first. */
export const machineSegments = <Segment extends Placement>(profile: JsonObject, all: Segment[]): Segment[] =>
  all.filter(
    (each) => isWire(each) && (profile.physical_network ?? each.physical_network) === each.physical_network,
  );

export const physicalNetworksOf = (segments: Placement[]): string[] =>
  segments.flatMap(({ physical_network }) => physical_network ?? []);
