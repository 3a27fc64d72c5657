import { expect, test } from "vitest";
import { GIB, layOut } from "../../../../src/baremetal/raid/layout.ts";

const drive = (id, gib, mediaType, protocol) => ({ id, bytes: gib && gib * GIB, mediaType, protocol });
const DRIVES = [
  ...["h0", "h1", "h2", "h3"].map((id) => drive(id, 1000, "HDD", "SAS")),
  ...["s0", "s1"].map((id) => drive(id, 400, "SSD", "SATA")),
  drive("unsized", null, "SSD", "SATA"),
];
const controllers = (volumes = []) => [
  { id: "ahci", raidTypes: [], drives: [drive("m0", 100, "SSD", "SATA")], volumes: [] },
  { id: "perc", raidTypes: ["RAID0", "RAID1", "RAID5", "RAID10"], drives: DRIVES, volumes },
];
const disk = (raid_level, size_gb, more = {}) => ({ raid_level, size_gb, ...more });
const on = (...physical_disks) => ({ controller: "perc", physical_disks });
const SHARED = { share_physical_disks: true };
const MIRROR = { id: "1", name: "os", raidType: "RAID1", bytes: 100 * GIB, drives: ["s0", "s1"] };

test.each([
  ["takes the fewest of the smallest drives that do", [disk("1", 100)], [], ["RAID1 s0 s1"]],
  ["adds drives until the size fits", [disk("5", 2500)], [], ["RAID5 h0 h1 h2 h3"]],
  ["heeds the kind of drive", [disk("0", 1, { disk_type: "hdd", interface_type: "sas" })], [], ["RAID0 h0"]],
  ["heeds the number of drives", [disk("0", 1, { number_of_physical_disks: 3 })], [], ["RAID0 h0 h1 h2"]],
  [
    "goes back on a choice that starves a later disk",
    [disk("1", 10), disk("1", 10, { disk_type: "ssd" })],
    [],
    ["RAID1 h0 h1", "RAID1 s0 s1"],
  ],
  [
    "keeps named drives for the disk that names them",
    [disk("1", "MAX", on("s0", "s1")), disk("1", 10)],
    [],
    ["RAID1 h0 h1", "RAID1 s0 s1"],
  ],
  [
    "shares drives when both disks allow it",
    [disk("1", 100, SHARED), disk("1", 300, SHARED)],
    [],
    ["RAID1 s0 s1", "RAID1 s0 s1"],
  ],
  [
    "does not share with a disk that forbids it",
    [disk("1", 100), disk("1", 100, SHARED)],
    [],
    ["RAID1 s0 s1", "RAID1 h0 h1"],
  ],
  [
    "makes MAX last, from what is left",
    [disk("0", "MAX", on("s0", "s1")), disk("1", 100, on("s0", "s1"))],
    [],
    ["RAID1 s0 s1", "RAID0 s0 s1"],
  ],
  ["does not make again what exists", [disk("1", 100), disk("1+0", 100)], [MIRROR], ["RAID10 h0 h1 h2 h3"]],
  ["leaves the drives of another volume alone", [disk("1", 50)], [MIRROR], ["RAID1 h0 h1"]],
])("%s", (_name, disks, volumes, expected) => {
  const layout = layOut(disks, controllers(volumes));
  expect(layout.map(({ volume }) => [volume.raidType, ...volume.drives].join(" "))).toEqual(expected);
});

test.each([
  [[disk("1", 1001)], /RAID 1 with size_gb 1001/],
  [[disk("6", 10)], /failed to find/],
  [[disk("1", 10, on("h0", "h1", "h2"))], /failed to find/],
  [[disk("1", 301, on("s0", "s1"))], /failed to find/],
  [[disk("JBOD", 10)], /level JBOD is not supported/],
  [[disk("1", "MAX")], /'physical_disks' is missing/],
  [[disk("1", 10, on("h0", "h9"))], /no drive "h9"/],
  [[disk("0", 10, { controller: "ahci" })], /no RAID controller ahci/],
  [[disk("1", "MAX", { controller: "software" })], /raid_interface agent/],
  [[disk("1", 10, { interface_type: "scsi" })], /scsi/],
  [[...Array(60).fill(disk("0", 1, SHARED)), disk("0", 9000)], /size_gb 9000/],
])("refuses layout %# with %s", (disks, expected) => {
  expect(() => layOut(disks, controllers([MIRROR]))).toThrow(expected);
});
