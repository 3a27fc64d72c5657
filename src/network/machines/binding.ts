/** A machine is cabled to a physical network, so its port needs no chassis: only a segment on that wire. */
import type { JsonObject } from "../../json.ts";
import type { Placement } from "../segments/store.ts";

export const BAREMETAL = "baremetal";

/** The segments that a port with this `binding:profile` can be bound to, best first. */
export const machineSegments = <Segment extends Placement>(profile: JsonObject, all: Segment[]): Segment[] =>
  all.filter(
    ({ network_type, physical_network }) =>
      ["flat", "vlan"].includes(network_type) &&
      (profile.physical_network ?? physical_network) === physical_network,
  );

export const physicalNetworksOf = (segments: Placement[]): string[] =>
  segments.flatMap(({ physical_network }) => physical_network ?? []);
