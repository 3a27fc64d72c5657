/** The hardware types, and the implementations that each allows for every interface. The first is the default. */
import { invalid } from "../../errors.ts";

/** Each interface, with the version that brought it to nodes. */
export const INTERFACES = {
  bios: 40,
  boot: 31,
  console: 31,
  deploy: 31,
  firmware: 86,
  inspect: 31,
  management: 31,
  network: 20,
  power: 31,
  raid: 31,
  rescue: 38,
  storage: 33,
  vendor: 31,
} as const;

export type Interface = keyof typeof INTERFACES;
export type InterfaceField = `${Interface}_interface`;
type Implementations = Record<Interface, [string, ...string[]]>;

// `Object.keys` forgets the keys' type.
export const INTERFACE_NAMES = Object.keys(INTERFACES) as Interface[];

const realHardware = (bmc: string): Implementations => ({
  bios: ["no-bios"],
  boot: ["ipxe"],
  // Serial-over-LAN needs IPMI details, which a Redfish node seldom has.
  console: bmc === "ipmitool" ? ["ipmitool-socat", "no-console"] : ["no-console", "ipmitool-socat"],
  deploy: ["direct", "ramdisk", "custom-agent"],
  firmware: ["no-firmware"],
  inspect: ["agent", "no-inspect"],
  management: [bmc, "noop"],
  network: ["noop", "flat", "neutron"],
  power: [bmc],
  raid: ["no-raid", "agent"],
  rescue: ["no-rescue", "agent"],
  storage: ["noop", "external"],
  vendor: [bmc, "no-vendor"],
});

const redfish: Implementations = {
  ...realHardware("redfish"),
  bios: ["redfish", "no-bios"],
  boot: ["ipxe", "redfish-virtual-media", "redfish-https"],
  firmware: ["redfish", "no-firmware"],
  inspect: ["redfish", "agent", "no-inspect"],
  raid: ["redfish", "no-raid", "agent"],
};

export const hardwareTypes = new Map<string, Implementations>([
  [
    "fake-hardware",
    {
      bios: ["fake", "no-bios"],
      boot: ["fake", "ipxe"],
      console: ["fake", "fake-graphical", "no-console"],
      deploy: ["fake", "direct", "ramdisk", "custom-agent"],
      firmware: ["fake", "no-firmware"],
      inspect: ["fake", "no-inspect", "agent"],
      management: ["fake"],
      network: ["noop", "flat", "neutron"],
      power: ["fake"],
      raid: ["fake", "no-raid", "agent"],
      rescue: ["fake", "no-rescue", "agent"],
      storage: ["noop", "fake", "external"],
      vendor: ["fake", "no-vendor"],
    },
  ],
  ["ipmi", realHardware("ipmitool")],
  ["redfish", redfish],
  [
    "idrac",
    {
      ...redfish,
      bios: ["idrac-redfish", ...redfish.bios],
      boot: [...redfish.boot, "idrac-redfish-virtual-media"],
      inspect: ["idrac-redfish", ...redfish.inspect],
      management: ["idrac-redfish", ...redfish.management],
      power: ["idrac-redfish", ...redfish.power],
      raid: ["idrac-redfish", ...redfish.raid],
      vendor: ["idrac-redfish", ...redfish.vendor],
    },
  ],
]);

/** Dell's names stand for the Redfish implementations. */
export const plainInterface = (name: string | null): string => name?.replace(/^idrac-/, "") ?? "";

export const unsupportedInterface = (driver: string, name: string) =>
  invalid(`Driver ${driver} does not support ${name} (disabled or not implemented).`);

type Chosen = Record<InterfaceField, string | null>;

/** Checks a node's interfaces against its hardware type, and gives the defaults of those that are not set. */
export function defaultInterfaces(node: Chosen & { driver: string }): Partial<Chosen> {
  const type = hardwareTypes.get(node.driver);
  if (!type) {
    const known = [...hardwareTypes.keys()].join(", ");
    throw invalid(
      `No valid host was found. Reason: There is no hardware type ${node.driver}. The types are: ${known}.`,
    );
  }
  const defaults: Partial<Chosen> = {};
  for (const name of INTERFACE_NAMES) {
    const chosen = node[`${name}_interface`];
    if (chosen === null) defaults[`${name}_interface`] = type[name][0];
    else if (!type[name].includes(chosen)) {
      throw invalid(
        `${name} interface implementation '${chosen}' is not supported by hardware type ${node.driver}. ` +
          `It supports: ${type[name].join(", ")}.`,
      );
    }
  }
  return defaults;
}
