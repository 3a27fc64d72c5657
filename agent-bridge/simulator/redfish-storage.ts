/** A RAID controller with four hard disks and two SSDs. Its volumes are only records. */
import * as v from "valibot";
import type { Reply } from "./loopback-server.ts";
import { collection, HEALTHY, link, MANUFACTURER, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, type Endpoints, listed, taking, withLight } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";
import { AT_NEXT_START, startTask, UNDER_WAY } from "./redfish-tasks.ts";

const GIB = 2 ** 30;
const CONTROLLER_PATH = `${RedfishPath.storage}/RAID1`;
const VOLUMES_PATH = `${CONTROLLER_PATH}/Volumes`;

const hdd = { MediaType: "HDD", Protocol: "SAS", CapacityBytes: 1000 * GIB };
const ssd = { MediaType: "SSD", Protocol: "SATA", CapacityBytes: 400 * GIB };
const DRIVES = new Map(
  [hdd, hdd, hdd, hdd, ssd, ssd].map((drive, at) => [`${CONTROLLER_PATH}/Drives/Disk${at}`, drive]),
);

/** How many of so many drives hold data. Less than one if the level cannot be built from them. */
const DATA_DRIVES: Record<string, (count: number) => number> = {
  RAID0: (count) => count,
  RAID1: (count) => (count === 2 ? 1 : 0),
  RAID5: (count) => (count >= 3 ? count - 1 : 0),
  RAID6: (count) => (count >= 4 ? count - 2 : 0),
  RAID10: (count) => (count >= 4 && count % 2 === 0 ? count / 2 : 0),
};

const creation = (applyTime: string) =>
  v.strictObject({
    RAIDType: v.picklist(Object.keys(DATA_DRIVES)),
    CapacityBytes: v.optional(v.pipe(v.number(), v.minValue(1))),
    Name: v.optional(v.string(), "Volume"),
    Links: v.object({ Drives: v.array(v.object({ "@odata.id": v.picklist([...DRIVES.keys()]) })) }),
    "@Redfish.OperationApplyTime": v.optional(v.literal(applyTime)),
  });

export function storageEndpoints(bmc: Bmc): Endpoints {
  const { state, has } = bmc;
  const [applyTime, timing] = has("raid-needs-restart")
    ? ["OnReset", AT_NEXT_START]
    : ["Immediate", UNDER_WAY];
  const controller = () => ({
    ...resource(CONTROLLER_PATH, "Storage", "v1_8_0", "Simulated RAID controller"),
    Status: HEALTHY,
    StorageControllers: [{ MemberId: "0", Name: "Controller", SupportedRAIDTypes: Object.keys(DATA_DRIVES) }],
    Drives: [...DRIVES.keys()].map(link),
    Volumes: link(VOLUMES_PATH),
  });
  const drives = [...DRIVES].map(([path, drive], at) => {
    const document = {
      ...resource(path, "Drive", "v1_7_0", `Disk ${at}`),
      ...drive,
      ...(has("null-capacity") && at === DRIVES.size - 1 && { CapacityBytes: null }),
      Manufacturer: MANUFACTURER,
      Model: `Simulated ${drive.MediaType}`,
      SerialNumber: `${bmc.name}-${at}`,
      Status: HEALTHY,
    };
    return [path, withLight(bmc, path, document)];
  });
  const volumes = Object.entries(state.volumes).map(([id, volume]) => {
    const path = `${VOLUMES_PATH}/${id}`;
    const GET = () => ({
      ...resource(path, "Volume", "v1_4_0", volume.name),
      RAIDType: volume.raidType,
      CapacityBytes: volume.bytes,
      Links: { Drives: volume.drives.map(link) },
    });
    return [path, { GET, DELETE: () => startTask(bmc, { ...timing, target: path, effect: { delete: id } }) }];
  });

  function create(body: v.InferOutput<ReturnType<typeof creation>>): Reply {
    const paths = [...new Set(body.Links.Drives.map((each) => each["@odata.id"]))];
    const most = Math.floor(
      Math.min(...paths.map((path) => freeBytes(bmc, path))) * dataDrives(body.RAIDType, paths),
    );
    const bytes = body.CapacityBytes ?? most;
    if (!(most > 0) || bytes > most)
      return redfishError("PropertyValueConflict", "The drives cannot hold that volume.");
    const volume = { name: body.Name, raidType: body.RAIDType, bytes, drives: paths };
    return startTask(bmc, { ...timing, target: VOLUMES_PATH, effect: { create: volume } });
  }

  return {
    ...listed(RedfishPath.storage, "Storage", { RAID1: { GET: controller } }),
    ...Object.fromEntries([...drives, ...volumes]),
    [VOLUMES_PATH]: {
      GET: () => ({
        ...collection(
          VOLUMES_PATH,
          "Volume",
          Object.keys(state.volumes).map((id) => `${VOLUMES_PATH}/${id}`),
        ),
        "@Redfish.OperationApplyTimeSupport": { SupportedValues: [applyTime] },
      }),
      POST: taking(creation(applyTime), create),
    },
  };
}

const dataDrives = (raidType: string, drives: string[]) => DATA_DRIVES[raidType]?.(drives.length) ?? 0;

function freeBytes({ state }: Bmc, drive: string): number {
  return Object.values(state.volumes)
    .filter(({ drives }) => drives.includes(drive))
    .reduce(
      (free, each) => free - each.bytes / dataDrives(each.raidType, each.drives),
      DRIVES.get(drive)?.CapacityBytes ?? 0,
    );
}
