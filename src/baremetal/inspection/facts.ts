/** The parts of a report that the hooks read. A ramdisk may send anything, and leave most of it out. */
import * as v from "valibot";
import { MAX_INTERFACES } from "../../bridges/protocol/inspection.ts";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { integer, object, string, toMac } from "../conventions/scalars.ts";
import type { Report } from "./blobs.ts";

const word = v.nullish(string(255));
const amount = v.nullish(v.pipe(integer, v.minValue(0), v.safeInteger()));
/** Each is a type and a value in hexadecimal. */
const tlvs = v.pipe(v.array(v.tuple([v.number(), string(1022)])), v.maxLength(1000));
const disk = v.looseObject({ name: word, size: amount });

const nic = v.looseObject({
  name: word,
  mac_address: v.string(),
  ipv4_address: word,
  ipv6_address: word,
  client_id: word,
  lldp: v.nullish(tlvs),
});

const facts = v.object({
  inventory: v.object({
    interfaces: v.pipe(v.array(nic), v.maxLength(MAX_INTERFACES)),
    cpu: v.nullish(v.object({ architecture: word, count: amount, flags: v.nullish(v.array(v.string())) })),
    memory: v.nullish(v.object({ physical_mb: amount })),
    disks: v.nullish(v.pipe(v.array(disk), v.maxLength(4096))),
    boot: v.nullish(
      v.object({ current_boot_mode: v.nullish(v.picklist(["bios", "uefi"])), pxe_interface: word }),
    ),
  }),
  plugin_data: v.object({
    pci_devices: v.nullish(v.array(v.object({ vendor_id: word, product_id: word }))),
    root_disk: v.nullish(disk),
    lldp_raw: v.nullish(v.pipe(object, v.record(v.string(), v.nullable(tlvs)))),
  }),
});

export type Disk = v.InferOutput<typeof disk>;
export type Tlvs = v.InferOutput<typeof tlvs>;
export type Nic = v.InferOutput<typeof nic> & { name: string; pxe_enabled: boolean };
export type Facts = v.InferOutput<typeof facts> & {
  /** Those that have a name and an Ethernet address. */
  nics: Nic[];
};

/** `BOOTIF` has the form `01-52-54-00-12-34-56`. */
const bootMac = (text: string) => toMac(text.replace(/^[^-]*-/, "").replaceAll("-", ":"));

export function readFacts(report: Report): Facts {
  const { error } = report.plugin_data;
  if (error)
    throw invalid(`Ramdisk reported error: ${typeof error === "string" ? error : JSON.stringify(error)}`);
  const read = parseInput(facts, report, "inventory");
  const booted = bootMac(read.inventory.boot?.pxe_interface ?? "");
  const nics = read.inventory.interfaces.flatMap((each) => {
    const [name, mac_address] = [each.name, toMac(each.mac_address)];
    const ipv6_address = each.ipv6_address?.split("%")[0] ?? null;
    return name && mac_address
      ? { ...each, name, mac_address, ipv6_address, pxe_enabled: mac_address === booted }
      : [];
  });
  return { ...read, nics };
}
