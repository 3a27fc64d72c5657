import { and, eq, not, type SQL, sql } from "drizzle-orm";
import { json, optionalFlag, optionalInteger, optionalText, text } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { nodes } from "../nodes/store.ts";

/** From the machine's attribute registry. The `fake` interface, the only one that gives settings, has none. */
const registry = { since: 74, virtual: true } as const;

export const biosSettings = new Resource({
  table: "bios_settings",
  key: "name",
  uniqueTogether: [["node_uuid", "name"]],
  fields: {
    node_uuid: text({ internal: true, references: () => nodes.table.uuid }),
    name: text({ summary: true }),
    value: optionalText({ summary: true }),
    attribute_type: optionalText(registry),
    allowable_values: json<string[]>([], registry),
    lower_bound: optionalInteger(registry),
    upper_bound: optionalInteger(registry),
    min_length: optionalInteger(registry),
    max_length: optionalInteger(registry),
    read_only: optionalFlag(registry),
    reset_required: optionalFlag(registry),
    unique: optionalFlag(registry),
  },
});

export type BiosSetting = RowOf<typeof biosSettings>;

const { table } = biosSettings;

export const settingsOfNode = (node: string, name?: string) =>
  biosSettings.all(and(eq(table.node_uuid, node), name === undefined ? undefined : eq(table.name, name)));

/** Afterwards the node has exactly these. */
export function replaceSettings(node: string, settings: { name: string; value: string | null }[]): SQL[] {
  const now = Date.now();
  const others = not(
    isAmong(
      table.name,
      settings.map(({ name }) => name),
    ),
  );
  return [
    sql`delete from ${table} where ${and(eq(table.node_uuid, node), others)}`,
    sql`insert into ${table} (node_uuid, name, value, created_at)
      select ${node}, given.value ->> 'name', given.value ->> 'value', ${now}
      from json_each(${JSON.stringify(settings)}) as given where true
      on conflict (node_uuid, name) do update set value = excluded.value, updated_at = ${now}
      where value is not excluded.value`,
  ];
}
