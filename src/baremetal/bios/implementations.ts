import * as v from "valibot";
import { plainValue } from "../../json.ts";
import { string } from "../conventions/scalars.ts";
import { throughBmc } from "../drivers/bmc-access.ts";
import { type Implementation, noArguments, offer } from "../drivers/contract.ts";
import { requestedSettings } from "./values.ts";

const settingValue = v.pipe(
  v.unknown(),
  v.transform((value) => (value === null ? null : String(plainValue(value)))),
);
const biosSettings = v.strictObject({
  settings: v.array(v.object({ name: string(255), value: settingValue })),
});

const priorities = { clean: 0, service: 0 };

export const biosInterfaces: Record<string, Implementation> = {
  redfish: {
    ...throughBmc,
    refresh: () => [{ name: "bios-cache" }],
    offers: {
      apply_configuration: offer(requestedSettings, {
        priorities: { ...priorities, deploy: 0 },
        plan: () => [{ name: "bios-cache" }, { name: "bios-apply" }],
      }),
      factory_reset: offer(noArguments, {
        priorities: { ...priorities, deploy: 0 },
        plan: () => [{ name: "bios-reset" }],
      }),
    },
  },
  fake: {
    offers: {
      apply_configuration: offer(biosSettings, {
        priorities,
        plan: ({ settings }) => [{ name: "pretend-bios", settings }],
      }),
      factory_reset: offer(noArguments, { priorities, plan: () => [{ name: "pretend-bios", settings: [] }] }),
      cache_bios_settings: offer(noArguments, {
        priorities,
        plan: () => [{ name: "pretend", interface: "bios", step: "cache_bios_settings" }],
      }),
    },
  },
};
