/** A node's two documents that hold secrets. They are opened only to reach the hardware. */
import type { Env } from "../../env.ts";
import type { JsonObject } from "../../json.ts";
import { maskedField } from "../conventions/masking.ts";
import type { Node } from "./store.ts";

export { MASK } from "../conventions/masking.ts";

const driverInfo = maskedField("driver_info", "driver_secrets");
const instanceInfo = maskedField("instance_info", "instance_secrets");

export const reveal = (env: Env, node: Node, field: "driver_info" | "instance_info"): Promise<JsonObject> =>
  field === "driver_info" ? driverInfo.reveal(env, node) : instanceInfo.reveal(env, node);

/** The same changes, with their secrets masked and sealed. */
export async function conceal(env: Env, node: Node, changes: Partial<Node>): Promise<Partial<Node>> {
  return {
    ...changes,
    ...(changes.driver_info && (await driverInfo.conceal(env, node, changes.driver_info))),
    ...(changes.instance_info && (await instanceInfo.conceal(env, node, changes.instance_info))),
  };
}
