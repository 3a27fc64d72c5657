/** What a Redfish BMC tells of a machine, in the form of an agent's report. */
import type { CommandResult } from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import type { Report } from "./blobs.ts";
import { GIB } from "./root-disk.ts";

type Found = CommandResult<"inventory.get">;

const SMALLEST_ROOT_BYTES = 4 * GIB;

/** The smallest volume that could hold a system or, without one, the smallest such drive. */
function rootDisk({ controllers }: Found) {
  const smallest = (kind: "volumes" | "drives") =>
    controllers
      .flatMap((each) => each[kind].map(({ id, name, bytes }) => ({ name: name ?? id, size: bytes ?? 0 })))
      .filter(({ size }) => size >= SMALLEST_ROOT_BYTES)
      .sort((one, other) => one.size - other.size)[0];
  return smallest("volumes") ?? smallest("drives");
}

export function redfishReport(found: Found): Report {
  const { vendor, cpu, memoryMib, controllers, nics, bootMode } = found;
  if (!memoryMib)
    throw invalid(
      "The BMC does not tell the memory's size. Some do only once the machine has been switched on.",
    );
  const inventory = {
    memory: { physical_mb: memoryMib },
    cpu: {
      count: cpu.count ?? 0,
      architecture: cpu.architecture ?? "",
      model_name: cpu.model,
      frequency: cpu.mhz,
    },
    disks: controllers.flatMap(({ drives }) =>
      drives.map(({ id, name, bytes, vendor, model, serial, mediaType }) => ({
        name: name ?? id,
        size: bytes,
        vendor,
        model,
        serial,
        ...(mediaType && { rotational: mediaType === "HDD" }),
      })),
    ),
    storage_controllers: controllers.map(({ id, name, raidTypes, drives }) => ({
      id,
      name,
      storage_controllers: [{ raid_types: raidTypes ?? [] }],
      drives: drives.map(({ bytes, mediaType, serial, vendor, ...same }) => ({
        ...same,
        size: bytes,
        media_type: mediaType,
        serial_number: serial,
        manufacturer: vendor,
      })),
    })),
    interfaces: nics.map(({ id, mac, mbps }) => ({ name: id, mac_address: mac, speed_mbps: mbps })),
    system_vendor: {
      product_name: vendor.model,
      serial_number: vendor.serial,
      manufacturer: vendor.manufacturer,
      system_uuid: vendor.uuid,
    },
    ...(bootMode && { boot: { current_boot_mode: bootMode } }),
  };
  return { inventory, plugin_data: { root_disk: rootDisk(found) } };
}
