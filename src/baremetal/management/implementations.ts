import * as v from "valibot";
import { fromText } from "../conventions/scalars.ts";
import { throughBmc } from "../drivers/bmc-access.ts";
import { type Implementation, noArguments, offer } from "../drivers/contract.ts";
import { imageUpdates, planUpdates } from "../firmware/updates.ts";

/** A time with no zone is in UTC. */
function toTime(text: string): string | undefined {
  const zoned = /T.*[Z+-]/.test(text) ? text : `${text}+00:00`;
  return v.is(v.pipe(v.string(), v.isoTimestamp()), zoned) ? zoned : undefined;
}

const clock = v.strictObject({
  target_datetime: v.nullish(fromText(toTime, "a time like 2030-01-31T12:00:00+00:00")),
  datetime_local_offset: v.nullish(
    v.pipe(v.string(), v.regex(/^[+-]\d\d:\d\d$/, "expected an offset like +01:00")),
  ),
});

const resetKeys = (to: "default" | "none") =>
  offer(noArguments, { priorities: { clean: 0, deploy: 0 }, plan: () => [{ name: "secure-boot-keys", to }] });

export const managementInterfaces: Record<string, Implementation> = {
  ipmitool: throughBmc,
  redfish: {
    ...throughBmc,
    refresh: () => [{ name: "system-cache" }],
    offers: {
      reset_secure_boot_keys_to_default: resetKeys("default"),
      clear_secure_boot_keys: resetKeys("none"),
      set_bmc_clock: offer(clock, {
        priorities: { clean: 0 },
        plan: (args) => [
          {
            name: "bmc-clock",
            time: args.target_datetime ?? undefined,
            offset: args.datetime_local_offset ?? undefined,
          },
        ],
      }),
      update_firmware: offer(imageUpdates, {
        priorities: { clean: 0, service: 0 },
        prefersRamdisk: ["clean", "service"],
        plan: ({ firmware_images }) => planUpdates("management", firmware_images),
      }),
    },
  },
};
