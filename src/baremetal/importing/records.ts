/** What is on record of a machine: its history, BIOS settings, firmware and inventory. An item holds one node's. */
import { eq, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { checkRowSize } from "../../db/database.ts";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { Call } from "../../http/route.ts";
import {
  type BatchPlan,
  type BatchPlanner,
  type Dropped,
  type Outcome,
  skippedFor,
} from "../../imports/interface.ts";
import type { JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import { biosSettings } from "../bios/store.ts";
import { object, string, uuid } from "../conventions/scalars.ts";
import { firmwareComponents } from "../firmware/store.ts";
import { history, MOST_EVENTS, trimHistory } from "../history/store.ts";
import { loadInventory, saveInventory } from "../inspection/blobs.ts";
import { withoutSecrets } from "./masks.ts";
import { type Outline, Parents } from "./parents.ts";
import { type Form, readRow, textOf } from "./reading.ts";
import { isAsImported } from "./stamp.ts";

export interface Recording {
  outcome: Outcome["outcome"];
  writes?: SQL[];
  prepare?(): Promise<unknown>;
}

interface Subject {
  call: Call;
  parents: Parents;
  node: Outline<"node">;
  item: JsonObject;
  dropped: Dropped[];
}

const KEPT = "Its node was changed in Rackwire, whose record differs.";

export const recordPlanner =
  (part: string, planOne: (subject: Subject) => Promise<Recording>): BatchPlanner =>
  async (call, { items, planned }) => {
    const parents = await Parents.read(call.db, planned, items);
    const plan: BatchPlan = { outcomes: [], writes: [], entries: [] };
    const blobs: Recording["prepare"][] = [];
    for (const item of items) {
      const label: Pick<Outcome, "id" | "name"> = { id: textOf(item.node_uuid) };
      try {
        const node = parents.need("node", parseInput(uuid, item.node_uuid, "node_uuid"));
        label.name = node.name;
        const dropped: Dropped[] = [];
        const { outcome, writes = [], prepare } = await planOne({ call, parents, node, item, dropped });
        plan.outcomes.push({ ...label, outcome, dropped, ...(outcome === "kept" && { reason: KEPT }) });
        if (outcome === "unchanged" || outcome === "kept") continue;
        blobs.push(prepare);
        plan.writes.push(...writes);
        plan.entries.push({
          type: "rackwire.node.import",
          resourceId: node.uuid,
          projects: [node.owner, node.lessee],
          payload: { name: node.name, owner: node.owner, lessee: node.lessee, part },
        });
      } catch (error) {
        plan.outcomes.push(skippedFor(error, label));
      }
    }
    return { ...plan, prepare: async () => void (await Promise.all(blobs.map((save) => save?.()))) };
  };

function outcomeOf({ node }: Subject, isStored: boolean, isSame: boolean): Outcome["outcome"] {
  if (isSame) return "unchanged";
  if (!isStored) return "created";
  return isAsImported(node) ? "updated" : "kept";
}

function rowsOf<Own extends Fields>(form: Form<Own>, { item, node, dropped }: Subject) {
  const { key } = form.resource;
  const rows = parseInput(v.array(object), item.list, "list").map((document) => {
    const lost: Dropped[] = [];
    const row = { ...readRow(form, document, lost), node_uuid: node.uuid };
    dropped.push(...lost.map((each) => ({ ...each, field: `${document[key]}.${each.field}` })));
    return row;
  });
  if (new Set(rows.map((row: JsonObject) => row[key])).size < rows.length)
    throw invalid(`Two of them have the same ${key}.`);
  // They are bound as one text, in which their own quotes are escaped once more.
  checkRowSize([JSON.stringify(JSON.stringify(rows))]);
  return rows;
}

/** The node's list is the source's, whole. */
const replacing =
  <Own extends Fields>(form: Form<Own>) =>
  async (subject: Subject): Promise<Recording> => {
    const { resource } = form;
    const ofNode = sql`node_uuid = ${subject.node.uuid}`;
    const rows = rowsOf(form, subject);
    const stored = await subject.call.db.get(resource.all(ofNode));
    const contents = (list: JsonObject[]) =>
      String(list.map((row) => JSON.stringify({ ...row, revision: 0, created_at: 0, updated_at: 0 })).sort());
    return {
      outcome: outcomeOf(subject, stored.length > 0, contents(stored) === contents(rows)),
      writes: [sql`delete from ${resource.table} where ${ofNode}`, ...resource.insertAll(rows)],
    };
  };

export const biosPlanner = recordPlanner(
  "BIOS settings",
  replacing({
    resource: biosSettings,
    schemas: { allowable_values: v.array(string(65_535)) },
    expendable: ["allowable_values", "lower_bound", "upper_bound", "min_length", "max_length"],
  }),
);

export const firmwarePlanner = recordPlanner("firmware", replacing({ resource: firmwareComponents }));

/** Events are only ever added. */
export const historyPlanner = recordPlanner("history", async (subject) => {
  const { call, node, dropped } = subject;
  const schemas = { uuid, severity: v.picklist(["INFO", "WARNING", "ERROR"]) };
  const events = rowsOf({ resource: history, schemas, expendable: ["severity"] }, subject);
  if (events.length > MOST_EVENTS)
    dropped.push({ field: "older events", reason: `Rackwire keeps a node's newest ${MOST_EVENTS}.` });
  const stored = await call.db.get(history.all(eq(history.table.node_uuid, node.uuid)));
  const known = new Set(stored.map((event) => event.uuid));
  // Those that were trimmed do not come back.
  const since = stored.length < MOST_EVENTS ? 0 : Math.min(...stored.map((event) => event.created_at ?? 0));
  const added = events
    .toSorted((one, other) => (one.created_at ?? 0) - (other.created_at ?? 0))
    .slice(-MOST_EVENTS)
    .filter((event) => !known.has(event.uuid) && (event.created_at ?? 0) >= since);
  return {
    outcome: added.length === 0 ? "unchanged" : stored.length === 0 ? "created" : "updated",
    writes: [...history.insertAll(added), trimHistory(node.uuid)],
  };
});

export const inventoryPlanner = recordPlanner("inventory", async (subject) => {
  const { call, node, item, dropped } = subject;
  const lost: string[] = [];
  const part = (name: string) => withoutSecrets(name, parseInput(object, item[name] ?? {}, name), lost);
  const report = { inventory: part("inventory"), plugin_data: part("plugin_data") };
  dropped.push(...lost.map((field) => ({ field, reason: "Rackwire keeps no secret in an inventory." })));
  const stored = await loadInventory(call.env, node.uuid);
  return {
    outcome: outcomeOf(subject, stored !== undefined, stored === JSON.stringify(report)),
    prepare: () => saveInventory(call.env, node.uuid, report),
  };
});
