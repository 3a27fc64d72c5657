import { type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { plainValue } from "../../json.ts";
import { optionalInteger, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { identified, searchable } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { floatingIps } from "../floating-ips/store.ts";
import { ports } from "../ports/store.ts";

const HIGHEST_PORT = 65_535;

const port = v.nullable(is.integer(1, HIGHEST_PORT));

/** Always stored as `first:last`. */
const portRange = v.nullable(
  v.pipe(
    v.unknown(),
    v.transform((given) => (typeof plainValue(given) === "number" ? String(plainValue(given)) : given)),
    is.textAs("port range", (text) => {
      const [first = 0, last = first] = /^\d+(:\d+)?$/.test(text) ? text.split(":").map(Number) : [];
      return first >= 1 && first <= last && last <= HIGHEST_PORT ? `${first}:${last}` : undefined;
    }),
  ),
);

/** Each side always has its range, and has a port too if the range holds only one. */
export const portForwardings = new Resource({
  table: "port_forwardings",
  key: "uuid",
  fields: {
    ...identified,
    floatingip_id: text({ internal: true, index: true, references: () => floatingIps.table.uuid }),
    description: text({ input: is.string(1024), filterable: true }),
    protocol: text({
      input: is.oneOf(["dccp", "icmp", "ipv6-icmp", "sctp", "tcp", "udp"]),
      required: true,
      ...searchable,
    }),
    external_port: optionalInteger({ input: port, ...searchable }),
    external_port_range: optionalText({ input: portRange, ...searchable }),
    internal_port_id: text({
      input: is.uuid,
      required: true,
      index: true,
      references: () => ports.table.uuid,
      ...searchable,
    }),
    internal_ip_address: text({ input: is.ip, required: true }),
    internal_port: optionalInteger({ input: port }),
    internal_port_range: optionalText({ input: portRange }),
  },
});

export type PortForwarding = RowOf<typeof portForwardings>;

export type RangeName = "internal_port_range" | "external_port_range";

const first = (range: string) => `cast(${range} as integer)`;
const last = (range: string) => `cast(substr(${range}, instr(${range}, ':') + 1) as integer)`;

/** Whether the rows called `own` and `other` claim one port on that side. */
export const collide = (name: RangeName): SQL =>
  sql.raw(`own.uuid != other.uuid and own.protocol = other.protocol
    and ${first(`own.${name}`)} <= ${last(`other.${name}`)} and ${first(`other.${name}`)} <= ${last(`own.${name}`)}
    and ${
      name === "external_port_range"
        ? "own.floatingip_id = other.floatingip_id"
        : "own.internal_port_id = other.internal_port_id and own.internal_ip_address = other.internal_ip_address"
    }`);
