import * as v from "valibot";
import type { Field } from "../../resources/field.ts";
import { formatCidr, parseCidr, parseIpOrCidr } from "../addresses/cidr.ts";
import { type IpVersion, ipOf, isLoopback, keyOf } from "../addresses/ip.ts";
import { searchable } from "../conventions/attributes-schema.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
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
    v.transform((pools) => pools.sort((a, b) => (keyOf(ipOf(a.start)) < keyOf(ipOf(b.start)) ? -1 : 1))),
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
export const hostRoutes = is.orEmpty(
  v.pipe(
    is.uniqueList(hostRoute),
    v.transform((routes) => routes.sort((a, b) => (a.destination < b.destination ? -1 : 1))),
  ),
);

/** The network's canonical text. A bare address is a network of one. */
export function toNetwork(given: unknown): string {
  const cidr = parseIpOrCidr(given);
  if (!cidr) throw invalidInput(`${is.quoted(given)} is not in a CIDR format`);
  return formatCidr(cidr);
}

export const subnetCidr = v.pipe(
  v.unknown(),
  v.transform((given) => (given === null ? "" : toNetwork(given))),
  v.metadata({ type: ["string", "null"] }),
);

function toServiceType(given: unknown): string {
  if (typeof given !== "string") {
    throw fault(
      400,
      "InvalidInputSubnetServiceType",
      `Subnet service type ${is.quoted(given)} is not a string.`,
    );
  }
  // Upstream, by a slip, takes whatever starts with a letter of `compute:`, and yet not `baremetal:`.
  if (/^([a-z]+:|[compute:])/.test(given)) return given;
  const message = `Subnet service type ${is.quoted(given)} does not correspond to a valid device owner.`;
  throw fault(400, "InvalidSubnetServiceType", message);
}

export const serviceTypes = is.orEmpty(
  v.pipe(
    is.uniqueList(
      v.pipe(
        v.unknown(),
        v.transform((given): unknown => toServiceType(given)),
        is.string(),
      ),
    ),
    v.maxLength(100, "Too many service types"),
  ),
);

export const ipv6Mode = v.nullable(is.oneOf(["dhcpv6-stateful", "dhcpv6-stateless", "slaac"]));
