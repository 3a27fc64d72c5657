import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { parsedBy } from "../../openapi/parsed-by.ts";
import { invalidInput } from "../conventions/errors.ts";
import * as is from "../conventions/scalars.ts";

export interface FixedIp {
  subnet_id: string;
  ip_address: string;
}

/** A request names an address, a subnet or both. */
export type AskedIp = Partial<FixedIp>;

/** The field has the type of what is stored. Its hook reads it as `AskedIp`, and completes it. */
export const asFixedIps = (asked: AskedIp[]): FixedIp[] => asked as FixedIp[];

const dictionary = v.custom<JsonObject>(
  isJsonObject,
  ({ input }) => `${is.quoted(input)} is not a dictionary`,
);

export const fixedIps = v.pipe(
  is.list(
    v.pipe(dictionary, v.object({ subnet_id: v.exactOptional(is.uuid), ip_address: v.exactOptional(is.ip) })),
  ),
  v.maxLength(1000, "Too many fixed IPs"),
  v.check((asked) => {
    const addresses = asked.flatMap((each) => each.ip_address ?? []);
    return new Set(addresses).size === addresses.length;
  }, "Duplicate IP address"),
  v.transform(asFixedIps),
);

/** Without a MAC, a pair is for the port's own. */
export const addressPairs = is.orEmpty(
  is.list(v.strictObject({ ip_address: v.exactOptional(is.ipOrCidr), mac_address: v.exactOptional(is.mac) })),
);
export type AddressPair = v.InferOutput<typeof addressPairs>[number];

const oneLine = (longest: number) => v.pipe(is.string(longest), v.regex(/^[^\r\n]*$/));

/** Only these may be blank, which tells DHCP to leave them out. */
const BLANKABLE = ["router", "classless-static-route"];

/** In an update, a null value removes the option. */
const dhcpOption = v.pipe(
  v.strictObject({
    opt_name: v.pipe(oneLine(64), v.regex(/\S/)),
    opt_value: v.nullable(oneLine(255)),
    ip_version: v.optional(v.pipe(is.integer(), v.values([4, 6])), 4),
  }),
  v.check((option) => option.opt_value?.trim() !== "" || BLANKABLE.includes(option.opt_name)),
);

function toDhcpOption(given: unknown) {
  const parsed = v.safeParse(dhcpOption, given);
  if (parsed.success) return parsed.output;
  throw invalidInput(
    `${is.quoted(given)} is not a DHCP option: it needs an opt_name and an opt_value of one line each, and may have an ip_version`,
  );
}

export const dhcpOptions = is.orEmpty(
  is.list(v.pipe(v.unknown(), v.transform(toDhcpOption), parsedBy(dhcpOption))),
);
export type DhcpOption = v.InferOutput<typeof dhcpOptions>[number];

/** Null stands for the empty text. */
export const orBlank = (text: is.Schema<string>): is.Schema<string> =>
  v.pipe(
    v.nullable(text),
    v.transform((given) => given ?? ""),
  );

export const profile = v.pipe(
  v.nullable(dictionary),
  v.transform((given): JsonObject => given ?? {}),
);

export const vnicType = is.oneOf([
  "normal",
  "direct",
  "macvtap",
  "baremetal",
  "direct-physical",
  "virtio-forwarder",
  "smart-nic",
  "vdpa",
  "accelerator-direct",
  "accelerator-direct-physical",
  "remote-managed",
]);

export const dnsName = is.textAs("PQDN or FQDN", (given) => {
  const name = given.toLowerCase();
  return name.length <= 255 && is.isDnsName(name) ? name : undefined;
});
