/** Checks what a guest asks for against this host's config, and finds it. */
import { access, constants, realpath, stat } from "node:fs/promises";
import * as v from "valibot";
import { type GuestDisk, isWithin } from "../../../src/bridges/protocol/disks.ts";
import type { Guest, GuestNic, Runtime } from "../../../src/bridges/protocol/guests.ts";
import {
  combinationFault,
  type KvmParameters,
  kvmParameters,
  parameterFault,
} from "../../../src/bridges/protocol/hypervisor-parameters.ts";
import { CommandFailure } from "../../handler.ts";
import { devicePath } from "../disks/devices.ts";
import type { HostBasics } from "../host.ts";
import type { Resources } from "./command-line.ts";
import { type Drive, nicBackend, type Options, withPlaces } from "./devices.ts";
import { FILES } from "./process.ts";
import { checkNic, tapName } from "./taps.ts";

export function parametersOf({ hvparams }: Pick<Guest, "hvparams">): KvmParameters {
  const fault = parameterFault("kvm", hvparams) ?? combinationFault(v.parse(kvmParameters, hvparams));
  if (fault) throw new CommandFailure("refused", fault);
  return v.parse(kvmParameters, hvparams);
}

const canUse = (device: string) =>
  access(device, constants.R_OK | constants.W_OK).then(
    () => true,
    () => false,
  );

const cdromsOf = ({ cdrom_image_path, cdrom2_image_path }: KvmParameters) =>
  Object.entries({ cdrom: cdrom_image_path, cdrom2: cdrom2_image_path }).filter(([, path]) => path);

/** For a guest that starts afresh. */
export async function newRuntime({ seed, ...guest }: Guest): Promise<Runtime> {
  const parameters = parametersOf(guest);
  const { kvm_flag, machine_version } = parameters;
  const keys = [
    ...[...guest.disks, ...guest.nics].map(({ uuid }) => uuid),
    ...cdromsOf(parameters).map(([key]) => key),
    ...(seed ? ["seed"] : []),
  ];
  const hasKvm = kvm_flag ? kvm_flag === "enabled" : await canUse("/dev/kvm");
  return {
    guest,
    machine: machine_version || "pc",
    accelerator: hasKvm ? "kvm" : "tcg",
    places: withPlaces(guest, parameters, {}, keys),
  };
}

/** The answer is the same for a file that is missing, so that nobody learns what is outside the folders. */
async function bootFile({ config }: HostBasics, path: string): Promise<string> {
  const resolved = (each: string) => realpath(each).catch(() => "");
  const [real = "", ...allowed] = await Promise.all([path, ...config.boot_paths].map(resolved));
  const isAllowed = allowed.some((each) => each && isWithin(each, real));
  if (isAllowed && !/[,\s]/.test(real) && (await stat(real)).isFile()) return real;
  const advice = "Check boot_paths in the bridge's config.";
  throw new CommandFailure("refused", `'${path}' is not a file that guests may boot from. ${advice}`);
}

export const findDisk = async (host: HostBasics, disk: GuestDisk): Promise<Drive> => ({
  key: disk.uuid,
  path: await devicePath(host, disk),
  isBlockDevice: !("path" in disk.volume),
  isShared: disk.volume.type === "sharedfile",
  readOnly: disk.readOnly,
});

export async function findTap(host: HostBasics, runtime: Runtime, nic: GuestNic): Promise<Options> {
  checkNic(host, nic);
  const hasVhost = runtime.accelerator === "kvm" && (await canUse("/dev/vhost-net"));
  return nicBackend(parametersOf(runtime.guest), nic, tapName(host, nic), hasVhost);
}

export async function findResources(host: HostBasics, runtime: Runtime): Promise<Resources> {
  const { guest, places } = runtime;
  const parameters = parametersOf(guest);
  const { kernel_path, initrd_path } = parameters;
  const image = (key: string, path: string) => ({ key, path, isBlockDevice: false, readOnly: true });
  const drives = [
    ...guest.disks.map((disk) => findDisk(host, disk)),
    ...cdromsOf(parameters).map(async ([key, path]) => image(key, await bootFile(host, path))),
    ...("seed" in places ? [image("seed", FILES.seed)] : []),
  ];
  return {
    drives: await Promise.all(drives),
    taps: await Promise.all(guest.nics.map((nic) => findTap(host, runtime, nic))),
    kernel: kernel_path ? await bootFile(host, kernel_path) : undefined,
    initrd: kernel_path && initrd_path ? await bootFile(host, initrd_path) : undefined,
  };
}
