import type { Context } from "../../context.ts";
import { execFailed, unknownEntity, wrongState } from "../conventions/errors.ts";
import { byHostName } from "../conventions/record.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { type Instance, instanceByUuid, instances } from "./store.ts";

/** Locks are on names, so that one can be taken before the instance exists and held until it is gone. */
export const instanceLock = (name: string) => `instance/${name}`;

/** The instance that an opcode names. No other job works on it until this opcode has ended. */
export async function lockInstance(
  context: PlanContext,
  name: string,
  mode?: "evenForthcoming",
): Promise<Instance> {
  const instance = await context.db.get(byHostName(instances, name));
  context.lock(instanceLock(instance?.name ?? name.toLowerCase()));
  if (!instance) throw unknownEntity(`Instance '${name}' not known`);
  context.spellOut(instance.name);
  if (instance.forthcoming && !mode) throw wrongState(`Instance '${instance.name}' is only forthcoming`);
  return instance;
}

/** For a step, whose job holds the lock. */
export async function readInstance(context: Context, uuid: string): Promise<Instance> {
  const instance = await context.db.get(instanceByUuid(uuid));
  if (!instance) throw execFailed(`Instance ${uuid} is no longer in the cluster`);
  return instance;
}
