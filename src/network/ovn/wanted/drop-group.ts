/** The one group of all ports with port security. It drops what no security group allows. */
import { sql } from "drizzle-orm";
import { DROP_GROUP } from "../../../bridges/protocol/ovn-tables.ts";
import { logs } from "../../logs/store.ts";
import { dropAcls, logging, loggingReplies, logOf, meters } from "./acl-logging.ts";
import type { Kind } from "./kind.ts";

const PRIORITY = 1000;

const itself = sql`select ${DROP_GROUP} as id`;

export const dropGroupKind: Kind<{ anyLog: number; log: string | null }> = {
  name: "default",
  all: itself,
  reachedBy: { log: () => itself },
  facts: sql`select json_object('anyLog', exists (select 1 from ${logs.table}),
    'log', ${logOf("DROP", sql`log.resource_id is null and log.target_id is null`)})`,
  wants: ({ anyLog, log }, settings) => ({
    rows: [
      { table: "Port_Group", columns: { name: DROP_GROUP } },
      ...dropAcls(DROP_GROUP, PRIORITY, log ? { ...logging(log, true), ...loggingReplies(log) } : {}),
      ...(anyLog ? meters(settings) : []),
    ],
  }),
};
