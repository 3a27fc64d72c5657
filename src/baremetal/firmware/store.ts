import { eq, type SQL, sql } from "drizzle-orm";
import type { ReportedFirmware } from "../../bridges/protocol/commands.ts";
import { optionalText, text } from "../../resources/field.ts";
import { Resource } from "../../resources/resource.ts";
import { nodes } from "../nodes/store.ts";

const identity = { since: 114 } as const;

export const firmwareComponents = new Resource({
  table: "firmware_components",
  key: "component",
  uniqueTogether: [["node_uuid", "component"]],
  fields: {
    node_uuid: text({ internal: true, references: () => nodes.table.uuid }),
    component: text(),
    initial_version: text(),
    current_version: text(),
    last_version_flashed: optionalText(),
    vendor: optionalText(identity),
    model: optionalText(identity),
    serial_number: optionalText(identity),
  },
});

const { table } = firmwareComponents;

export const componentsOfNode = (node: string) => firmwareComponents.all(eq(table.node_uuid, node));

/** One that is not reported is kept: some BMCs see the network cards only while the machine is on. */
export function recordComponents(node: string, components: ReportedFirmware[]): SQL {
  const now = Date.now();
  return sql`insert into ${table}
      (node_uuid, component, initial_version, current_version, vendor, model, serial_number, created_at)
    select ${node}, value ->> 'component', value ->> 'version', value ->> 'version',
      value ->> 'vendor', value ->> 'model', value ->> 'serial', ${now}
    from json_each(${JSON.stringify(components)}) where true
    on conflict (node_uuid, component) do update set
      last_version_flashed = iif(current_version = excluded.current_version, last_version_flashed, excluded.current_version),
      current_version = excluded.current_version, vendor = excluded.vendor, model = excluded.model,
      serial_number = excluded.serial_number, updated_at = ${now}
    where (current_version, vendor, model, serial_number)
      is not (excluded.current_version, excluded.vendor, excluded.model, excluded.serial_number)`;
}
