/** Ganeti's parameters, through the checks that a request's go through. */
import { DISK_TEMPLATES } from "../../bridges/protocol/disks.ts";
import type { Hypervisor } from "../../bridges/protocol/guests.ts";
import type { JsonObject } from "../../json.ts";
import { CLUSTER_DEFAULTS } from "../config/config-schema.ts";
import { type Cluster, clusters } from "../config/store.ts";
import { changedParameters } from "../os/parameters.ts";
import { backendOverrides, hypervisorOverrides, nicOverrides } from "../parameters/checking.ts";
import { diskOverrides, nodeOverrides } from "../parameters/host-parameters.ts";
import type { DiskParameters } from "../parameters/parameter-schema.ts";
import { policyOverrides } from "../parameters/policy-changes.ts";
import { isEmpty } from "../parameters/typing.ts";
import type { Losses } from "./carrying.ts";

/** The checks fill in from a cluster. With this one each value is judged alone, and a dry run judges alike. */
const bare = (): Cluster => ({ ...clusters.build({}), params: CLUSTER_DEFAULTS });

export const carryBackend = (losses: Losses, given: JsonObject) =>
  losses.each("beparams", given, (one) => backendOverrides(bare(), {}, one));

/** As a whole, since a NIC with only some of them would be on another network. */
export const carryNic = (given: JsonObject) => nicOverrides(bare(), {}, given);

export const carryNode = (losses: Losses, given: JsonObject) =>
  losses.each("ndparams", given, (one) => nodeOverrides({}, one));

export const carryPolicy = (losses: Losses, given: JsonObject) =>
  losses.each("ipolicy", given, (one) => policyOverrides(bare(), {}, one));

export const carryOs = (losses: Losses, field: string, given: JsonObject) =>
  losses.each(field, given, (one) => changedParameters({}, one));

export const carryHypervisor = (
  losses: Losses,
  field: string,
  [hypervisor, level]: [Hypervisor, "cluster" | "instance"],
  given: JsonObject,
) => losses.each(field, given, (one) => hypervisorOverrides(hypervisor, {}, one, level));

/** Other templates' parameters go unmentioned: the templates themselves are reported where they are used. */
export function carryDisks(losses: Losses, given: Record<string, JsonObject>): DiskParameters {
  const entries = DISK_TEMPLATES.filter((template) => !isEmpty(given[template])).map((template) => [
    template,
    losses.each(`diskparams.${template}`, given[template] ?? {}, (one) => ({
      ...diskOverrides({}, { [template]: one })[template],
    })),
  ]);
  return Object.fromEntries(entries);
}
