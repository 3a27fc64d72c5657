/** The little that the feed reads of the change log. Payloads can be large, so they stay in the database. */
import { type SQL, sql } from "drizzle-orm";
import { changeLog } from "../../../changelog/store.ts";
import type { Query } from "../../../db/database.ts";
import { textOrNull } from "../../../json.ts";
import { isAmong } from "../../../resources/page.ts";
import { ports } from "../../ports/store.ts";
import { prunedHours } from "../store.ts";

export interface Logged {
  type: string;
  /** The type's first word. */
  subject: string;
  id: string;
  /** The fields or settings that an update changed. Null if the resource was only bumped. */
  changed: string[] | null;
  network: string | null;
  /** A router interface's port, and a log's security group. */
  port: string | null;
  group: string | null;
  /** A port's device owners and the addresses of its pairs, before and after. */
  owners: string[];
  pairs: string[];
}

export const head: SQL = sql`select coalesce((select max(sequence) from ${changeLog}),
  (select max(last) from ${prunedHours}), 0)`;

/** The last entry, and the last that was pruned. */
export const extent = (): Query<{ last: number; pruned: number }> => ({
  statement: sql`select (${head}) as last, (select min(sequence) - 1 from ${changeLog}) as pruned`,
  decode: ([row]) => ({ last: Number(row?.last), pruned: Number(row?.pruned ?? row?.last) }),
});

const parsed = (text: unknown) => JSON.parse(String(text ?? null));

/** Those of the subjects, in the range `(after, until]`. */
export const entriesBetween = (after: number, until: number, subjects: string[]): Query<Logged[]> => ({
  statement: sql`select entry.type, subject, resource_id,
      case when entry.type = 'rackwire.settings.update' then (select json_group_array(key) from json_each(payload))
        when payload -> 'previous' is not null then (select json_group_array(key) from json_each(payload, '$.previous'))
      end as changed,
      coalesce(payload -> subject ->> 'network_id', payload ->> '$.router_interface.network_id', port.network_id) as network,
      payload ->> '$.router_interface.port_id' as port, payload ->> '$.log.resource_id' as "group",
      json_array(ifnull(payload ->> '$.port.device_owner', port.device_owner), payload ->> '$.previous.device_owner') as owners,
      json_array(payload -> '$.port.allowed_address_pairs', payload -> '$.previous.allowed_address_pairs') as pairs
    from (select type, substr(type, 1, instr(type, '.') - 1) as subject, resource_id, payload from ${changeLog}
      where sequence > ${after} and sequence <= ${until}) as entry
    left join ${ports.table} as port on subject = 'port' and port.uuid = resource_id
    where ${isAmong(sql`subject`, subjects)}`,
  decode: (rows) =>
    rows.map((row) => {
      const pairs: ({ ip_address: string }[] | null)[] = parsed(row.pairs);
      return {
        type: String(row.type),
        subject: String(row.subject),
        id: String(row.resource_id),
        changed: parsed(row.changed),
        network: textOrNull(row.network),
        port: textOrNull(row.port),
        group: textOrNull(row.group),
        owners: parsed(row.owners).filter(Boolean),
        pairs: pairs.flatMap((list) => list ?? []).map((pair) => pair.ip_address),
      };
    }),
});
