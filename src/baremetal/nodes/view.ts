import { and, type SQL, sql } from "drizzle-orm";
import type { Bridge } from "../../bridges/store.ts";
import type { Call } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import { bridgeOf, PLACEMENT_FIELDS } from "../conductors/placement.ts";
import { type Selection, show } from "../conventions/view.ts";
import { nodeTarget } from "./access.ts";
import { type Node, nodes } from "./store.ts";

const AVAILABLE_STATE_SINCE = 2;
const INSPECT_WAIT_SINCE = 39;

/** The stored fields that a view needs, whichever it shows. */
export const VIEW_NEEDS = [...PLACEMENT_FIELDS, "owner", "lessee"];

export const SUBRESOURCES = [
  { name: "ports", since: 1 },
  { name: "states", since: 14 },
  { name: "portgroups", since: 24 },
  { name: "volume", since: 32 },
];

/** Each has its own rule, because it tells a lessee about the infrastructure. */
const GUARDED_FIELDS = ["last_error", "reservation", "driver_info", "driver_internal_info"];

/** The stored fields that a view may show otherwise than they are. */
export const VIEW_ALTERS = [...GUARDED_FIELDS, "provision_state"];

const UNREDACTED = "baremetal:node:get:filter_threshold";

/** An order tells of the values, so nodes are not sorted by a field that is redacted in any of them. */
export async function requireSortable(call: Call, name: string, listed: SQL | undefined): Promise<void> {
  if (!GUARDED_FIELDS.includes(name)) return;
  const rule = `baremetal:node:get:${name}`;
  const allowed = [UNREDACTED, rule].map((each) => call.access.where(each, nodeTarget(nodes.table)));
  if (allowed.includes(undefined)) return;
  const redacted = await call.db.get(nodes.one(and(listed, ...allowed.map((each) => sql`not (${each})`))));
  if (redacted) call.access.require(rule, nodeTarget(redacted));
}

/** Hides, in place, the guarded fields that the caller may not read. */
export function redact(call: Call, node: Node, view: JsonObject): JsonObject {
  const target = nodeTarget(node);
  if (call.access.allows(UNREDACTED, target)) return view;
  for (const name of GUARDED_FIELDS) {
    const rule = `baremetal:node:get:${name}`;
    if (!(name in view) || call.access.allows(rule, target)) continue;
    const notice = `** ${name === "last_error" ? "Value " : ""}Redacted - requires ${rule} permission. **`;
    view[name] = name.endsWith("_info") ? { content: notice } : notice;
  }
  return view;
}

export function viewNode(
  call: Call,
  node: Node,
  bridges: Bridge[],
  selection: Selection,
  whole: boolean,
): JsonObject {
  const path = `nodes/${node.uuid}`;
  const below = whole ? SUBRESOURCES.filter(({ since }) => call.version >= since) : [];
  const view = show(node, selection, call.base, path, below);
  if ("conductor" in view) view.conductor = bridgeOf(node, bridges)?.name ?? null;
  if (call.version < AVAILABLE_STATE_SINCE && view.provision_state === "available")
    view.provision_state = null;
  if (call.version < INSPECT_WAIT_SINCE && view.provision_state === "inspect wait")
    view.provision_state = "inspecting";
  return redact(call, node, view);
}
