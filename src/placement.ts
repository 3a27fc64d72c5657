/** The one way to a Durable Object. An object stays where it was first made, so each call says where that is. */
import type { Env } from "./env.ts";

/** A jurisdiction is part of an object's id, so a deployment can never change it. A location is not. */
export function placed<Class extends Rpc.DurableObjectBranded | undefined>(
  env: Pick<Env, "RACKWIRE_LOCATION" | "RACKWIRE_JURISDICTION">,
  namespace: DurableObjectNamespace<Class>,
  name: string,
): DurableObjectStub<Class> {
  const { RACKWIRE_LOCATION: locationHint, RACKWIRE_JURISDICTION: jurisdiction } = env;
  if (jurisdiction) return namespace.jurisdiction(jurisdiction).getByName(name);
  return namespace.getByName(name, locationHint && { locationHint });
}
