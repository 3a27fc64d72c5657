import * as v from "valibot";
import { type Implementation, offer } from "../drivers/contract.ts";

export const firmwareInterfaces: Record<string, Implementation> = {
  fake: {
    offers: {
      update: offer(v.strictObject({ settings: v.unknown() }), {
        priorities: { clean: 0, service: 0 },
        plan: () => [{ name: "pretend", interface: "firmware", step: "update" }],
      }),
    },
  },
};
