/** What a log adds to the ACLs that it covers, and the meters that bound it. */
import { type SQL, sql } from "drizzle-orm";
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import { OWN_MARK } from "../../../bridges/protocol/ovn-tables.ts";
import type { Settings } from "../../../settings/definition.ts";
import { logs } from "../../logs/store.ts";
import { neutronName, portGroup } from "./names.ts";

const meterName = (stateful: boolean) => (stateful ? "acl_log_meter" : "acl_log_meter_stateless");

/** The id of the oldest log that wants such events and meets the condition. An ACL can name only one. */
export const logOf = (event: "ACCEPT" | "DROP", condition: SQL): SQL =>
  sql`(select log.uuid from ${logs.table} as log
    where log.enabled and log.event in ('ALL', ${event}) and (${condition}) order by log.id limit 1)`;

export const logging = (log: string, stateful: boolean): WantedRow["columns"] => ({
  log: true,
  name: neutronName(log),
  severity: "info",
  meter: meterName(stateful),
});

/** Logs the replies too. They are told apart by a label, which is taken from an id. */
export const loggingReplies = (id: string): WantedRow["columns"] => ({
  label: Number.parseInt(id.slice(0, 8), 16) || 1,
  options: { "log-related": "true" },
});

export const dropAcls = (group: string, priority: number, more: WantedRow["columns"]): WantedRow[] =>
  Object.entries({ "from-lport": "inport", "to-lport": "outport" }).map(([direction, side]) => ({
    table: "ACL",
    columns: {
      direction,
      priority,
      match: `${side} == @${group} && ip`,
      action: "drop",
      log: false,
      external_ids: OWN_MARK,
      ...more,
    },
    parent: { ...portGroup(group), column: "acls" },
  }));

/** A stateless ACL logs each direction by itself, so its meter is half as wide. */
export const meters = (settings: Settings): WantedRow[] =>
  [true, false].flatMap((stateful): WantedRow[] => {
    const name = meterName(stateful);
    const share = (limit: number) => (stateful ? limit : Math.floor(limit / 2));
    const external_ids = { "neutron:device_owner": "logging-plugin" };
    return [
      { table: "Meter", columns: { name, unit: "pktps", fair: true, external_ids } },
      {
        table: "Meter_Band",
        columns: {
          action: "drop",
          rate: share(settings.ovn_log_rate_limit),
          burst_size: share(settings.ovn_log_burst_limit),
        },
        parent: { table: "Meter", key: name, column: "bands" },
      },
    ];
  });
