/**
 * DRBD 8.4 devices, set up with `drbdsetup` alone, so the host keeps no configuration. A resource is named
 * after its disk, so a late command for one disk cannot touch another that has been given its minor.
 */
import { isIPv6 } from "node:net";
import type { DrbdParameters } from "../../../src/bridges/protocol/disk-parameters.ts";
import type { GuestDisk, Link, MirrorState, Volume } from "../../../src/bridges/protocol/disks.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { volumePath } from "./lvm.ts";
import { CONNECT_WITHIN_MS, hasDrbd, readMirror, watchMirrors } from "./mirror-state.ts";
import { runTool } from "./tool.ts";

export type MirroredDisk = GuestDisk & { volume: Extract<Volume, { type: "drbd" }> };

export const isMirrored = <Disk extends GuestDisk>(disk: Disk): disk is Disk & MirroredDisk =>
  disk.volume.type === "drbd";

export const mirrorPath = ({ volume }: MirroredDisk) => `/dev/drbd${volume.minor}`;

const resourceOf = ({ uuid }: GuestDisk) => `rackwire-${uuid}`;
const drbdsetup = (...args: (string | number)[]) => runTool("drbdsetup", ...args);

const drbdmeta = (host: HostBasics, { volume }: MirroredDisk, ...action: string[]) =>
  runTool(
    "drbdmeta",
    "--force",
    volume.minor,
    "v08",
    volumePath(host, volume.meta),
    "flex-external",
    ...action,
  );

/** What the kernel has of one resource. */
export interface Setup {
  resource: string;
  minor: number | undefined;
  data: string | undefined;
  /** This host's and the peer's, as `drbdsetup` takes them. */
  ends: string[];
  secret: string | undefined;
}

function parseSetup(all: string, resource: string): Setup | undefined {
  const text = all.split(/^resource /m).find((each) => each.replaceAll('"', "").startsWith(`${resource} `));
  if (!text) return undefined;
  const minor = /\bdevice\s+minor (\d+);/.exec(text)?.[1];
  const ends = ["_this_host", "_remote_host"].flatMap((host) => {
    const found = new RegExp(`${host} \\{[^]*?\\baddress\\s+(\\w+) (\\S+);`).exec(text);
    return found ? [`${found[1]}:${found[2]}`] : [];
  });
  return {
    resource,
    minor: minor === undefined ? undefined : Number(minor),
    data: /^\s*disk\s+"(.*)";/m.exec(text)?.[1],
    ends,
    secret: /shared-secret\s+"(.*)";/.exec(text)?.[1],
  };
}

/** Ganeti names a resource after its minor, so one of those is the disk's only if it is on the disk's volume. */
export function setupOf(all: string, disk: MirroredDisk): Setup | undefined {
  const { minor, data } = disk.volume;
  const ganetis = parseSetup(all, `resource${minor}`);
  const isAdopted = ganetis?.data === `/dev/${data.vg}/${data.name}`;
  return parseSetup(all, resourceOf(disk)) ?? (isAdopted ? ganetis : undefined);
}

/** Asked for one resource that is not there, `drbdsetup` fails as it does for any other fault. */
const readSetup = async (disk: MirroredDisk) =>
  (await hasDrbd()) ? setupOf(await drbdsetup("show", "all"), disk) : undefined;

export async function findMirror(disk: MirroredDisk): Promise<MirrorState | null> {
  const mirror = await readMirror(disk.volume.minor);
  return mirror && (await readSetup(disk))?.minor === disk.volume.minor ? mirror : null;
}

/** `drbdmeta` refuses a minor that has a disk, though it writes only to the volume: so it is given a spare one. */
const SPARE_MINOR = 2 ** 20 - 1;

export const createMetadata = (host: HostBasics, disk: MirroredDisk) =>
  drbdmeta(host, { ...disk, volume: { ...disk.volume, minor: SPARE_MINOR } }, "create-md");

const DYNAMIC = ["c-plan-ahead", "c-fill-target", "c-delay-target", "c-max-rate", "c-min-rate"] as const;

function diskOptions(parameters: DrbdParameters): string[] {
  const off = parameters["disk-barriers"];
  return [
    "--on-io-error=detach",
    ...(off.includes("b") ? ["--disk-barrier=no"] : []),
    `--disk-drain=${off.includes("d") ? "no" : "yes"}`,
    `--disk-flushes=${off.includes("f") ? "no" : "yes"}`,
    `--md-flushes=${parameters["meta-barriers"] ? "no" : "yes"}`,
    `--resync-rate=${parameters["resync-rate"]}`,
    ...(parameters["dynamic-resync"]
      ? DYNAMIC.map((name) => `--${name}=${parameters[name]}`)
      : ["--c-plan-ahead=0"]),
  ];
}

