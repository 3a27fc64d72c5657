/** Which bridge serves a node. Idle nodes are spread over their group's bridges; running work stays with one. */
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Bridge } from "../../bridges/store.ts";
import { invalid, unavailable } from "../../errors.ts";
import { type Node, nodes } from "../nodes/store.ts";

type Placed = Pick<Node, "driver" | "conductor_group" | "placement" | "work_bridge">;

export const PLACEMENT_FIELDS = ["driver", "conductor_group", "placement", "work_bridge"];

export const randomPlacement = (): number => Math.floor(Math.random() * 2 ** 30);

const capable = (all: Bridge[], group: string, driver: string) =>
  all.filter((bridge) => bridge.conductor_group === group && bridge.hardware_types.includes(driver));

const live = (all: Bridge[]) => all.filter((bridge) => bridge.connected);

export function bridgeOf(node: Placed, all: Bridge[]): Bridge | undefined {
  if (node.work_bridge !== null) return all.find((bridge) => bridge.uuid === node.work_bridge);
  const candidates = live(capable(all, node.conductor_group, node.driver));
  return candidates[node.placement % candidates.length];
}

/** Refuses a group and driver that no bridge has ever declared, which is more likely a typing error than an outage. */
export function requireKnownPlace(node: Placed, all: Bridge[]): void {
  if (capable(all, node.conductor_group, node.driver).length > 0) return;
  if (live(all).length === 0) {
    throw unavailable(
      "Resource temporarily unavailable: no bridge is connected. Create one with `rackwire bridge create NAME`, " +
        "and check that rackwire-bridge is running and can reach this URL.",
    );
  }
  throw invalid(
    `No valid host was found. Reason: No bridge supports driver ${node.driver} for conductor group ` +
      `"${node.conductor_group}". Check the node's conductor_group, and hardware_types in the bridge's config.`,
  );
}

export function requireBridgeOf(node: Placed, all: Bridge[]): Bridge {
  const bridge = bridgeOf(node, all);
  if (bridge?.connected) return bridge;
  requireKnownPlace(node, all);
  const names = (bridge ? [bridge] : capable(all, node.conductor_group, node.driver)).map(
    (each) => each.name,
  );
  throw unavailable(
    `Resource temporarily unavailable: no bridge that serves this node is connected (${names.join(", ")}). ` +
      "Check that rackwire-bridge is running and can reach this URL.",
  );
}

/** `bridgeOf`, as a condition on rows. */
export function servedBy(name: string, all: Bridge[]): SQL {
  const bridge = all.find((each) => each.name === name);
  if (!bridge) return sql`false`;
  const { conductor_group, driver, placement, work_bridge } = nodes.table;
  const shares = [...new Set(bridge.hardware_types)].map((type) => {
    const candidates = live(capable(all, bridge.conductor_group, type));
    return and(eq(driver, type), sql`${placement} % ${candidates.length} = ${candidates.indexOf(bridge)}`);
  });
  const idle = and(
    isNull(work_bridge),
    eq(conductor_group, bridge.conductor_group),
    or(...shares) ?? sql`false`,
  );
  return sql`${or(eq(work_bridge, bridge.uuid), idle)}`;
}
