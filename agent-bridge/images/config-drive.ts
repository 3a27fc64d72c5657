/** Turns a node's config drive into what the agent takes. It holds secrets, so it stays in memory. */
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { ConfigDrive } from "../../src/bridges/protocol/uplink.ts";
import type { AllowList } from "../allow-list.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure } from "../handler.ts";
import { buildIso } from "./iso9660.ts";
import { parseSourceUrl, readSource } from "./source.ts";

/** The size of the partition that the agent makes for it. */
const MAX_IMAGE_BYTES = 64 * 2 ** 20;
/** Leaves room for base64. */
const MAX_DOWNLOAD_BYTES = MAX_IMAGE_BYTES * 1.5;

export async function configDriveImage(drive: ConfigDrive, allow: AllowList, signal: AbortSignal) {
  const image = await imageOf(drive, allow, signal);
  if (image.length > MAX_IMAGE_BYTES) throw tooLarge();
  const isIso = image.toString("latin1", 0x8001, 0x8006) === "CD001";
  const isFat = image.toString("hex", 510, 512) === "55aa";
  if (!isIso && !isFat) throw malformed("is not an ISO 9660 or FAT image");
  return image;
}

/**
 * Base64 of a gzipped disk image. The agent would find a bad one only after overwriting the disk,
 * and would download one that looked like a URL, so it is checked and encoded afresh here.
 */
export async function encodeConfigDrive(drive: ConfigDrive, allow: AllowList, signal: AbortSignal) {
  return (await promisify(gzip)(await configDriveImage(drive, allow, signal))).toString("base64");
}

const PARTS = {
  meta_data: "meta_data.json",
  network_data: "network_data.json",
  vendor_data: "vendor_data2.json",
};

/** For an agent's own deploy step, which upstream gives JSON as JSON. Any other form becomes base64. */
export async function configDriveAsGiven(drive: ConfigDrive, allow: AllowList, signal: AbortSignal) {
  if (drive.type !== "files") return encodeConfigDrive(drive, allow, signal);
  const read = (name: string) => drive.files[`openstack/latest/${name}`];
  const documents = Object.entries(PARTS).flatMap(([key, name]): [string, unknown][] => {
    const text = read(name);
    return text === undefined ? [] : [[key, JSON.parse(text)]];
  });
  return { ...Object.fromEntries(documents), user_data: read("user_data") };
}

async function imageOf(drive: ConfigDrive, allow: AllowList, signal: AbortSignal): Promise<Buffer> {
  switch (drive.type) {
    case "files":
      return buildIso("config-2", drive.files);
    case "image":
      return unpack(Buffer.from(drive.base64));
    case "url":
      return unpack(
        await readSource(allow, parseSourceUrl(drive.url, "The config drive"), MAX_DOWNLOAD_BYTES, signal),
      );
  }
}

/** Undoes base64 and gzip, where they were applied. */
async function unpack(data: Buffer): Promise<Buffer> {
  const text = data.toString("latin1");
  const binary = /[^A-Za-z\d+/=\s]/.test(text) ? data : Buffer.from(text, "base64");
  if (binary.toString("hex", 0, 2) !== "1f8b") return binary;
  return promisify(gunzip)(binary, { maxOutputLength: MAX_IMAGE_BYTES }).catch((error) => {
    throw errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : malformed("is a damaged gzip file");
  });
}

const tooLarge = () =>
  new CommandFailure(
    "refused",
    "The config drive is larger than the 64 MiB that the agent allows. Make it smaller.",
  );

const malformed = (problem: string) =>
  new CommandFailure(
    "refused",
    `The config drive ${problem}. Give base64 of a gzipped image, or its contents as JSON.`,
  );
