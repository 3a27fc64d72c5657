/** Adds disks and NICs to a running guest, and takes them away. Each is safe to repeat from any point. */
import * as v from "valibot";
import type { GuestDevice, Runtime } from "../../../src/bridges/protocol/guests.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { busOf, deviceId, driveBackend, driveDevice, nicDevice, nodeName, withPlaces } from "./devices.ts";
import type { QemuProcess } from "./process.ts";
import { findDisk, findTap, parametersOf } from "./resources.ts";
import { plugTap, unplugTap } from "./taps.ts";

const RELEASE_SECONDS = 60;

async function hasDevice(qemu: QemuProcess, key: string): Promise<boolean> {
  const children = v.array(v.object({ name: v.string() }));
  const listed = await qemu.execute("qom-list", { path: "/machine/peripheral" }, children);
  return listed.some(({ name }) => name === deviceId(key));
}

function without({ guest, places, ...rest }: Runtime, key: string): Runtime {
  const isOther = ({ uuid }: { uuid: string }) => uuid !== key;
  const { [key]: _place, ...others } = places;
  return {
    ...rest,
    places: others,
    guest: { ...guest, disks: guest.disks.filter(isOther), nics: guest.nics.filter(isOther) },
  };
}

function requireHotpluggable({ guest, machine }: Runtime, key: string): void {
  const parameters = parametersOf(guest);
  const bus = busOf(guest, parameters, key);
  if (bus === "ide" || (bus === "pci" && (machine.includes("q35") || !parameters.acpi)))
    throw new CommandFailure("refused", `Hotplug is not supported on this guest's ${bus} bus.`);
}

/** Takes away what stood behind a device that is gone, or was never added. */
async function forget(host: HostBasics, qemu: QemuProcess, key: string): Promise<void> {
  const name = nodeName(key);
  const nic = qemu.runtime.guest.nics.find(({ uuid }) => uuid === key);
  if (nic) {
    await qemu.execute("netdev_del", { id: name }).catch(() => {});
    await unplugTap(host, nic);
  } else {
    const nodes = v.array(v.object({ "node-name": v.string() }));
    // QEMU lets go of a device's disk a moment after the device is gone.
    const isClosed = async () => {
      await qemu.execute("blockdev-del", { "node-name": name }).catch(() => {});
      const open = await qemu.execute("query-named-block-nodes", { flat: true }, nodes);
      return !open.some((node) => node["node-name"] === name);
    };
    if (!(await qemu.until(isClosed, 30_000)))
      throw new CommandFailure("failed", "QEMU does not close the disk.");
  }
  await qemu.save({ runtime: without(qemu.runtime, key) });
}

export async function plug(host: HostBasics, qemu: QemuProcess, device: GuestDevice): Promise<void> {
  const { uuid: key } = "nic" in device ? device.nic : device.disk;
  if (await hasDevice(qemu, key)) return;
  if (key in qemu.runtime.places) await forget(host, qemu, key);
  const { guest: before, places } = qemu.runtime;
  const guest =
    "nic" in device
      ? { ...before, nics: [...before.nics, device.nic] }
      : { ...before, disks: [...before.disks, device.disk] };
  const parameters = parametersOf(guest);
  const runtime = { ...qemu.runtime, guest, places: withPlaces(guest, parameters, places, [key]) };
  requireHotpluggable(runtime, key);
  await qemu.save({ runtime });
  try {
    if ("nic" in device) {
      await qemu.execute("netdev_add", await findTap(host, runtime, device.nic));
      await plugTap(host, device.nic);
      await qemu.execute("device_add", nicDevice(runtime, parameters, device.nic));
    } else {
      await qemu.execute("blockdev-add", driveBackend(parameters, await findDisk(host, device.disk)));
      await qemu.execute("device_add", driveDevice(runtime, parameters, key));
    }
  } catch (error) {
    await forget(host, qemu, key);
    throw error;
  }
}

export async function unplug(
  host: HostBasics,
  qemu: QemuProcess,
  key: string,
  signal: AbortSignal,
): Promise<void> {
  if (!(key in qemu.runtime.places)) return;
  const isOut = async () => !(await hasDevice(qemu, key));
  if (!(await isOut())) {
    requireHotpluggable(qemu.runtime, key);
    // It fails if an earlier request is still with the guest.
    await qemu.execute("device_del", { id: deviceId(key) }).catch(() => {});
    if (!(await qemu.until(isOut, RELEASE_SECONDS * 1000, signal)))
      throw new CommandFailure(
        "failed",
        `The guest did not let go of the device within ${RELEASE_SECONDS} s.`,
      );
  }
  await forget(host, qemu, key);
}
