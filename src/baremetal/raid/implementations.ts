import type { Implementation } from "../drivers/contract.ts";

export const raidInterfaces: Record<string, Implementation> = {};
