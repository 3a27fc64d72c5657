/** Adding and removing prefixes, and taking over the subnets that a network already has. */
import { and, eq, sql } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import { isJsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { parseAttribute } from "../conventions/input.ts";
import { find } from "../conventions/reading.ts";
import { networkCollection } from "../networks/rules.ts";
import { subnetCollection } from "../subnets/rules.ts";
import { cutsOf, subnets } from "../subnets/store.ts";
import { compact, shareAddresses } from "./prefixes.ts";
import { illegalPrefixes, illegalUpdate, subnetPoolCollection } from "./rules.ts";
import { claim, prefixList, type SubnetPool, subnetPools } from "./store.ts";

function prefixesIn(body: unknown): string[] {
  const given = isJsonObject(body) ? body.prefixes : undefined;
  if (!Array.isArray(given) || given.length === 0) throw invalid("Request body contains invalid data");
  return parseAttribute("prefixes", prefixList, given);
}

async function cidrsInUse(batch: Batch, pool: SubnetPool): Promise<string[]> {
  return (await batch.session.db.get(cutsOf([pool.uuid]))).map((cut) => cut.cidr);
}

async function addPrefixes(batch: Batch, pool: SubnetPool, added: string[]) {
  const { prefixes } = await batch.update(subnetPoolCollection, pool, {
    prefixes: [...pool.prefixes, ...added],
  });
  return { prefixes };
}

async function removePrefixes(batch: Batch, pool: SubnetPool, body: unknown) {
  const removed = prefixesIn(body);
  if (!shareAddresses(pool.prefixes, removed)) return { prefixes: pool.prefixes };
  if (shareAddresses(await cidrsInUse(batch, pool), removed)) {
    throw illegalPrefixes("One or more the prefixes to be removed is in use by a subnet.");
  }
  const prefixes = compact(pool.prefixes, removed);
  // Not an update, which may only add prefixes.
  batch.write(
    ...claim([pool]),
    sql`update ${subnetPools.table} set prefixes = ${JSON.stringify(prefixes)} where uuid = ${pool.uuid}`,
  );
  batch.touch(subnetPoolCollection, [pool.uuid]);
  return { prefixes };
}

async function onboard(batch: Batch, pool: SubnetPool, body: unknown) {
  const { session } = batch;
  const id = isJsonObject(body) ? body.network_id : undefined;
  if (typeof id !== "string") throw invalidInput("network_id must be specified.");
  const network = await find(session, networkCollection, id);
  if (!session.isAdmin && network.project_id !== session.caller.projectId) {
    throw fault(403, "NotAuthorized", "Not authorized.");
  }
  const { table } = subnets;
  const joining = await session.db.get(
    subnets.all(and(eq(table.network_id, id), eq(table.ip_version, pool.ip_version))),
  );
  if (joining.length === 0) return [];
  const used = await cidrsInUse(batch, pool);
  const clash = joining.find((subnet) => shareAddresses([subnet.cidr], used));
  if (clash) {
    throw illegalUpdate(
      `Onboarding subnet ${clash.uuid}: ${clash.cidr} conflicts with allocated prefixes in subnet pool ${pool.uuid}`,
    );
  }
  await addPrefixes(
    batch,
    pool,
    joining.map((subnet) => subnet.cidr),
  );
  const ids = joining.map((subnet) => subnet.uuid);
  batch.write(
    ...claim([pool]),
    sql`update ${table} set subnetpool_id = ${pool.uuid} where ${isAmong(table.uuid, ids)}`,
  );
  batch.touch(subnetCollection, ids);
  batch.unchanged(networkCollection, [network]);
  batch.touch(networkCollection, [id]);
  return joining.map(({ uuid, cidr }) => ({ id: uuid, cidr }));
}

export const poolActions = extend(subnetPoolCollection, {
  actions: {
    add_prefixes: { plan: (batch, pool, body) => addPrefixes(batch, pool, prefixesIn(body)) },
    remove_prefixes: { plan: removePrefixes },
    onboard_network_subnets: { plan: onboard },
  },
});
