/** What a deployment reads from `instance_info` and `properties`. Each reader throws if its part is wrong. */
import * as v from "valibot";
import {
  BOOT_MODES,
  type BootMode,
  CHECKSUM_ALGORITHMS,
  type Image,
} from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { isJsonObject, type JsonObject, plainValue } from "../../json.ts";
import { converted, object, toBoolean, unsupported } from "../conventions/scalars.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import { imageUrl, isOci, readKeys } from "./driver-info.ts";

const DIGEST_LENGTHS = { md5: 32, sha256: 64, sha512: 128 } as const;
const wholeDiskOnly = "only whole-disk images are supported";
/** Nova sends these sizes as 0 for a flavour that has no such partition. */
const noPartition = v.optional(v.custom((size) => Number(plainValue(size)) === 0, wholeDiskOnly));

const imageKeys = {
  image_source: imageUrl,
  image_checksum: v.optional(v.string()),
  image_os_hash_algo: v.optional(v.picklist(CHECKSUM_ALGORITHMS)),
  image_os_hash_value: v.optional(v.string()),
  image_disk_format: v.optional(v.picklist(["raw", "qcow2"])),
  image_type: v.optional(v.literal("whole-disk", wholeDiskOnly)),
  kernel: v.optional(unsupported(wholeDiskOnly)),
  ramdisk: v.optional(unsupported(wholeDiskOnly)),
  swap_mb: noPartition,
  ephemeral_gb: noPartition,
};

function readChecksum(given: string, algorithm: keyof typeof DIGEST_LENGTHS | undefined): Image["checksum"] {
  if (v.is(imageUrl, given) && !isOci(given)) return { url: given };
  const [, prefix = algorithm, value = ""] =
    /^(?:(\w+):)?([0-9a-f]+)$/.exec(given.trim().toLowerCase()) ?? [];
  const fitting = CHECKSUM_ALGORITHMS.find(
    (each) => DIGEST_LENGTHS[each] === value.length && (prefix ?? each) === each,
  );
  if (fitting) return { algorithm: fitting, value };
  throw invalid(
    `The image's checksum is not ${prefix ? `a ${prefix}` : "an MD5, SHA-256 or SHA-512"} digest in hex, nor the URL of ` +
      "a checksum file. Check image_checksum or image_os_hash_value in instance_info.",
  );
}

export function readImage(info: JsonObject): Image {
  const keys = readKeys("instance_info", imageKeys, info);
  const { image_source: url, image_os_hash_algo: algorithm, image_os_hash_value: hash } = keys;
  if ((algorithm === undefined) !== (hash === undefined)) {
    throw invalid("instance_info needs image_os_hash_algo and image_os_hash_value together.");
  }
  const checksum = hash ?? keys.image_checksum;
  if (checksum === undefined && !/^(file|oci):/i.test(url)) {
    throw invalid("instance_info needs image_checksum, or image_os_hash_algo and image_os_hash_value.");
  }
  return {
    url,
    checksum: checksum === undefined ? undefined : readChecksum(checksum, algorithm),
    format: keys.image_disk_format,
  };
}

const hintText = v.pipe(v.string(), v.nonEmpty("expected text"));
const rootDeviceHints = v.pipe(
  object,
  v.strictObject({
    ...v.entriesFromList(
      [
        "name",
        "model",
        "serial",
        "vendor",
        "wwn",
        "wwn_with_extension",
        "wwn_vendor_extension",
        "hctl",
        "by_path",
        "tran",
      ],
      v.optional(hintText),
    ),
    size: v.optional(
      v.custom((size) => typeof size === "string" || Number(plainValue(size)) > 0, "expected a size in GiB"),
    ),
    rotational: v.optional(converted(toBoolean, "true or false")),
  }),
);

/** The agent reads the hints itself; checking them here saves a boot that could only fail. */
export function checkRootDeviceHints(node: Node): void {
  const root_device = node.instance_info.root_device ?? node.properties.root_device;
  if (root_device) parseInput(v.object({ root_device: rootDeviceHints }), { root_device });
}

/** Capabilities come as `key:value,key:value`, as an object, or as an object in JSON text. */
export function readCapabilities(field: string, given: unknown): JsonObject {
  if (!given) return {};
  if (isJsonObject(given)) return given;
  if (typeof given === "string") {
    const pairs = given
      .split(",")
      .map((pair) => /^\s*([^:{]+?)\s*:\s*(.*?)\s*$/.exec(pair.slice(0, 1000))?.slice(1));
    if (pairs.every((pair) => pair !== undefined)) return Object.fromEntries(pairs);
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), object), given);
    if (parsed.success) return parsed.output;
  }
  throw invalid(`Invalid ${field}.capabilities: expected key:value pairs separated by commas, or an object.`);
}

export function wantsSecureBoot({ instance_info: { capabilities } }: Node): boolean {
  try {
    return toBoolean(readCapabilities("instance_info", capabilities).secure_boot) === true;
  } catch {
    // Capabilities that cannot be read must not stand in the way of a tear-down.
    return false;
  }
}

/** The boot mode that the user asked for, if any. */
export function requestedBootMode(node: Node): BootMode | undefined {
  const instance = readCapabilities("instance_info", node.instance_info.capabilities);
  const secure = wantsSecureBoot(node);
  if (secure && !node.management_interface?.endsWith("redfish"))
    throw invalid("The secure_boot capability is not supported without Redfish management.");
  const parse = (mode: unknown) =>
    mode
      ? parseInput(v.pipe(v.string(), v.toLowerCase(), v.picklist(BOOT_MODES)), mode, "boot_mode")
      : undefined;
  const wanted = parse(instance.boot_mode ?? node.instance_info.deploy_boot_mode);
  const able = parse(readCapabilities("properties", node.properties.capabilities).boot_mode);
  if (wanted && able && wanted !== able) {
    throw invalid(`instance_info asks for boot mode ${wanted}, but properties.capabilities says ${able}.`);
  }
  if (secure && (wanted ?? able) === "bios")
    throw invalid("The secure_boot capability needs the boot mode uefi.");
  return secure ? "uefi" : (wanted ?? able);
}

/** The traits that the instance asks for, which choose its deploy templates. */
export function instanceTraits(node: Node): string[] {
  const { traits = [] } = readKeys(
    "instance_info",
    { traits: v.optional(v.array(v.string())) },
    node.instance_info,
  );
  const missing = traits.filter((trait) => !node.traits.includes(trait));
  if (missing.length === 0) return traits;
  throw invalid(
    `Cannot specify instance traits that are not also set on the node. Node ${node.uuid} is missing traits ${missing.join(", ")}`,
  );
}

/** What the user asked for, or else what the machine was last seen to use, or else the default. */
export const bootModeOf = ({ node, settings }: World) =>
  requestedBootMode(node) ?? node.boot_mode ?? settings.default_boot_mode;
