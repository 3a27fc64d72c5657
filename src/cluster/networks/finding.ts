import type { Context } from "../../context.ts";
import { unknownEntity } from "../conventions/errors.ts";
import { type Network, networkNamed } from "./store.ts";

/** By its name or uuid. */
export async function findNetwork({ db }: Context, name: string): Promise<Network> {
  const network = await db.get(networkNamed(name));
  if (!network) throw unknownEntity(`Network '${name}' not found`);
  return network;
}
