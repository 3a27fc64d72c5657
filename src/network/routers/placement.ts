/** Puts routers' gateways on chassis, without being asked. */
import { sql } from "drizzle-orm";
import type { Query } from "../../db/database.ts";
import type { Batch } from "../conventions/definition.ts";
import { isGateway, reaches, readChassis } from "../ovn/chassis.ts";
import { groupsOf, replaceGroups } from "../ovn/group-store.ts";
import { type Group, isInZones, Load, regroup, suitsHints } from "../ovn/ranking.ts";
import { routerCollection } from "./rules.ts";
import { type Router, routerChassis } from "./store.ts";

interface Gatewayed {
  router: Pick<Router, "uuid" | "availability_zone_hints">;
  /** Those of its gateways, in order. */
  networks: string[];
}

const currentLoad = (): Query<Load> => ({
  statement: sql`select agent_id, priority, count(*) as routers from ${routerChassis} group by 1, 2`,
  decode(rows) {
    const load = new Load();
    for (const row of rows) load.add(String(row.agent_id), Number(row.priority), Number(row.routers));
    return load;
  },
});

/** The caller guards the routers' revisions, which an operator's own placement bumps. */
export async function placeRouters(batch: Batch, wanted: Gatewayed[]): Promise<void> {
  if (wanted.length === 0) return;
  const ids = wanted.map(({ router }) => router.uuid);
  const outside = wanted.flatMap(({ networks }) => networks);
  const [{ chassis, segmentsOf }, [groups, load]] = await Promise.all([
    readChassis(batch, isGateway, outside),
    batch.session.db.read(groupsOf(routerChassis.router_id, ids), currentLoad()),
  ]);
  const reaching = (networks: string[]) =>
    chassis.filter((each) =>
      networks.every((id) => segmentsOf(id).some((segment) => reaches(each, segment))),
    );

  const changed = new Map<string, Group>();
  for (const { router, networks } of wanted) {
    const hints = router.availability_zone_hints;
    const isTunnelled = networks.flatMap(segmentsOf).every((segment) => segment.physical_network === null);
    const suited = (among: string[]) =>
      reaching(among).filter((each) =>
        isTunnelled ? suitsHints(each, hints) : hints.length === 0 || isInZones(each, hints),
      );
    // All its gateways share one group. Where no chassis reaches them all, the first is served.
    const candidates = [suited(networks), suited(networks.slice(0, 1))].find((found) => found.length > 0);
    const group = regroup(
      {
        held: groups.get(router.uuid) ?? new Map(),
        candidates: networks.length > 0 && candidates ? candidates : [],
        fromTop: isTunnelled,
      },
      load,
    );
    if (group) changed.set(router.uuid, group);
  }
  batch.write(...replaceGroups(routerChassis.router_id, changed));
  batch.touch(routerCollection, [...changed.keys()]);
}
