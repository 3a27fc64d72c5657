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

/** A prime whose square is still exact in a double, so that JavaScript and SQLite agree. */
const MODULUS = 67_108_859;

function seedsOf({ uuid }: Bridge): [number, number] {
  const seed = (hex: string) => (Number.parseInt(hex, 16) % (MODULUS - 1)) + 1;
  return [seed(uuid.slice(0, 8)), seed(uuid.slice(-8))];
}

/** Rendezvous hashing: a node goes to the bridge that scores highest for it, so only a leaver's or a newcomer's share moves. */
function score(bridge: Bridge, placement: number): number {
  const [factor, offset] = seedsOf(bridge);
  const mixed = ((placement % MODULUS) * factor + offset) % MODULUS;
  return (mixed * mixed) % MODULUS;
}

function scoreInSql(bridge: Bridge): SQL {
  const [factor, offset] = seedsOf(bridge);
  const mixed = sql`((${nodes.table.placement} ${sql.raw(`% ${MODULUS} * ${factor} + ${offset}) % ${MODULUS}`)})`;
  return sql`(${mixed} * ${mixed} % ${sql.raw(`${MODULUS}`)})`;
}

/** The connected bridges that could serve the node, the most entitled first. */
export const candidatesFor = (node: Placed, all: Bridge[]): Bridge[] =>
  live(capable(all, node.conductor_group, node.driver)).sort(
    (one, other) => score(other, node.placement) - score(one, node.placement),
  );

export function bridgeOf(node: Placed, all: Bridge[]): Bridge | undefined {
  if (node.work_bridge !== null) return all.find((bridge) => bridge.uuid === node.work_bridge);
  return candidatesFor(node, all)[0];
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
  const { conductor_group, driver, work_bridge } = nodes.table;
  const shares = [...new Set(bridge.hardware_types)].map((type) => {
    const candidates = live(capable(all, bridge.conductor_group, type));
    const own = candidates.indexOf(bridge);
    if (own < 0) return sql`false`;
    // Of equal scores, the earlier bridge's wins.
    const wins = candidates.map(
      (rival, index) => sql`${scoreInSql(bridge)} ${sql.raw(index < own ? ">" : ">=")} ${scoreInSql(rival)}`,
    );
    return and(eq(driver, type), ...wins);
  });
  const idle = and(
    isNull(work_bridge),
    eq(conductor_group, bridge.conductor_group),
    or(...shares) ?? sql`false`,
  );
  return sql`${or(eq(work_bridge, bridge.uuid), idle)}`;
}
