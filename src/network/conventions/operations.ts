/** What a request does to a collection: parse, find, authorise, plan, answer. */
import { sql } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import { empty, json } from "../../http/route.ts";
import { isJsonObject, type JsonObject, sameJson } from "../../json.ts";
import { authorise, authoriseOn, ruleFor, targetOf } from "./authorising.ts";
import { newRow, transact } from "./batch.ts";
import type { Action, Batch, Collection, Session, Stored } from "./definition.ts";
import { checkRevision, itemsOf, memberOf, parseItem } from "./input.ts";
import { list } from "./listing.ts";
import { column, find, findAll, relationsOf } from "./reading.ts";
import { freshViews, viewsOf, wantedFields } from "./view.ts";

/** The row that the path names, under the parent that it names. */
export async function addressed<Row extends Stored>(session: Session, of: Collection<Row>): Promise<Row> {
  const parent = of.parent && (await find(session, of.parent.collection, session.param("parent")));
  const row = await find(session, of, session.param("id"));
  if (of.parent && row[of.parent.field] !== parent?.uuid) throw of.notFound(row.uuid, session);
  return row;
}

/** The values under the API's names. On create, one that only repeats the default does not count as set. */
function attributesSet(
  session: Session,
  of: Collection,
  given: JsonObject,
  when: "create" | "update",
): JsonObject {
  const set: JsonObject = {};
  for (const [attribute, { name, field }] of session.registry.shapeOf(of).attributes) {
    const counts =
      when === "update" || of.alwaysChecked?.includes(attribute) || !sameJson(given[name], field.initial);
    if (name in given && counts) set[attribute] = given[name];
  }
  return set;
}

async function beforeRead(session: Session, of: Collection): Promise<void> {
  for (const hooks of session.registry.shapeOf(of).hooks) await hooks.beforeRead?.(session);
}

export async function listRows(session: Session, of: Collection): Promise<Response> {
  await beforeRead(session, of);
  if (!of.parent) return list(session, of);
  const parent = await find(session, of.parent.collection, session.param("parent"));
  return list(session, of, sql`${column(of, of.parent.field)} = ${parent.uuid}`);
}

export async function showRow(session: Session, of: Collection): Promise<Response> {
  await beforeRead(session, of);
  const row = await addressed(session, of);
  authoriseOn(session, ruleFor("get", of), of, row);
  const [view] = await viewsOf(session, of, [row], wantedFields(session));
  return json({ [of.member]: view });
}

async function authoriseCreation(batch: Batch, of: Collection, givens: JsonObject[]): Promise<void> {
  const { session } = batch;
  const items = givens.map((given) => {
    const facts: JsonObject = { project_id: session.caller.projectId, ...newRow(session, of, given) };
    return { given, facts };
  });
  const unseen: [Collection, string[]][] = [];
  for (const [name, { collection, field, judgedUnseen }] of relationsOf(of)) {
    const ids = givens.map((given) => given[field]).filter((id) => typeof id === "string");
    if (judgedUnseen) unseen.push([collection, ids]);
    const found = await (judgedUnseen && !session.seesAll
      ? findAll({ ...session, seesAll: true }, collection, ids)
      : batch.reference(collection, ids));
    // Policy goes by whether it is shared, and an external network can still be seen once it is not.
    if (name === "network") batch.unchanged(collection, [...found.values()]);
    for (const { given, facts } of items) {
      const other = found.get(String(given[field]));
      facts[`${name}:project_id`] = other?.project_id;
      if (name === "network") facts.shared = other?.shared;
    }
  }
  for (const { given, facts } of items) {
    authorise(
      session,
      ruleFor("create", of),
      targetOf(session, of, facts),
      attributesSet(session, of, given, "create"),
    );
  }
  for (const [collection, ids] of unseen) await batch.reference(collection, ids);
}

export async function createRows(session: Session, of: Collection): Promise<Response> {
  const { items, bulk } = itemsOf(session.body, of);
  const parent = of.parent && { [of.parent.field]: session.param("parent") };
  const givens = items.map((item) => ({ ...parseItem(session, of, item, "create"), ...parent }));
  const rows = await transact(session, async (batch) => {
    await authoriseCreation(batch, of, givens);
    if (of.quota)
      batch.withinQuota(
        of.quota,
        givens.map((given) => String(given.project_id)),
      );
    // The quota is what bounds the cost of planning a bulk.
    if (bulk) await batch.checkRefusals();
    return batch.create(
      of,
      givens.map((given) => ({ ...given })),
    );
  });
  const views = await freshViews(session, of, rows);
  return json(bulk ? { [of.plural]: views } : { [of.member]: views[0] }, 201);
}

async function answerWith(session: Session, of: Collection, row: Stored): Promise<Response> {
  const [view] = await freshViews(session, of, [row]);
  return json({ [of.member]: view });
}

export async function updateRow(session: Session, of: Collection): Promise<Response> {
  const given = parseItem(session, of, memberOf(session.body, of.member), "update");
  const row = await transact(session, async (batch) => {
    const before = await addressed(session, of);
    authoriseOn(
      session,
      ruleFor("update", of),
      of,
      before,
      attributesSet(session, of, given, "update"),
      given,
    );
    checkRevision(session, before);
    return batch.update(of, before, { ...given });
  });
  return answerWith(session, of, row);
}

export async function deleteRow(session: Session, of: Collection): Promise<Response> {
  if (session.body !== undefined) throw invalid("Request body is not supported in DELETE.");
  await transact(session, async (batch) => {
    const row = await addressed(session, of);
    authoriseOn(session, ruleFor("delete", of), of, row);
    checkRevision(session, row);
    await batch.remove(of, [row]);
  });
  return empty(204);
}

export async function act(
  session: Session,
  of: Collection,
  rule: string,
  action: Action<Stored>,
): Promise<Response> {
  const { body } = session;
  const attributes = isJsonObject(body) ? body[of.member] : undefined;
  const { row, result } = await transact(session, async (batch) => {
    const row = await addressed(session, of);
    authoriseOn(session, ruleFor("get", of), of, row);
    authoriseOn(session, rule, of, row, isJsonObject(attributes) ? attributes : {});
    checkRevision(session, row);
    batch.unchanged(of, [row]);
    return { row, result: await action.plan(batch, row, body) };
  });
  if (result === undefined) return answerWith(session, of, row);
  return json(typeof result === "function" ? await result() : result);
}
