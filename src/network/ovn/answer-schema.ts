/** For the OpenAPI document: what `status.ts` answers. Much of it is passed on from the bridge. */
import { ovnCommands } from "../../bridges/protocol/ovn.ts";
import { answerOf } from "../../openapi/conversion.ts";
import * as s from "../../openapi/shapes.ts";

const maybeText = s.orNull(s.text);

export function shownStatus(): s.Schema {
  const { state, lastRepairs } = ovnCommands["ovn.status"].result.entries;
  const states = s.among([...state.options, "disconnected", "detached"]);
  const bridge = s.object({ name: s.text, state: states, ...s.each("database problem", maybeText) });
  return s.named(
    "OvnStatus",
    s.object({
      attached: s.flag,
      state: states,
      ...s.each("problem database schema_version bridge", maybeText),
      lag: s.orNull(s.object({ entries: s.integer, seconds: s.number })),
      ...s.each("pending_changes pending_rows repairs", s.orNull(s.integer)),
      warnings: s.texts,
      last_repairs: s.list(s.extended(answerOf(lastRepairs.item), { at: s.time })),
      bridges: s.list(bridge),
    }),
  );
}

export const shownPlan = (): s.Schema =>
  s.named(
    "OvnPlan",
    s.extended(answerOf(ovnCommands["ovn.plan"].result), { bridge: s.text, database: maybeText }),
  );
