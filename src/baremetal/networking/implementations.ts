import { implementationIn, type NetworkInterface } from "../drivers/contract.ts";
import type { Node } from "../nodes/store.ts";

const nothing = () => [];

export const networkInterfaces: Record<string, NetworkInterface> = {
  noop: { join: nothing, leave: nothing, bindTenant: nothing, unbindTenant: nothing, releaseTenant: nothing },
};

export const networkOf = (node: Node) => implementationIn(networkInterfaces, node, "network");
