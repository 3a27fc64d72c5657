/** Creates, patches and deletes the rows of a collection, each in one guarded batch. */
import type { SQL } from "drizzle-orm";
import { change, type Plan } from "../../db/change.ts";
import { type ApiError, conflict, invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import { type RowAction, rowEntry } from "../notifications.ts";
import type { Collection, Edit, Held, Row } from "./collection.ts";
import { applyPatch, parseCreate } from "./input.ts";
import type { Operation } from "./json-patch.ts";

const LABELS: Record<string, string> = {
  uuid: "UUID",
  address: "MAC address",
  connector_id: "connector ID",
  node_uuid: "node",
  boot_index: "boot index",
};

/** `columns` reads like `volume_connectors.type, volume_connectors.connector_id`. */
function duplicate(noun: string, row: JsonObject, columns: string): ApiError {
  const names = [...columns.matchAll(/\.(\w+)/g)].map(([, name = ""]) => name);
  const values = names.map((name) => `${LABELS[name] ?? name} ${row[name]}`);
  return conflict(`A ${noun.toLowerCase()} with ${values.join(" and ")} already exists.`);
}

function startEdit<Own extends Fields, Holder>(call: Call, held: Held<Own, Holder>): Edit<Own, Holder> {
  return { ...held, call, before: undefined, changes: {}, patch: [], writes: [], entries: [] };
}

function plan<Own extends Fields, Holder>(
  { subject, resource, noun, custody }: Collection<Own, Holder>,
  action: RowAction,
  edit: Edit<Own, Holder>,
  writes: SQL[],
): Plan<Row<Own>> {
  return {
    writes: [...edit.writes, ...writes],
    entries: [rowEntry(subject, action, resource, edit.row, custody.projects(edit)), ...edit.entries],
    result: edit.row,
    nudges: edit.nudges ?? false,
    onDuplicate: (columns) => duplicate(noun, edit.row, columns),
  };
}

export function createRow<Own extends Fields, Holder>(
  call: Call,
  collection: Collection<Own, Holder>,
  given: unknown,
) {
  const { resource, custody } = collection;
  return change(call, async () => {
    const { body, holder } = await custody.admit(call, isJsonObject(given) ? given : {});
    if (!isJsonObject(given)) throw invalid("The request body must be a JSON object.");
    const changes = parseCreate(resource, { ...body, uuid: body.uuid ?? crypto.randomUUID() }, call.version);
    const edit = { ...startEdit(call, { row: resource.build(changes), holder }), changes };
    await collection.save?.(edit);
    return plan(collection, "create", edit, [resource.insert(edit.row)]);
  });
}

/** `amend` gives the values that change, from the row as it is now. */
export function updateRow<Own extends Fields, Holder>(
  call: Call,
  collection: Collection<Own, Holder>,
  amend: (row: Row<Own>) => Partial<Row<Own>>,
  patch: Operation[] = [],
) {
  const { resource, custody, subject } = collection;
  return change(call, async (): Promise<Plan<Row<Own>>> => {
    const { row: stored, holder } = await custody.find(call, call.param(subject), "update", patch);
    const before: Row<Own> = (await collection.reveal?.(call, stored)) ?? stored;
    const changes = amend(before);
    const amended: Row<Own> = { ...before, ...changes };
    const edit = { ...startEdit<Own, Holder>(call, { row: amended, holder }), before, changes, patch };
    await collection.save?.(edit);
    if (resource.changed(before, { ...before, ...changes }).length === 0)
      return { writes: [], entries: [], result: stored };
    const { row, writes } = resource.update(stored, edit.row);
    return plan(collection, "update", { ...edit, row }, writes);
  });
}

export const patchRow = <Own extends Fields, Holder>(
  call: Call,
  collection: Collection<Own, Holder>,
  patch: Operation[],
) => updateRow(call, collection, (row) => applyPatch(collection.resource, row, patch, call.version), patch);

export function deleteRow<Own extends Fields, Holder>(call: Call, collection: Collection<Own, Holder>) {
  const { resource, custody, subject } = collection;
  return change(call, async () => {
    const edit = startEdit(call, await custody.find(call, call.param(subject), "delete"));
    await collection.remove?.(edit);
    return plan(collection, "delete", edit, resource.remove(edit.row));
  });
}
