/** Storage controllers, their drives and their volumes. */
import * as v from "valibot";
import type { CommandArgs, Drive, StorageController } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import { lastSegment, type RedfishMachine, type Resource } from "./machine.ts";
import { indicator, lenient, link, links, number, part, status, tagged, text, texts } from "./resources.ts";
import type { Call } from "./transport.ts";

/** What BMCs from before `RAIDType` say. */
const OLD_TYPES = new Map([
  ["NonRedundant", "RAID0"],
  ["Mirrored", "RAID1"],
  ["StripedWithParity", "RAID5"],
  ["SpannedMirrors", "RAID10"],
  ["SpannedStripesWithParity", "RAID50"],
]);

const abilities = v.object({ SupportedRAIDTypes: texts });
const storage = v.object({
  Id: text,
  Name: text,
  Drives: links,
  Volumes: link,
  Controllers: link,
  StorageControllers: lenient(v.array(abilities)),
});
const drive = v.object({
  ...tagged,
  ...indicator,
  Id: text,
  Name: text,
  CapacityBytes: number,
  MediaType: text,
  Protocol: text,
  Manufacturer: text,
  Model: text,
  SerialNumber: text,
  Status: status,
});
const simpleStorage = v.object({ Id: text, Name: text, Devices: lenient(v.array(drive)) });
const volume = v.object({
  Id: text,
  Name: text,
  RAIDType: text,
  VolumeType: text,
  CapacityBytes: number,
  Links: part({ Drives: links }),
});
const volumes = v.object({ "@Redfish.OperationApplyTimeSupport": part({ SupportedValues: texts }) });

export const idOf = ({ path, document }: Resource<{ Id?: string | undefined }>) =>
  document.Id ?? lastSegment(path);

const isPresent = ({ Status }: v.InferOutput<typeof drive>) => Status?.State !== "Absent";

/** Each controller, with the drives that are there. */
export async function storageResources(machine: RedfishMachine) {
  const found = [];
  for (const each of await machine.members((await machine.system()).document.Storage, storage)) {
    const drives = await machine.followAll(each.document.Drives, drive);
    found.push({ ...each, drives: drives.filter(({ document }) => isPresent(document)) });
  }
  return found;
}

export async function readStorage(machine: RedfishMachine): Promise<StorageController[]> {
  const controllers: StorageController[] = [];
  for (const each of await storageResources(machine)) {
    const { Name, Volumes, Controllers, StorageControllers } = each.document;
    const first = (await machine.members(Controllers, abilities))[0]?.document ?? StorageControllers?.[0];
    const driveId = (path: string) =>
      idOf(each.drives.find((one) => one.path === path) ?? { path, document: {}, etag: "" });
    controllers.push({
      id: idOf(each),
      name: Name ?? null,
      raidTypes: Volumes ? (first?.SupportedRAIDTypes ?? null) : [],
      drives: each.drives.map((one) => describeDrive(idOf(one), one.document)),
      volumes: (await machine.members(Volumes, volume)).map((one) => {
        const { Name, RAIDType, VolumeType = "", CapacityBytes, Links } = one.document;
        return {
          id: idOf(one),
          name: Name ?? null,
          raidType: RAIDType === "None" ? null : (RAIDType ?? OLD_TYPES.get(VolumeType) ?? null),
          bytes: CapacityBytes ?? null,
          drives: Links?.Drives?.map(driveId) ?? [],
        };
      }),
    });
  }
  return controllers;
}

/** The older, read-only view of disks, which is all that some BMCs have. */
export async function readSimpleStorage(machine: RedfishMachine): Promise<StorageController[]> {
  const found = await machine.members((await machine.system()).document.SimpleStorage, simpleStorage);
  return found.map((each) => ({
    id: idOf(each),
    name: each.document.Name ?? null,
    raidTypes: [],
    drives: (each.document.Devices ?? []).filter(isPresent).map((one, at) => describeDrive(`${at}`, one)),
    volumes: [],
  }));
}

function describeDrive(id: string, document: v.InferOutput<typeof drive>): Drive {
  return {
    id,
    name: document.Name ?? null,
    bytes: document.CapacityBytes ?? null,
    mediaType: document.MediaType ?? null,
    protocol: document.Protocol ?? null,
    vendor: document.Manufacturer ?? null,
    model: document.Model ?? null,
    serial: document.SerialNumber ?? null,
  };
}

/** A controller's volumes, and how to ask for a change to them. */
export async function volumesOf(machine: RedfishMachine, controller: string) {
  const found = (await storageResources(machine)).find((each) => idOf(each) === controller);
  const collection = await machine.follow(found?.document.Volumes, volumes);
  if (!found || !collection) throw machine.lacks(`volumes on the controller ${controller}`);
  const supported = collection.document["@Redfish.OperationApplyTimeSupport"]?.SupportedValues;
  const applyTime = ["Immediate", "OnReset"].find((each) => supported?.includes(each));
  const timing = applyTime ? { "@Redfish.OperationApplyTime": applyTime } : undefined;
  const members = await machine.members(collection.path, volume);
  const linkTo = (id: string) => {
    const path = found.drives.find((each) => idOf(each) === id)?.path;
    if (path) return { "@odata.id": path };
    throw new CommandFailure(
      "refused",
      `The controller ${controller} has no drive ${id}. Check physical_disks.`,
    );
  };
  return {
    count: members.length,
    onReset: applyTime === "OnReset",
    creation: ({ raidType, drives, bytes, name }: CommandArgs<"volume.create">): Omit<Call, "signal"> => ({
      method: "POST",
      path: collection.path,
      body: {
        RAIDType: raidType,
        CapacityBytes: bytes,
        Name: name,
        Links: { Drives: drives.map(linkTo) },
        ...timing,
      },
    }),
    /** Undefined if the volume is gone. */
    deletion(id: string): Omit<Call, "signal"> | undefined {
      const path = members.find((each) => idOf(each) === id)?.path;
      return path ? { method: "DELETE", path, body: timing } : undefined;
    },
  };
}
