/** The two ways to ask for firmware updates: `firmware.update`, and the older `management.update_firmware`. */
import * as v from "valibot";
import { strictInteger, string } from "../conventions/scalars.ts";
import { givenArguments } from "../provision/given-arguments.ts";
import type { StepContext } from "../provision/steps/step.ts";
import type { NodeStep } from "../provision/stored-work.ts";

const MOST_IMAGES = 32;

const checksum = v.pipe(
  v.string(),
  v.regex(/^([\da-f]{40}|[\da-f]{64}|[\da-f]{128})$/i, "expected a SHA-1, SHA-256 or SHA-512 digest"),
);
const image = {
  url: v.pipe(
    string(8192),
    v.check(
      (url) => /^(https?|file):\/\//i.test(url) && URL.canParse(url),
      "expected an http, https or file URL",
    ),
  ),
  /** Seconds to leave the machine alone after the update. */
  wait: v.optional(v.pipe(strictInteger, v.minValue(1), v.maxValue(86_400))),
};
const listOf = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(v.array(item), v.nonEmpty("expected at least one"), v.maxLength(MOST_IMAGES));

export const componentUpdates = v.strictObject({
  settings: listOf(
    v.strictObject({
      ...image,
      component: v.pipe(
        string(255),
        v.regex(/^(bios|bmc|nic(:.+)?)$/, "expected bios, bmc, or nic: and a card's id"),
      ),
      checksum: v.optional(checksum),
    }),
  ),
});

export const imageUpdates = v.strictObject({
  firmware_images: listOf(
    v.strictObject({ ...image, checksum, source: v.optional(v.picklist(["http", "local"])) }),
  ),
});

export type Origin = "firmware" | "management";

interface Update {
  url: string;
  wait?: number | undefined;
  checksum?: string | undefined;
  component?: string;
  source?: string | undefined;
}

/** The record is brought up to date first, as its versions are what an update is checked against. */
export const planUpdates = (origin: Origin, updates: Update[]): NodeStep[] => [
  { name: "firmware-cache" },
  ...updates.flatMap((_, index): NodeStep[] => [
    { name: "firmware-update", origin, index },
    { name: "firmware-cache" },
  ]),
];

export async function givenUpdate(context: StepContext, origin: Origin, index: number): Promise<Update> {
  const updates =
    origin === "firmware"
      ? (await givenArguments(context, componentUpdates)).settings
      : (await givenArguments(context, imageUpdates)).firmware_images;
  const update = updates[index];
  if (!update) throw new Error("The step's arguments have lost an image");
  return update;
}
