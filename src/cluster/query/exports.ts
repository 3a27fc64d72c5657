/** Exports are recorded only on their nodes, so this is the one query that asks hosts. */
import type { Context } from "../../context.ts";
import { sendToHost } from "../hosts/calling.ts";
import { nodes } from "../nodes/store.ts";
import { type Absence, field, hostNameField, NO_DATA, type Source, type Wanted } from "./field.ts";
import { keyedBy, type Site, siteQueries, sitesOf } from "./sites.ts";

const ANSWER_WAIT_MS = 10_000;

/** A node that cannot be asked has one item, which says why. */
interface ExportItem {
  node: string;
  name: string | Absence;
}

async function exportsAt(context: Context, { node, silence }: Site): Promise<ExportItem[]> {
  const order = { id: crypto.randomUUID(), subject: node.uuid, waitMs: ANSWER_WAIT_MS };
  const delivery = silence ? undefined : await sendToHost(context, node, order, "exports.list", {});
  const names = delivery?.status === "done" ? delivery.value.names : [silence ?? NO_DATA];
  return names.map((name) => ({ node: node.name, name }));
}

async function read(context: Context, { keys }: Wanted): Promise<ExportItem[]> {
  const sites = sitesOf(...(await context.db.read(...siteQueries(keyedBy(nodes.table, keys)))));
  return (await Promise.all(sites.map((site) => exportsAt(context, site)))).flat();
}

export const exportSource: Source<ExportItem> = {
  key: "node",
  fields: {
    node: hostNameField("Node", "Node name", (item) => item.node),
    export: field("Export", "text", "Export name", (item) => item.name),
  },
  read,
};
