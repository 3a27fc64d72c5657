/** Neutron's options, as far as its objects betray them, where Rackwire's settings differ. An import changes none. */
import { type JsonObject, sameJson } from "../../../src/json.ts";
import { DEFAULT_QUOTAS, OVERHEAD, QUOTA_NAMES } from "../../../src/network/settings-schema.ts";
import type { Settings } from "../../../src/settings/definition.ts";
import { objectsIn, placementsOf } from "./documents.ts";
import type { Snapshot } from "./reading.ts";

type Guess = (source: Snapshot, own: Settings) => Partial<Record<keyof Settings, unknown>>;

const physicalNetworks = ({ networks }: Snapshot, type: string) =>
  networks
    .flatMap(placementsOf)
    .flatMap((each) =>
      each.network_type === type && each.physical_network ? String(each.physical_network) : [],
    );

const ranges: Guess = (source, own) => {
  const defaults = source.network_segment_ranges.filter((range) => range.default);
  const spans = (isOf: (range: JsonObject) => boolean) =>
    defaults
      .filter(isOf)
      .map(({ minimum, maximum }) => [Number(minimum), Number(maximum)] as const)
      .sort(([one], [other]) => one - other);
  const vlans = source.network_segment_ranges.filter((range) => range.network_type === "vlan");
  const names = [
    ...physicalNetworks(source, "vlan"),
    ...vlans.map((range) => String(range.physical_network)),
  ];
  // Without the ranges' extension, only the names can be told.
  if (defaults.length === 0)
    return {
      network_vlan_ranges: {
        ...Object.fromEntries(names.map((name) => [name, []])),
        ...own.network_vlan_ranges,
      },
    };
  return {
    geneve_vni_ranges: spans((range) => range.network_type === "geneve"),
    vxlan_vni_ranges: spans((range) => range.network_type === "vxlan"),
    network_vlan_ranges: Object.fromEntries(
      names.map((name) => [name, spans((range) => range.physical_network === name)]),
    ),
  };
};

const flatNetworks: Guess = (source, { flat_networks: own }) =>
  own.includes("*") ? {} : { flat_networks: [...new Set([...own, ...physicalNetworks(source, "flat")])] };

/** A network gets the most that its segments carry unless it asks for less, so the largest shows the option. */
const mtu: Guess = ({ networks }) => {
  const needed = networks.flatMap((network) => {
    const overheads = placementsOf(network).map((each) => OVERHEAD[String(each.network_type)] ?? 0);
    return Number(network.mtu) + Math.max(0, ...overheads) || [];
  });
  return needed.length > 0 ? { global_physnet_mtu: needed.reduce((one, other) => Math.max(one, other)) } : {};
};

const dnsDomain: Guess = ({ ports }, own) => {
  const assigned = ports
    .filter((port) => !port.dns_name && !port.dns_domain)
    .flatMap((port) => objectsIn(port.dns_assignment))
    .find(({ fqdn, hostname }) => String(fqdn).startsWith(`${hostname}.`));
  const domain = assigned && String(assigned.fqdn).slice(String(assigned.hostname).length + 1);
  if (!domain || domain === own.dns_domain.replace(/\.?$/, ".")) return {};
  return { dns_domain: domain.replace(/^(openstacklocal)\.$/, "$1") };
};

const quotas: Guess = ({ defaultQuota }, { network_quotas: own }) => {
  const differing = QUOTA_NAMES.filter(
    (name) => name in defaultQuota && defaultQuota[name] !== (own[name] ?? DEFAULT_QUOTAS[name]),
  );
  return {
    network_quotas: { ...own, ...Object.fromEntries(differing.map((name) => [name, defaultQuota[name]])) },
  };
};

/** The source's text goes into a command that may be pasted. */
const forShell = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

export function settingNotes(source: Snapshot, own: Settings): string[] {
  const current: JsonObject = own;
  return [ranges, flatNetworks, mtu, dnsDomain, quotas]
    .flatMap((guess) => Object.entries(guess(source, own)))
    .filter(([name, value]) => !sameJson(value, current[name]))
    .map(
      ([name, value]) =>
        `${name} is ${JSON.stringify(current[name])} here. To match Neutron: rackwire settings ${forShell(`${name}=${JSON.stringify(value)}`)}`,
    );
}
