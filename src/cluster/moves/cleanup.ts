/** After a move that an offline node cut short. The record is never in doubt, so the hosts are brought into line with it. */
import { sql } from "drizzle-orm";
import { execFailed } from "../conventions/errors.ts";
import { activatingDisks } from "../disks/steps.ts";
import { stopGuest } from "../guests/steps.ts";
import { requireReachable } from "../hosts/calling.ts";
import { sightingsWhere } from "../hosts/store.ts";
import type { Instance } from "../instances/store.ts";
import type { Plan, PlanContext } from "../jobs/opcode.ts";
import { homeOf, rehome } from "./homes.ts";
import { keepGuest } from "./migration-steps.ts";
import { requireMovable } from "./target.ts";

export async function planCleanup(context: PlanContext, instance: Instance): Promise<Plan> {
  const { uuid, primary_node: node } = instance;
  requireMovable(instance, false);
  const primary = await requireReachable(context, node);
  if ((await context.ask(node, "guests.look", { uuid })).state === "stopped")
    throw execFailed("Instance does not seem to be running at all; shut it down, and then start it");
  context.log(`* instance confirmed to be running on its primary node (${primary.name})`);
  const strays = await context.db.get(
    sightingsWhere(sql`instance = ${uuid} and node != ${node} and state != 'stopped'`),
  );
  return {
    steps: [
      ...strays.map((each) =>
        stopGuest({ instance: uuid, node: each.node, timeoutSeconds: 0, orLater: true }),
      ),
      keepGuest({ instance: uuid, node, runs: true }),
      rehome({ instance: uuid, home: homeOf(instance) }),
      ...activatingDisks(instance),
    ],
  };
}
