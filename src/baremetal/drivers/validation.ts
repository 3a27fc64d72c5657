/** Whether a node has what each of its interfaces needs. These checks read the record, never the hardware. */
import type { Env } from "../../env.ts";
import type { World } from "../nodes/world.ts";
import { type Interface, unsupportedInterface } from "./hardware-types.ts";
import { implementationOf } from "./implementations.ts";
import { instanceTraits } from "./instance-info.ts";

export async function validateInterface(env: Env, world: World, name: Interface): Promise<void> {
  const { node } = world;
  if (node[`${name}_interface`]?.startsWith("no-")) throw unsupportedInterface(node.driver, name);
  if (name === "deploy") instanceTraits(node);
  await implementationOf(node, name).validate?.(env, world);
}
