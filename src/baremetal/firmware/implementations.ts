import * as v from "valibot";
import { throughBmc } from "../drivers/bmc-access.ts";
import { type Implementation, offer } from "../drivers/contract.ts";
import { componentUpdates, planUpdates } from "./updates.ts";

export const firmwareInterfaces: Record<string, Implementation> = {
  redfish: {
    ...throughBmc,
    refresh: () => [{ name: "firmware-cache" }],
    offers: {
      update: offer(componentUpdates, {
        priorities: { clean: 0, deploy: 0, service: 0 },
        prefersRamdisk: ["clean"],
        plan: ({ settings }) => planUpdates("firmware", settings),
      }),
    },
  },
  fake: {
    offers: {
      update: offer(v.strictObject({ settings: v.unknown() }), {
        priorities: { clean: 0, service: 0 },
        plan: () => [{ name: "pretend", interface: "firmware", step: "update" }],
      }),
    },
  },
};
