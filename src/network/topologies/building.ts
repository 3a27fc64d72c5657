/**
 * Builds and takes down a project's network, subnets and router. Each part needs the one before it in the
 * record, so this is several changes, under the project's mutex. The first writes the topology's row and the
 * last marks it whole; whoever finds it otherwise takes it down.
 */
import { sql } from "drizzle-orm";
import { ApiError } from "../../errors.ts";
import { isAmong } from "../../resources/page.ts";
import { transact } from "../conventions/batch.ts";
import type { Batch, Session } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { find } from "../conventions/reading.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { DISPENSABLE_OWNERS } from "../ports/owners.ts";
import { ports } from "../ports/store.ts";
import { addSubnet, removeSubnet } from "../routers/interfaces.ts";
import { routerCollection } from "../routers/rules.ts";
import type { Router } from "../routers/store.ts";
import { routerInUse, subnetsHeld, wiringOf } from "../routers/wiring.ts";
import { subnetPools } from "../subnetpools/store.ts";
import { subnetCollection } from "../subnets/rules.ts";
import { type Topology, topologies } from "./store.ts";

const failure = (reason: string) => fault(409, "AutoAllocationFailure", `Deployment error: ${reason}.`);

export const topologyOf = (session: Session, project: string): Promise<Topology | undefined> =>
  session.db.get(topologies.one(sql`project_id = ${project}`));

export async function requirements(session: Session) {
  const [external, pools] = await session.db.read(
    networks.one(sql`external and is_default`),
    subnetPools.all(sql`is_default`),
  );
  if (!external) throw failure("No default router:external network");
  if (pools.length === 0) throw failure("No default subnetpools defined");
  return { external, pools };
}

const record = (
  batch: Batch,
  project: string,
  changes: Partial<Pick<Topology, "router_id" | "is_whole">>,
) => {
  for (const [name, value] of Object.entries(changes)) {
    const stored = typeof value === "boolean" ? Number(value) : value;
    batch.write(
      sql`update ${topologies.table} set ${sql.identifier(name)} = ${stored} where project_id = ${project}`,
    );
  }
};

const withRouter = (session: Session, id: string, plan: (batch: Batch, router: Router) => Promise<unknown>) =>
  transact(session, async (batch) => {
    const router = await find(session, routerCollection, id);
    batch.unchanged(routerCollection, [router]);
    await plan(batch, router);
  });

function only<Row>([row]: Row[]): Row {
  if (!row) throw new Error("A part of the topology was not planned");
  return row;
}

async function assemble(session: Session, project_id: string): Promise<string> {
  const { external, pools } = await requirements(session);
  const network_id = await transact(session, async (batch) => {
    batch.withinQuota("network", [project_id]);
    const wanted = { project_id, name: "auto_allocated_network", admin_state_up: false };
    const { uuid } = only(await batch.create(networkCollection, [wanted]));
    batch.write(topologies.insert(topologies.build({ project_id, network_id: uuid })));
    return uuid;
  });
  const inside = await transact(session, (batch) => {
    batch.withinQuota(
      "subnet",
      pools.map(() => project_id),
    );
    return batch.create(
      subnetCollection,
      pools.map(({ uuid, ip_version }) => ({
        project_id,
        network_id,
        name: `auto_allocated_subnet_v${ip_version}`,
        ip_version,
        subnetpool_id: uuid,
      })),
    );
  });
  const router_id = await transact(session, async (batch) => {
    batch.withinQuota("router", [project_id]);
    const wanted = {
      project_id,
      name: "auto_allocated_router",
      external_gateway_info: { network_id: external.uuid },
    };
    const { uuid } = only(await batch.create(routerCollection, [wanted]));
    record(batch, project_id, { router_id: uuid });
    return uuid;
  });
  for (const { uuid } of inside)
    await withRouter(session, router_id, (batch, router) => addSubnet(batch, router, uuid));
  await transact(session, async (batch) => {
    await batch.update(networkCollection, await find(session, networkCollection, network_id), {
      admin_state_up: true,
    });
    record(batch, project_id, { is_whole: true });
    batch.touch(networkCollection, [network_id]);
  });
  return network_id;
}

/** Gives the new network's id, or leaves nothing. */
export async function build(session: Session, project: string): Promise<string> {
  try {
    return await assemble(session, project);
  } catch (error) {
    await takeDown(session, project);
    const isExplained =
      !(error instanceof ApiError) || error.status >= 500 || /AutoAllocation|Quota/.test(error.type ?? "");
    throw isExplained
      ? error
      : failure(`Unable to provide the project's network: ${error.message.replace(/\.$/, "")}`);
  }
}

/** Asked first, so that a network that must stay does not lose its router on the way to that refusal. */
async function checkUnused(session: Session, { network_id, router_id }: Topology): Promise<void> {
  const user = await session.db.get(
    ports.one(sql`network_id = ${network_id} and device_id is not ${router_id}
      and not ${isAmong(ports.table.device_owner, DISPENSABLE_OWNERS)}`),
  );
  if (!user) return;
  const message = `Unable to complete operation on network ${network_id}. Port ${user.uuid} is still in use on the network.`;
  throw fault(409, "NetworkInUse", message);
}

export async function takeDown(session: Session, project: string): Promise<void> {
  const topology = await topologyOf(session, project);
  if (!topology) return;
  const { network_id, router_id } = topology;
  await checkUnused(session, topology);
  if (router_id !== null) {
    const wiring = await wiringOf(session, router_id);
    const foreign = wiring.interfaces.filter((port) => port.network_id !== network_id);
    if (foreign.length > 0) throw routerInUse(router_id, foreign);
    const own = subnetsHeld(wiring.interfaces, wiring.subnets);
    for (const { uuid } of own) {
      await withRouter(session, router_id, (batch, router) => {
        record(batch, project, { is_whole: false });
        return removeSubnet(batch, router, uuid);
      });
    }
    await withRouter(session, router_id, (batch, router) => batch.remove(routerCollection, [router]));
  }
  await transact(session, async (batch) =>
    batch.remove(networkCollection, [await find(session, networkCollection, network_id)]),
  );
}
