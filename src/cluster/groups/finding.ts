import type { Context } from "../../context.ts";
import { unknownEntity } from "../conventions/errors.ts";
import { type Group, groupNamed } from "./store.ts";

/** By its name or uuid. */
export async function findGroup({ db }: Context, name: string): Promise<Group> {
  const group = await db.get(groupNamed(name));
  if (!group) throw unknownEntity(`Node group '${name}' not found`);
  return group;
}
