import { and, eq, not, type SQL, sql } from "drizzle-orm";
import { json, optionalFlag, optionalInteger, optionalText, text } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { nodes } from "../nodes/store.ts";

/** From the machine's attribute registry, if it has one. */
const registry = { since: 74 } as const;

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

const REPORTED = [
  "value",
  "attribute_type",
  "allowable_values",
  "lower_bound",
  "upper_bound",
  "min_length",
  "max_length",
  "read_only",
  "reset_required",
  "unique",
] as const;

export type GivenSetting = Pick<BiosSetting, "name"> & Partial<Pick<BiosSetting, (typeof REPORTED)[number]>>;

/** Afterwards the node has exactly these. */
export function replaceSettings(node: string, settings: GivenSetting[]): SQL[] {
  const now = Date.now();
  const names = settings.map(({ name }) => name);
  const rows = JSON.stringify(
    settings.map((each) => ({ ...each, allowable_values: each.allowable_values ?? [] })),
  );
  const each = (form: (column: string) => string) => sql.raw(REPORTED.map(form).join(", "));
  const [stored, incoming] = [each((column) => `"${column}"`), each((column) => `excluded."${column}"`)];
  return [
    sql`delete from ${table} where ${and(eq(table.node_uuid, node), not(isAmong(table.name, names)))}`,
    sql`insert into ${table} (node_uuid, name, created_at, ${stored})
      select ${node}, given.value ->> 'name', ${now}, ${each((column) => `given.value ->> '${column}'`)}
      from json_each(${rows}) as given where true
      on conflict (node_uuid, name) do update set (${stored}) = (${incoming}), updated_at = ${now}
      where (${stored}) is not (${incoming})`,
  ];
}
