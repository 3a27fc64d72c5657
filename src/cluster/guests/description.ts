import * as v from "valibot";
import { type Guest, type GuestNic, nic as nicSchema } from "../../bridges/protocol/guests.ts";
import { describeDisks } from "../disks/description.ts";
import type { Instance, Nic } from "../instances/store.ts";
import type { JobContext } from "../jobs/opcode.ts";
import { describeSeed } from "../os/seed.ts";
import { backendParameters, hypervisorParameters, nicParameters } from "../parameters/filled.ts";

export const describeNic = ({ cluster }: JobContext, nic: Nic): GuestNic =>
  v.parse(nicSchema, { ...nic, ...nicParameters(cluster, nic) });

/** The instance, as the host of `node` is to run it. */
export async function describeGuest(context: JobContext, instance: Instance, node: string): Promise<Guest> {
  const { maxmem, vcpus } = backendParameters(context.cluster, instance);
  return {
    uuid: instance.uuid,
    name: instance.name,
    hypervisor: instance.hypervisor,
    memory: maxmem,
    vcpus,
    hvparams: hypervisorParameters(context.cluster, instance),
    disks: await describeDisks(context, instance, node),
    nics: instance.nics.map((nic) => describeNic(context, nic)),
    seed: await describeSeed(context, instance),
  };
}
