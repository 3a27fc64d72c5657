/** What an operator did at a bridge's own command line reaches the record here, once however often it is sent. */
import type { SiteAction } from "../../bridges/protocol/roster.ts";
import type { Bridge } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { isAmong } from "../../resources/page.ts";
import { history } from "../history/store.ts";
import type { Draft } from "../nodes/draft.ts";
import { correctPower } from "./readings.ts";
import { changeUnlocked } from "./unlocked.ts";

function eventOf({ action, operator, at, cause }: SiteAction, bridge: Bridge): string {
  const what = action === "console" ? "opened the serial console" : `asked for power ${action}`;
  const told = `On site, ${operator} ${what} through bridge ${bridge.name} at ${new Date(at).toISOString()}.`;
  return cause ? `${told} It failed: ${cause}` : told;
}

async function record(draft: Draft, bridge: Bridge, sent: SiteAction[], skewMs: number): Promise<void> {
  const { node, context } = draft;
  const ids = sent.map(({ id }) => id);
  const known = await context.db.get(history.all(isAmong(history.table.uuid, ids)));
  const actions = sent.filter(
    ({ id }, at) => ids.indexOf(id) === at && !known.some(({ uuid }) => uuid === id),
  );
  for (const each of actions) {
    const row = history.build({
      uuid: each.id,
      node_uuid: node.uuid,
      severity: each.cause ? "ERROR" : "INFO",
      event: eventOf(each, bridge),
      event_type: "on_site",
      conductor: bridge.name,
      user: context.actor,
      state: node.provision_state,
      target_provision_state: node.target_provision_state,
    });
    draft.writes.push(history.insert(row));
    draft.recorded = true;
    draft.note("rackwire.node.on_site", { action: each.action, operator: each.operator, cause: each.cause });
  }

  const last = actions.findLast(({ action }) => action !== "console");
  if (!last) return;
  const state = last.power ? (`power ${last.power}` as const) : null;
  const isLatest = (node.updated_at ?? 0) <= last.at + skewMs;
  // Where it is unclear which change came last, the state is unknown, so that the next reading is recorded and not undone.
  correctPower(draft, isLatest || state === node.power_state ? state : null);
}

/** `now` is the bridge's clock. */
export async function recordSiteActions(
  context: Context,
  bridge: Bridge,
  actions: SiteAction[],
  now: number,
) {
  const skewMs = Date.now() - now;
  const uuids = actions.map(({ node }) => node);
  await changeUnlocked(context, bridge, uuids, (draft) => {
    const own = actions.filter(({ node }) => node === draft.node.uuid);
    return record(draft, bridge, own, skewMs);
  });
}
