import { eq, or } from "drizzle-orm";
import { json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";

/** Ganeti's own networks, which are pools of addresses. The addresses that NICs hold are claims. */
export const networks = new Resource({
  table: "cluster_networks",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    name: text({ unique: true }),
    network: text(),
    gateway: optionalText(),
    network6: optionalText(),
    gateway6: optionalText(),
    mac_prefix: optionalText(),
    /** The addresses that the pool does not give out. */
    reserved: json<string[]>([]),
    tags: json<string[]>([]),
  },
});

export type Network = RowOf<typeof networks>;

export const networkNamed = (name: string) =>
  networks.one(or(eq(networks.table.name, name), eq(networks.table.uuid, name)));
