/** What a caller may not read of a row, it may not find out by filtering or sorting either. */
import type { SQL } from "drizzle-orm";
import { networkRules } from "../policy.ts";
import { authorise, ruleFor, targetOf } from "./authorising.ts";
import type { Collection, Session } from "./definition.ts";
import { expressionsOf } from "./reading.ts";

/** For each of these attributes, the rows of which the caller may read it. 403 if not even of its own. */
export function whereShown(session: Session, of: Collection, attributes: string[]): SQL[] {
  const rules = attributes
    .map((name) => `${ruleFor("get", of)}:${name.replace(/^(not-)?tags(-any)?$/, "tags")}`)
    .filter((rule) => networkRules.has(rule));
  if (rules.length === 0) return [];
  const columns = targetOf(session, of, expressionsOf(session, of));
  return rules.flatMap((rule) => {
    const condition = session.access.where(rule, columns);
    if (condition) authorise(session, rule, { project_id: session.caller.projectId });
    return condition ?? [];
  });
}
