/** What the inventory tab reads. An agent or a BMC wrote it, so any part may be missing or odd. */
import * as v from "valibot";

const maybe = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);
const text = maybe(v.pipe(v.string(), v.nonEmpty()));
const number = maybe(v.pipe(v.union([v.number(), v.pipe(v.string(), v.decimal())]), v.transform(Number)));
const flag = maybe(v.boolean());
const part = <Entries extends v.ObjectEntries>(entries: Entries) => maybe(v.object(entries));
const list = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.fallback(v.array(v.object(entries)), []);

export const inventorySchema = v.object({
  inventory: v.object({
    system_vendor: part({ manufacturer: text, product_name: text, serial_number: text }),
    cpu: part({ model_name: text, count: number, architecture: text, frequency: number }),
    memory: part({ physical_mb: number }),
    boot: part({ current_boot_mode: text }),
    bmc_address: text,
    disks: list({ name: text, size: number, rotational: flag, vendor: text, model: text, serial: text }),
    interfaces: list({
      name: text,
      mac_address: text,
      ipv4_address: text,
      ipv6_address: text,
      speed_mbps: number,
      has_carrier: flag,
    }),
  }),
  plugin_data: part({ root_disk: part({ name: text }) }),
});
export type Inventory = v.InferOutput<typeof inventorySchema>;
