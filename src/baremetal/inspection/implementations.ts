import type { Implementation } from "../drivers/contract.ts";

export const inspectInterfaces: Record<string, Implementation> = {};
