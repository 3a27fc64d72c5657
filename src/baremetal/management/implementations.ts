import { bmcOf } from "../drivers/bmc-access.ts";
import type { Implementation } from "../drivers/contract.ts";

const throughBmc: Implementation = { validate: (env, { node }) => bmcOf(env, node) };

export const managementInterfaces: Record<string, Implementation> = {
  ipmitool: throughBmc,
  redfish: throughBmc,
};
