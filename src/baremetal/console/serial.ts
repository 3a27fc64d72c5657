/** The serial console of real hardware: IPMI's serial-over-LAN, whichever protocol drives the machine's power. */
import type { Bmc } from "../../bridges/protocol/commands.ts";
import type { Env } from "../../env.ts";
import type { JsonObject } from "../../json.ts";
import { readBmc } from "../drivers/driver-info.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";

export const hasSerialConsole = (node: Node): boolean => node.console_interface === "ipmitool-socat";

/** From an unmasked `driver_info`. Throws if that lacks the IPMI details. */
export const readConsoleBmc = (info: JsonObject): Bmc => readBmc("ipmi", info);

export const consoleBmcOf = async (env: Env, node: Node): Promise<Bmc> =>
  readConsoleBmc(await reveal(env, node, "driver_info"));
