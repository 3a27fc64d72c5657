/** The fields that say which traffic a rule lets through. Rules and default rules both have them. */
import * as v from "valibot";
import { type JsonObject, plainValue } from "../../json.ts";
import { optionalInteger, optionalText, text, type Values } from "../../resources/field.ts";
import { addressGroups } from "../address-groups/store.ts";
import { formatCidr, formatCidrAsGiven, parseIpOrCidr } from "../addresses/cidr.ts";
import { searchable } from "../conventions/attributes-schema.ts";
import { fault } from "../conventions/errors.ts";
import * as is from "../conventions/scalars.ts";
import { toProtocol } from "./protocols.ts";

/** `usual` is the JSON Schema that the OpenAPI document gives. */
const converted = <Value>(convert: (given: unknown) => Value, usual: JsonObject): is.Schema<Value> =>
  v.pipe(v.unknown(), v.transform(convert), v.metadata(usual));

const bare = (value: unknown) => is.quoted(value).slice(1, -1);

export const invalidPort = (port: unknown) =>
  fault(400, "SecurityGroupInvalidPortValue", `Invalid value for port ${bare(port)}`);

function toPort(given: unknown): number | null {
  const value = plainValue(given);
  if (value === null) return null;
  if (typeof value !== "object" && /^\d{1,5}$/.test(String(value)) && Number(value) <= 65535)
    return Number(value);
  throw invalidPort(value);
}

function toEthertype(given: unknown): string {
  if (typeof given === "string" && /^ipv[46]$/i.test(given)) return `IPv${given.at(-1)}`;
  throw fault(
    400,
    "SecurityGroupRuleInvalidEtherType",
    `Security group rule for ethertype ${is.quoted(given)} not supported. Allowed values are ['IPv4', 'IPv6'].`,
  );
}

function toPrefix(given: unknown): string | null {
  if (given === null || given === "") return null;
  const cidr = parseIpOrCidr(given);
  if (!cidr) throw fault(400, "InvalidCIDR", `Invalid CIDR ${bare(given)} given as IP prefix.`);
  return formatCidrAsGiven(given) ?? formatCidr(cidr);
}

const optionalId: is.Schema<string | null> = v.pipe(
  v.nullable(is.string()),
  v.transform((id) => id || null),
);

const port = converted(toPort, { type: ["integer", "null"], minimum: 0, maximum: 65535 });

export const matchFields = {
  direction: text({ input: is.oneOf(["ingress", "egress"]), required: true, ...searchable }),
  ethertype: {
    ...text({ input: converted(toEthertype, { type: "string", enum: ["IPv4", "IPv6"] }), ...searchable }),
    initial: "IPv4",
  },
  protocol: optionalText({
    input: converted(toProtocol, { type: ["string", "integer", "null"] }),
    ...searchable,
  }),
  /** For ICMP, these two are the type and the code. */
  port_range_min: optionalInteger({ input: port, ...searchable }),
  port_range_max: optionalInteger({ input: port, ...searchable }),
  remote_ip_prefix: optionalText({ input: converted(toPrefix, { type: ["string", "null"] }), ...searchable }),
  remote_group_id: optionalText({ input: optionalId, index: "sparse", ...searchable }),
  remote_address_group_id: optionalText({
    input: optionalId,
    index: "sparse",
    references: () => addressGroups.table.uuid,
    ...searchable,
  }),
};

export type Match = Values<typeof matchFields>;
