/** The keys of `binding:profile` that OVN acts on come in sets, which must be whole and well typed. */
import type { JsonObject } from "../../json.ts";
import { invalidInput } from "../conventions/errors.ts";

const MAX_LENGTH = 4095;

const isText = (value: unknown) => typeof value === "string";
const PCI = {
  pci_vendor_info: isText,
  pci_slot: isText,
  physical_network: (value: unknown) => value === null || isText(value),
};

interface KeySet {
  keys: Record<string, (value: unknown) => boolean>;
  vnicType?: string;
  capability?: string;
}

const KEY_SETS: KeySet[] = [
  { keys: { parent_name: isText, tag: Number.isInteger } },
  { keys: { "vtep-physical-switch": isText, "vtep-logical-switch": isText } },
  { keys: PCI, vnicType: "direct", capability: "switchdev" },
  {
    keys: { ...PCI, card_serial_number: isText, pf_mac_address: isText, vf_num: Number.isInteger },
    vnicType: "remote-managed",
  },
];

export function checkProfile(profile: JsonObject, vnicType: string): void {
  const invalid = (reason: string) => invalidInput(`Invalid binding:profile. ${reason}`);
  if (JSON.stringify(profile).length > MAX_LENGTH) throw invalidInput("binding:profile value too large");
  const { capabilities = [], tag } = profile;
  if (!Array.isArray(capabilities)) throw invalid("capabilities must be of type list.");
  const set = KEY_SETS.find(
    (each) =>
      (each.vnicType ?? vnicType) === vnicType &&
      (!each.capability || capabilities.length === 0 || capabilities.includes(each.capability)) &&
      Object.keys(each.keys).some((key) => key in profile),
  );
  if (!set) return;
  const names = Object.keys(set.keys);
  if (!names.every((key) => key in profile)) throw invalid(`${names.join(", ")} are all required.`);
  for (const [key, isValid] of Object.entries(set.keys)) {
    if (!isValid(profile[key])) throw invalid(`${key} ${JSON.stringify(profile[key])} value invalid type`);
  }
  if ("tag" in set.keys && (Number(tag) < 0 || Number(tag) > 4095)) {
    throw invalid(`tag "${tag}" must be an integer between 0 and 4095, inclusive`);
  }
}
