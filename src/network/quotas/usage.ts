/** Usage is counted, never kept, so it cannot drift and nothing is reserved. */
import { type SQL, sql } from "drizzle-orm";
import type { Session } from "../conventions/definition.ts";
import { DEFAULT_QUOTAS, type QuotaName } from "../settings-schema.ts";
import { storedLimit } from "./store.ts";
import { mostInUse } from "./tallies.ts";

export const defaultLimits = ({ settings }: Session) => ({ ...DEFAULT_QUOTAS, ...settings.network_quotas });

const tableOf = ({ registry }: Session, name: QuotaName) =>
  registry.collections.find((collection) => collection.quota === name)?.resource.table;

export function usageOf(session: Session, name: QuotaName, project: SQL): SQL {
  const counter = session.registry.features.find((feature) => feature.usage?.[name])?.usage?.[name];
  if (counter) return sql`(${counter(project)})`;
  const table = tableOf(session, name);
  return table
    ? sql`(select count(*) from ${table} as counted where counted.project_id = ${project})`
    : sql`0`;
}

/** Whether any project would pass its limit with one more for each time that it is named. */
export function wouldExceed(session: Session, name: QuotaName, projects: string[]): SQL {
  const project = sql`wanted.project`;
  const table = tableOf(session, name);
  const bound = table ? mostInUse(table, name, project) : sql`null`;
  return sql`exists (select 1 from (
      select project, more, ifnull(${storedLimit(sql`asked.project`, name)}, ${defaultLimits(session)[name]}) as most
      from (select value as project, count(*) as more from json_each(${JSON.stringify(projects)}) group by value) as asked
    ) as wanted where iif(most < 0 or ${bound} + more <= most, false, ${usageOf(session, name, project)} + more > most))`;
}
