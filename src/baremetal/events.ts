/** Who may read the bare metal API's events. */
import { type Audience, byPrefix, type Logged, type Subject, type Viewer } from "../changelog/audience.ts";
import { textOrNull } from "../json.ts";
import type { Target } from "../policy/evaluate.ts";
import { isLogicalName, toUuid } from "./conventions/scalars.ts";
import { isNode, nodeTarget } from "./nodes/access.ts";
import { nodes } from "./nodes/store.ts";

const RULES = {
  "baremetal.": "node:get",
  "baremetal.port.": "port:get",
  "baremetal.portgroup.": "portgroup:get",
  "baremetal.volume": "volume:get",
  "baremetal.allocation.": "allocation:get",
  "baremetal.runbook.": "runbook:get",
  "baremetal.chassis.": "chassis:get",
  "baremetal.deploytemplate.": "deploy_template:get",
  "baremetal.inspectionrule.": "inspection_rule:get",
  // These tell of the infrastructure, as a node's history does.
  "rackwire.node.": "node:history:get",
  "rackwire.node.step.end": "node:get",
  "rackwire.node.vif.": "node:vif:list",
};

function targetOf({ type, projects: [first = null, second = null], payload }: Logged): Target {
  // The first entries of nodes did not say which of the two their one project was.
  const isUnsure = type.includes(".node.") && !("owner" in payload) && second === null;
  const node = isUnsure
    ? { owner: null, lessee: first }
    : { owner: first, lessee: second ?? textOrNull(payload.lessee) };
  return { ...nodeTarget(node), "allocation.owner": first, "runbook.owner": first };
}

export const baremetalEvents: Audience = {
  claims: (type) => byPrefix(RULES, type) !== undefined,
  open: ({ access }) => ({
    isWide: Object.values(RULES).some((rule) => access.allows(`baremetal:${rule}`)),
    view(entry) {
      const target = targetOf(entry);
      const allows = (rule: string | undefined) => access.allows(`baremetal:${rule}`, target);
      if (!allows(byPrefix(RULES, entry.type))) return undefined;
      if (!entry.type.includes(".node.")) return entry.payload;
      if (!allows("node:get")) return undefined;
      if (allows("node:get:filter_threshold") || allows("node:get:last_error")) return entry.payload;
      const { last_error: _error, cause: _cause, ...rest } = entry.payload;
      return rest;
    },
  }),
};

export async function nodeSubject({ db, access }: Viewer, ident: string): Promise<Subject | undefined> {
  if (!toUuid(ident) && !isLogicalName(ident)) return undefined;
  const node = await db.get(nodes.one(isNode(ident, Number.POSITIVE_INFINITY)));
  const isVisible = node && access.allows("baremetal:node:get", nodeTarget(node));
  return isVisible ? { id: node.uuid, name: node.name } : undefined;
}
