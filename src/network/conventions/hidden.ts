/** What a caller may not read of a row, it may not find out by filtering or sorting either. */
import { type SQL, sql } from "drizzle-orm";
import { networkRules } from "../policy.ts";
import { authorise, columnsOf, ruleFor } from "./authorising.ts";
import type { Collection, Session } from "./definition.ts";

/** Upstream's own tests have a member find its project's networks by these. */
const OPEN_TO_OWNER = /^get_network:provider:/;

/** For each of these attributes, the rows of which the caller may read it. 403 if not even of its own. */
export function whereShown(session: Session, of: Collection, attributes: string[]): SQL[] {
  const rules = attributes
    .map((name) => `${ruleFor("get", of)}:${name.replace(/^(not-)?tags(-any)?$/, "tags")}`)
    .filter((rule) => networkRules.has(rule));
  if (rules.length === 0) return [];
  const columns = columnsOf(session, of);
  const { projectId } = session.caller;
  return rules.flatMap((rule) => {
    const condition = session.access.where(rule, columns);
    if (!condition) return [];
    if (OPEN_TO_OWNER.test(rule)) return sql`(${condition} or ${columns.project_id} = ${projectId})`;
    authorise(session, rule, { project_id: projectId });
    return condition;
  });
}
