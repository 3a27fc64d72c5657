/** Writes an image to a disk, through the host's own cache. */
import { open } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { CommandArgs } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure, type Run } from "../../handler.ts";
import { ImageCache } from "../../images/cache.ts";
import { detectFormat } from "../../images/format.ts";
import { FileStore, type StoredFile } from "../../images/store.ts";
import { MIB } from "../disks/blocks.ts";
import { devicePath } from "../disks/devices.ts";
import type { HostBasics } from "../host.ts";
import { runProgram } from "./program.ts";
import { overwriting, readRaw, tooLarge, writeData } from "./raw-data.ts";

const QCOW2_SIZE_AT = 24;

export async function openCache({ directory, config, allow, log }: HostBasics): Promise<ImageCache> {
  const limit = config.image_cache_gib * 2 ** 30;
  const store = await FileStore.open(resolve(directory, "images"), limit, log, "hypervisor.image_cache_gib");
  return new ImageCache(store, allow, log);
}

async function virtualSize({ path }: StoredFile): Promise<number> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(8), 0, 8, QCOW2_SIZE_AT).finally(() => file.close());
  return Number(buffer.readBigUInt64BE());
}

async function convert(host: HostBasics, from: string, to: string, run: Run): Promise<void> {
  const { failure, output } = await runProgram(
    host,
    { command: ["qemu-img", "convert", "-n", "-f", "qcow2", "-O", "raw", from, to], env: process.env },
    run,
  );
  if (failure) throw new CommandFailure("failed", `qemu-img ${failure}: ${output}`);
}

/** The disk is not touched until the image has been fetched, checked and found to fit. */
export async function writeImage(
  host: HostBasics,
  cache: ImageCache,
  { disk, image, unchecked }: CommandArgs<"os.write-image">,
  run: Run,
): Promise<void> {
  const device = await devicePath(host, disk);
  const url = image.url.startsWith("/") ? pathToFileURL(image.url).href : image.url;
  const { file, release } = await (unchecked
    ? cache.bootFile(url, "The image", run.signal)
    : cache.diskImage({ ...image, url }, run.signal));
  try {
    // This refuses a qcow2 image that refers to another file.
    const isRaw = (await detectFormat(file.path)) === "raw";
    if ((isRaw ? file.bytes : await virtualSize(file)) > disk.size * MIB) throw tooLarge(disk);
    await overwriting(device, disk, (target) =>
      isRaw ? writeData(target, readRaw(file.path, run.signal), disk) : convert(host, file.path, device, run),
    );
  } finally {
    release();
  }
}
