import { type Bridge, machineBridges } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import { observingQuery } from "../../epoch/interface.ts";
import { isAmong } from "../../resources/page.ts";
import { currentSettings } from "../../settings/store.ts";
import { trimHistory } from "../history/store.ts";
import { keepStamp } from "../importing/stamp.ts";
import { Draft } from "../nodes/draft.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { isOnRoster } from "./roster.ts";

function writesOf(before: Node, draft: Draft, observing: boolean) {
  if (draft.entries.length === 0) return [];
  const isChanged = nodes.changed(before, draft.node).length > 0;
  return [
    ...draft.writes,
    ...(draft.recorded ? [trimHistory(before.uuid)] : []),
    ...(isChanged ? nodes.update(before, draft.node).writes : [nodes.unchanged(before)]),
    ...(isChanged && observing ? keepStamp(before) : []),
  ];
}

/**
 * Changes those of these nodes that are the bridge's, in one batch and without their objects: nobody waits for
 * it, and the guards on their revisions keep it from overwriting anything. The rule sees no more than the node's
 * own row, and must start no work.
 */
export function changeUnlocked<Result>(
  given: Context,
  bridge: Bridge,
  uuids: string[],
  rule: (draft: Draft) => Result | Promise<Result>,
): Promise<Result[]> {
  const context = { ...given, actor: `bridge:${bridge.name}` };
  return change(context, async () => {
    const [found, all, observing] = await context.db.read(
      nodes.all(isAmong(nodes.table.uuid, uuids)),
      machineBridges(),
      observingQuery(),
    );
    const settings = await currentSettings.get(context.db);
    const rest = { ports: [], children: [], allocation: undefined, bridges: all, settings };
    const drafts = found
      .filter((node) => isOnRoster(node, bridge))
      .map((node) => ({ node, draft: new Draft(context, { ...rest, node }) }));
    const result = await Promise.all(drafts.map(({ draft }) => rule(draft)));
    return {
      writes: drafts.flatMap(({ node, draft }) => writesOf(node, draft, observing)),
      entries: drafts.flatMap(({ draft }) => draft.entries),
      result,
    };
  });
}
