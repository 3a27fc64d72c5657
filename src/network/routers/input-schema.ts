/** What a request may say about a router's gateways and routes. */

import * as v from "valibot";
import { isJsonObject } from "../../json.ts";
import { parsedBy } from "../../openapi/parsed-by.ts";
import * as is from "../conventions/scalars.ts";
import { fixedIps } from "../ports/input-schema.ts";
import { hostRoute } from "../subnets/input-schema.ts";

/** Each gateway is a port, and one change must be able to write them all. */
export const MOST_GATEWAYS = 16;

const gateway = v.pipe(
  v.custom<object>(isJsonObject, ({ input }) => `${is.quoted(input)} is not a dictionary`),
  v.strictObject({
    network_id: is.uuid,
    enable_snat: v.exactOptional(is.boolean),
    external_fixed_ips: v.exactOptional(fixedIps),
    qos_policy_id: v.exactOptional(v.nullable(is.uuid)),
  }),
);
export type GatewayInfo = v.InferOutput<typeof gateway>;

const isBlank = (given: unknown) => isJsonObject(given) && Object.keys(given).length === 0;

/** `{}` stands for none, as null does. */
export const gatewayInfo: is.Schema<GatewayInfo | null> = v.pipe(
  v.unknown(),
  v.transform((given) => (isBlank(given) ? null : given)),
  v.nullable(gateway),
  parsedBy(v.nullable(v.union([gateway, v.strictObject({})]))),
);

export const gatewayList: is.Schema<GatewayInfo[]> = v.pipe(
  v.unknown(),
  v.transform((given): unknown => (isBlank(given) || given === null ? [] : given)),
  is.list(gateway),
  v.maxLength(MOST_GATEWAYS, `A router can have at most ${MOST_GATEWAYS} gateways`),
);

export const routeList = is.orEmpty(is.list(hostRoute));
