import type { Hypervisor } from "./guests.ts";

export const HYPERVISOR_DEFAULTS: Record<Hypervisor, Record<string, string | number | boolean>> = {
  kvm: {},
  fake: { migration_mode: "live" },
};
