/** What a project has one of: its quota, and its auto-allocated topology. A document's `id` is the project's. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { conflict } from "../../errors.ts";
import { textsIn } from "../../imports/interface.ts";
import { isJsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { parseAttribute } from "../conventions/input.ts";
import * as is from "../conventions/scalars.ts";
import { networks } from "../networks/store.ts";
import { quotaTable } from "../quotas/store.ts";
import { defaultLimits } from "../quotas/usage.ts";
import { routers } from "../routers/store.ts";
import { HIGHEST_QUOTA, QUOTA_NAMES } from "../settings-schema.ts";
import { topologies } from "../topologies/store.ts";
import { type Carrier, kept, type Verdict } from "./kind.ts";
import { attempt, id } from "./parsing.ts";

const project = v.pipe(is.string(), v.nonEmpty());

/** `limits` are those in force, since Neutron does not say which were set, and `defaults` are Neutron's. */
export const carryQuotas: Carrier = async (batch, documents) => {
  const theirs = isAmong(quotaTable.project_id, textsIn(documents, "id"));
  const [stored = []] = await batch.session.db.batch([sql`select * from ${quotaTable} where ${theirs}`]);
  const defaults = defaultLimits(batch.session);
  const added: unknown[][] = [];
  const outcomes = documents.map((document) =>
    attempt((): Verdict => {
      const project_id = parseAttribute("id", project, document.id);
      const limits = isJsonObject(document.limits) ? document.limits : {};
      const usual = isJsonObject(document.defaults) ? document.defaults : {};
      const known = QUOTA_NAMES.filter((name) => name in limits).map((name) => ({
        name,
        allowed: parseAttribute(name, is.integer(-1, HIGHEST_QUOTA), limits[name]),
      }));
      const dropped = Object.keys(limits)
        .filter((name) => !known.some((each) => each.name === name) && limits[name] !== usual[name])
        .map((field) => ({ field, reason: "Rackwire has no such quota." }));
      const own = new Map(
        stored.filter((row) => row.project_id === project_id).map((row) => [row.resource, row.allowed]),
      );
      if (own.size > 0) {
        const differing = known.filter(({ name, allowed }) => allowed !== (own.get(name) ?? defaults[name]));
        if (differing.length === 0) return { outcome: "unchanged", dropped };
        return kept(differing.map(({ name }) => name));
      }
      const unusual = known.filter(
        ({ name, allowed }) => allowed !== defaults[name] || allowed !== usual[name],
      );
      if (known.length === 0) return { outcome: "unchanged", dropped };
      added.push(
        ...(unusual.length > 0 ? unusual : known).map(({ name, allowed }) => [project_id, name, allowed]),
      );
      return { outcome: "created", dropped };
    }),
  );
  batch.relyOn(sql`(select count(*) from ${quotaTable} where ${theirs}) = ${stored.length}`);
  if (added.length > 0) {
    batch.write(sql`insert or replace into ${quotaTable} (project_id, resource, allowed)
      select value ->> 0, value ->> 1, value ->> 2 from json_each(${JSON.stringify(added)})`);
  }
  return outcomes;
};

const topology = v.object({ id: project, network_id: id, router_id: v.nullable(id) });

export const carryTopologies: Carrier = async (batch, documents, planned) => {
  const named = (key: string) => textsIn(documents, key);
  const theirs = isAmong(topologies.table.project_id, named("id"));
  const [stored, ...parts] = await batch.session.db.read(
    topologies.all(theirs),
    networks.all(isAmong(networks.table.uuid, named("network_id"))),
    routers.all(isAmong(routers.table.uuid, named("router_id"))),
  );
  const there = new Set(parts.flat().map((row) => row.uuid));
  const before = stored.length;
  const outcomes = documents.map((document) =>
    attempt((): Verdict => {
      const { id: project_id, network_id, router_id } = parseAttribute("topology", topology, document);
      const own = stored.find((row) => row.project_id === project_id);
      if (own?.network_id === network_id) return { outcome: "unchanged" };
      if (own) return kept(["its network"]);
      if ([network_id, router_id].filter((id) => id && !there.has(id) && !planned.get(id)).length > 0)
        throw conflict("It needs its network and its router, which were not both carried.");
      stored.push(topologies.build({ project_id, network_id, router_id, is_whole: true }));
      return { outcome: "created" };
    }),
  );
  batch.relyOn(sql`(select count(*) from ${topologies.table} where ${theirs}) = ${before}`);
  batch.write(...topologies.insertAll(stored.slice(before)));
  return outcomes;
};
