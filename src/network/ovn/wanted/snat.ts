/** Which sources a router hides behind its gateways' addresses. */
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import { OVN_23_06, OWN_MARK } from "../../../bridges/protocol/ovn-tables.ts";
import type { Settings } from "../../../settings/definition.ts";
import { cidrHolds, cidrOf } from "../../addresses/cidr.ts";
import { ipOf } from "../../addresses/ip.ts";
import type { Router } from "../../routers/store.ts";
import { routerOf } from "./names.ts";
import type { Leg } from "./router-ports.ts";

type Facts = Pick<Router, "uuid" | "enable_snat" | "routes"> & { legs: Leg[] };

const heldBy = (legs: Leg[]) => legs.flatMap((leg) => leg.held).filter((subnet) => subnet.ip_version === 4);

export function snatRows({ uuid, enable_snat, routes, legs }: Facts, settings: Settings): WantedRow[] {
  if (!enable_snat) return [];
  const rowsFor = (sources: string[], schemas?: WantedRow["schemas"]) =>
    heldBy(legs.filter((leg) => leg.gateway !== null)).flatMap(({ address }) =>
      [...new Set(sources)].map((logical_ip) => ({
        table: "NAT",
        columns: { type: "snat", external_ip: address, logical_ip, external_ids: OWN_MARK },
        parent: { ...routerOf(uuid), column: "nat" },
        schemas,
      })),
    );
  const inside = heldBy(legs.filter((leg) => leg.gateway === null)).map((subnet) => subnet.cidr);
  if (!settings.ovn_router_indirect_snat) return rowsFor(inside);

  // With a rule for every source, an older OVN also translates the reply of a floating IP to a guest behind the
  // same router, which loses it. So it is given the sources to which the router knows a way back.
  const subnets = inside.map(cidrOf);
  const behind = routes
    .filter(({ nexthop }) => subnets.some((subnet) => cidrHolds(subnet, ipOf(nexthop))))
    .map(({ destination }) => destination);
  return [
    ...rowsFor(["0.0.0.0/0"], { from: OVN_23_06 }),
    ...rowsFor([...inside, ...behind], { before: OVN_23_06 }),
  ];
}
