import type { Bmc } from "../../bridges/protocol/commands.ts";
import type { Env } from "../../env.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import type { Implementation } from "./contract.ts";
import { readBmc } from "./driver-info.ts";

export const hasBmc = (node: Node): boolean => node.power_interface !== "fake";
export const managesBoot = (node: Node): boolean => hasBmc(node) && node.management_interface !== "noop";

export const bmcOf = async (env: Env, node: Node): Promise<Bmc> =>
  readBmc(node.driver, await reveal(env, node, "driver_info"));

/** An interface that needs no more than a way to the BMC. */
export const throughBmc: Implementation = { validate: (env, { node }) => bmcOf(env, node) };
