import * as v from "valibot";
import type { Field } from "../../resources/field.ts";
import { parseCidr } from "../addresses/cidr.ts";
import { type IpVersion, ipOf, isLoopback } from "../addresses/ip.ts";
import { searchable } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";

export const versionField: Field<IpVersion> = { type: "integer", initial: 4, ...searchable };

export const ipVersion: Field<IpVersion> = {
  ...versionField,
  input: v.pipe(
    is.integer(),
    v.transform((given): unknown => given),
    is.oneOf([4, 6]),
  ),
  only: "create",
  required: true,
};

export const allocationPools = is.orEmpty(
  v.pipe(
    is.list(v.strictObject({ start: is.ip, end: is.ip })),
    v.maxLength(1000, "Too many allocation pools"),
  ),
);

/** A network with no host bits, outside the loopback range. */
const destination = is.textAs("CIDR", (text) => {
  const cidr = parseCidr(text);
  const address = cidr && ipOf(text.slice(0, text.indexOf("/")));
  const isRoutable = address && address.value === cidr.first && !isLoopback(address);
  return isRoutable ? is.toCidr(text) : undefined;
});

export const hostRoute = v.strictObject({ destination, nexthop: is.ip });
export const hostRoutes = is.orEmpty(is.uniqueList(hostRoute));

export const ipv6Mode = v.nullable(is.oneOf(["dhcpv6-stateful", "dhcpv6-stateless", "slaac"]));