function endOf(address: string, port: number): string {
  return isIPv6(address)
    ? `ipv6:${new URL(`http://[${address}]`).hostname}:${port}`
    : `ipv4:${address}:${port}`;
}

async function connect(disk: MirroredDisk, link: Link, setup: Setup | undefined): Promise<void> {
  const ends = [endOf(link.local, link.port), endOf(link.remote, link.port)];
  const options = [
    `--protocol=${link.twoPrimaries ? "C" : link.parameters.protocol}`,
    `--allow-two-primaries=${link.twoPrimaries ? "yes" : "no"}`,
    "--after-sb-0pri=discard-zero-changes",
    "--after-sb-1pri=consensus",
  ];
  // `drbdsetup` takes the secret in no other way, so it is passed only when the kernel lacks it.
  const secret = ["--cram-hmac-alg=sha256", `--shared-secret=${link.secret}`];
  const trying = ((await readMirror(disk.volume.minor))?.connection ?? "StandAlone") !== "StandAlone";
  if (trying && String(setup?.ends) === String(ends)) {
    await drbdsetup("net-options", ...ends, ...options, ...(setup?.secret === link.secret ? [] : secret));
    return;
  }
  if (trying && setup) await drbdsetup("disconnect", ...setup.ends, "--force");
  await drbdsetup("connect", setup?.resource ?? resourceOf(disk), ...ends, ...options, ...secret);
}

export interface Wanted {
  link: Link;
  role: "primary" | "secondary";
  awaitPeer: boolean;
  occasion?: "first" | "swap" | undefined;
  ignoreSize: boolean;
  hasVolumes: boolean;
  /** A mirror whose volumes are lost or broken works through the peer's, and says so here. */
  warnings: string[];
}

async function attach(host: HostBasics, disk: MirroredDisk, wanted: Wanted, setup: Setup | undefined) {
  const { minor, data, meta } = disk.volume;
  const options = diskOptions(wanted.link.parameters);
  const mirror = await readMirror(minor);
  if (mirror && mirror.disk !== "Diskless") {
    if (setup?.data === volumePath(host, data)) {
      await drbdsetup("disk-options", minor, ...options);
      return;
    }
    if (wanted.occasion !== "swap")
      throw new CommandFailure("failed", `drbd${minor} is attached to other volumes. Deactivate it first.`);
    if (mirror.role === "Primary" && mirror.disk === "UpToDate" && mirror.peerDisk !== "UpToDate")
      throw new CommandFailure("refused", `drbd${minor} holds the only good copy of its data.`);
    await drbdsetup("detach", minor);
  }
  const devices = [volumePath(host, data), volumePath(host, meta), "flexible"];
  const size = wanted.ignoreSize ? [] : [`--size=${disk.size}m`];
  try {
    if (!wanted.hasVolumes) throw new CommandFailure("failed", "Its logical volumes are missing or damaged.");
    await drbdmeta(host, disk, "apply-al");
    await drbdsetup("attach", minor, ...devices, ...size, ...options);
  } catch (error) {
    if (wanted.occasion || !(error instanceof CommandFailure)) throw error;
    wanted.warnings.push(`drbd${minor} has no local disk. ${error.message.slice(0, 300)}`);
  }
}

export async function raiseMirror(host: HostBasics, disk: MirroredDisk, wanted: Wanted, signal: AbortSignal) {
  if (!(await hasDrbd())) throw new CommandFailure("refused", "The drbd module, version 8.4, is not loaded.");
  const { minor } = disk.volume;
  const setup = await readSetup(disk);
  if (!setup) await drbdsetup("new-resource", resourceOf(disk));
  if (setup?.minor !== minor) await drbdsetup("new-minor", resourceOf(disk), minor, 0);
  const isPrimary = (await readMirror(minor))?.role === "Primary";
  if (isPrimary && wanted.role === "secondary") await drbdsetup("secondary", minor);
  await attach(host, disk, wanted, setup);
  await connect(disk, wanted.link, setup);
  if (isPrimary || wanted.role === "secondary") return;
  if (wanted.awaitPeer) {
    const heard = (mirror: MirrorState | null) =>
      mirror?.peerDisk !== "DUnknown" || mirror.connection === "StandAlone";
    await watchMirrors([minor], CONNECT_WITHIN_MS, signal, (all) => all.every(heard));
  }
  await drbdsetup("primary", minor, ...(wanted.occasion === "first" ? ["--force"] : []));
}

/** DRBD refuses while the device is open. A resource with no minor is what a failed `raiseMirror` leaves. */
export async function lowerMirror(disk: MirroredDisk): Promise<void> {
  const setup = await readSetup(disk);
  if (setup && (setup.minor ?? disk.volume.minor) === disk.volume.minor)
    await drbdsetup("down", setup.resource);
}

export const resizeMirror = ({ volume, size }: MirroredDisk) =>
  drbdsetup("resize", volume.minor, `--size=${size}m`);
