/** Which DHCP options a port gets: its subnet's, or a copy with its own laid over them. */
import type { RowKey, WantedRow } from "../../../bridges/protocol/ovn.ts";
import type { Settings } from "../../../settings/definition.ts";
import type { IpVersion } from "../../addresses/ip.ts";
import { dhcpValue, ovnOptionName } from "./dhcp-values.ts";
import { texts } from "./names.ts";
import type { PortFacts } from "./port-facts.ts";
import { dhcpKey, dhcpRow, hasDhcp, subnetOptions } from "./subnet.ts";

/** The network's own equipment gets neither leases nor QoS. */
export const isEquipment = (port: PortFacts): boolean => /^(network|neutron):/.test(port.device_owner);

/** Null leaves the subnet's option out. One that OVN does not know, or could not read, is passed over. */
function ownOptions(port: PortFacts, version: IpVersion): Record<string, string | null> {
  const options: Record<string, string | null> = {};
  for (const { opt_name, opt_value, ip_version } of port.extra_dhcp_opts) {
    const isAllowed = port.vnic_type === "baremetal" || !opt_name.startsWith("tag:");
    const name = ip_version === version && isAllowed ? ovnOptionName(version, opt_name) : undefined;
    const value = name && (opt_value?.trim() ? dhcpValue(version, name, opt_value) : null);
    if (name && value !== undefined) options[name] = value;
  }
  return options;
}

const isDisabled = (port: PortFacts, version: IpVersion, settings: Settings) =>
  isEquipment(port) ||
  (port.vnic_type === "baremetal" && settings.ovn_disable_dhcp_for_baremetal_ports) ||
  port.extra_dhcp_opts.some(
    ({ opt_name, opt_value, ip_version }) =>
      ip_version === version && opt_name === "dhcp_disabled" && opt_value?.toLowerCase() === "true",
  );

export function dhcpOf(
  port: PortFacts,
  version: IpVersion,
  settings: Settings,
): { keys: RowKey[]; rows: WantedRow[] } {
  const serving = port.subnets.filter((each) => each.ip_version === version && hasDhcp(each));
  // A port has one set of options, and only a stateful one gives out an address.
  const subnet = serving.find((each) => each.ipv6_address_mode !== "dhcpv6-stateless") ?? serving[0];
  if (!subnet || isDisabled(port, version, settings)) return { keys: [], rows: [] };
  const own = ownOptions(port, version);
  if (!subnet.whole || Object.keys(own).length === 0) return { keys: [dhcpKey(subnet.uuid)], rows: [] };

  const shared = subnetOptions(subnet.whole, settings);
  const routes = [shared.classless_static_route, own.classless_static_route];
  if (routes.every(Boolean))
    own.classless_static_route = `{${routes.map((set) => set?.slice(1, -1)).join(", ")}}`;
  return {
    keys: [dhcpKey(subnet.uuid, port.uuid)],
    rows: [dhcpRow(subnet.whole, texts({ ...shared, ...own }), port.uuid)],
  };
}
