/** What firmware does with an ISO: it needs an El Torito entry for its mode, and then follows the loader's config. */
import type { BootMode } from "../../src/bridges/protocol/commands.ts";
import { AGENT_ISO_MARK } from "./image-server.ts";
import { callLoopback, keepTrying } from "./loopback-client.ts";
import type { Loaded } from "./network-boot.ts";

const SECTOR = 2048;
const PLATFORM: Record<BootMode, number> = { bios: 0, uefi: 0xef };
/** The line of isolinux's config, and of systemd-boot's. */
const ARGUMENTS: Record<BootMode, RegExp> = { bios: /\nappend (.*)\n/, uefi: /\noptions (.*)\n/ };

interface MediumBoot {
  url: string;
  /** The image in the virtual USB stick. */
  diskUrl: string | undefined;
  mode: BootMode;
  /** The address of the API that an agent's ISO was built with. */
  bootUrl(): string | undefined;
  signal: AbortSignal;
}

function isBootable(iso: Buffer, mode: BootMode): boolean {
  if (iso.toString("latin1", 17 * SECTOR + 7, 17 * SECTOR + 16) !== "EL TORITO") return false;
  const catalog = iso.subarray(iso.readUInt32LE(17 * SECTOR + 71) * SECTOR);
  return [0, 64].some((header) => catalog[header] !== 0 && catalog[header + 1] === PLATFORM[mode]);
}

/** Null if there is nothing to boot. */
export async function bootFromMedium({
  url,
  diskUrl,
  mode,
  bootUrl,
  signal,
}: MediumBoot): Promise<Loaded | null> {
  const read = async (from: string) => {
    const { status, body } = await keepTrying(signal, () => callLoopback(from, { signal }));
    return status === 200 ? body : undefined;
  };
  const iso = await read(url);
  if (!iso || !isBootable(iso, mode)) return null;
  const text = iso.toString("latin1");
  const disk = diskUrl === undefined ? undefined : await read(diskUrl);
  const own = ARGUMENTS[mode].exec(text)?.[1]?.split(" ") ?? [];
  const built = text.includes(AGENT_ISO_MARK) ? [`ipa-api-url=${bootUrl()}`] : [];
  const parameters =
    (disk?.includes("ir-vfd-dev") && /ipa-api-url=.*/.exec(disk.toString("latin1"))?.[0]) || "";
  return {
    source: url,
    kernelArguments: [...own, ...built, ...parameters.split(" ")].filter(Boolean),
    networkData: /\{"links":[^\0]*/.exec(text)?.[0],
    hasConfigDrive: disk?.includes("config-2"),
  };
}
