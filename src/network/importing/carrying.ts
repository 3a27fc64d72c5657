/** Plans the import of documents of one kind, in a fixed number of queries. What is here already is never changed. */
import { getTableName, sql } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import { guard } from "../../db/change.ts";
import { conflict } from "../../errors.ts";
import type { Dropped } from "../../imports/interface.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import type { Resource } from "../../resources/resource.ts";
import type { Collection, Session, Stored } from "../conventions/definition.ts";
import { column, rowsOf } from "../conventions/reading.ts";
import { rivalry, rivalsOf, uniqueClaims } from "./claims.ts";
import { type Carrier, type Claim, type Find, type Kind, kept, type Verdict } from "./kind.ts";
import { attempt, parseDocument } from "./parsing.ts";

/** These move on either side with no user's doing. */
const VOLATILE = ["revision", "created_at", "updated_at", "status", "claims"];

const collectionOf = ({ registry }: Session, table: string) =>
  registry.collections.find(({ resource }) => getTableName(resource.table) === table);

function needsOf(session: Session, kind: Kind): (row: Stored) => [Resource, string][] {
  const referring = kind.of.resource.entries.flatMap(([name, { references }]) => {
    const target = references && collectionOf(session, getTableName(references().table));
    return target ? [{ name, resource: target.resource }] : [];
  });
  return (row) =>
    [
      ...referring.map(({ name, resource }) => [resource, row[name]] as const),
      ...(kind.needs?.(row, session) ?? []),
    ].flatMap(([resource, id]): [Resource, string][] => (typeof id === "string" ? [[resource, id]] : []));
}

async function readNeeded({ db }: Session, needs: [Resource, string][]): Promise<Find> {
  const resources = [...new Set(needs.map(([resource]) => resource))];
  const idsOf = (wanted: Resource) => needs.filter(([resource]) => resource === wanted).map(([, id]) => id);
  const queries = resources.map((each) => each.all(isAmong(sql`uuid`, [...new Set(idsOf(each))])));
  const found = queries.length === 0 ? [] : await db.read(...queries);
  const byId = new Map<unknown, Map<unknown, JsonObject>>(
    resources.map((resource, at) => [resource, new Map(found[at]?.map((row) => [row.uuid, row]))]),
  );
  // Each resource's rows are those that it decoded itself.
  return ((resource, id) => byId.get(resource)?.get(id)) as Find;
}

/** Neutron gives most lists in no fixed order. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).sort()}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, inner]) => JSON.stringify(key) + canonical(inner))
    .sort()}}`;
}

function differences(session: Session, kind: Kind, here: Stored, row: Stored): string[] {
  if (kind.isObserved) return [];
  const { fields } = session.registry.shapeOf(kind.of);
  return [...kind.of.resource.storedNames, ...(kind.alsoKept ?? [])]
    .filter((name) => !VOLATILE.includes(name) && canonical(here[name]) !== canonical(row[name]))
    .map((name) => fields.get(name)?.as ?? name);
}

/** `holders` has the rivals, and learns of the row's own keys if it is let in. */
function stake(
  row: Stored,
  claims: { claim: Claim<Stored>; holders: Map<string, string> }[],
  isNew: boolean,
): Dropped[] {
  const dropped: Dropped[] = [];
  for (const { claim, holders } of claims) {
    for (const key of claim.keys(row)) {
      const holder = holders.get(JSON.stringify(key)) ?? row.uuid;
      if (holder === row.uuid) continue;
      const reason = `${holder} has the same ${claim.what(key)}.`;
      if (claim.concede) dropped.push({ field: claim.concede(row), reason });
      else if (isNew) throw conflict(reason);
    }
  }
  return dropped;
}

const entryOf = ({ member }: Collection, { uuid: id, name, project_id }: Stored): Entry => ({
  type: `${member}.import.end`,
  resourceId: id,
  projects: typeof project_id === "string" ? [project_id] : [],
  payload: { [member]: { id, name, project_id } },
});

export const carrierOf =
  (kind: Kind): Carrier =>
  async (batch, documents, planned) => {
    const { session } = batch;
    const { of } = kind;
    const parsed = documents.map((document) => attempt(() => parseDocument(session, kind, document)));
    const rows = parsed.flatMap((each) => ("row" in each ? each.row : []));
    const among = (some: Stored[]) =>
      isAmong(
        column(of, "uuid"),
        some.map((row) => row.uuid),
      );
    const own = kind.claims ?? [];
    const all = [...own, ...uniqueClaims(of.resource, ["uuid", ...own.map((claim) => claim.replaces)])];
    const needs = needsOf(session, kind);
    const [[stored, ...rivals], find] = await Promise.all([
      session.db.read(rowsOf(session, of, among(rows)), ...all.map((claim) => rivalsOf(claim, rows))),
      readNeeded(session, rows.flatMap(needs)),
    ]);
    const here = new Map(stored.map((row) => [row.uuid, row]));
    const claims = all.map((claim, at) => ({ claim, holders: rivals[at] ?? new Map<string, string>() }));
    const check = await kind.checker?.(session, rows, find);

    const added = new Map<string, Stored>();
    function admit({ row, dropped }: { row: Stored; dropped: Dropped[] }): Verdict {
      const twin = here.get(row.uuid) ?? added.get(row.uuid);
      dropped.push(...stake(row, claims, !twin));
      if (twin) {
        const differing = differences(session, kind, twin, row);
        return differing.length > 0 ? kept(differing) : { outcome: "unchanged", dropped };
      }
      // All are looked for at once, so that a dry run need post a batch only twice.
      const [missing] = needs(row).filter(([resource, id]) => !find(resource, id) && !planned.get(id));
      if (missing) {
        const [resource, id] = missing;
        const member = collectionOf(session, getTableName(resource.table))?.member.replaceAll("_", " ");
        throw conflict(`It needs the ${member} ${id}, which was not carried.`);
      }
      check?.(row);
      for (const { claim, holders } of claims)
        for (const key of claim.keys(row)) holders.set(JSON.stringify(key), row.uuid);
      added.set(row.uuid, row);
      planned.set(row.uuid, true);
      return { outcome: "created", dropped };
    }
    const outcomes = parsed.map((each) => ("row" in each ? attempt(() => admit(each)) : each));

    const fresh = [...added.values()];
    if (fresh.length === 0) return outcomes;
    batch.relyOn(sql`not exists (select 1 from ${of.resource.table} where ${among(fresh)})`);
    await kind.beforeInsert?.(batch, fresh);
    // After `beforeInsert`, which may make room.
    batch.write(...all.map((claim) => guard(sql`not exists (${rivalry(claim, fresh)})`)));
    batch.write(
      ...of.resource.insertAll(fresh.map((row) => ({ created_at: null, updated_at: null, ...row }))),
    );
    await kind.afterInsert?.(batch, fresh);
    batch.log(...fresh.map((row) => entryOf(of, row)));
    return outcomes;
  };
