/** What kind of switch port a port is, and the options that go with that. */
import { isExternal, UNBOUND } from "../../ports/ovn-support.ts";
import { Owner } from "../../ports/owners.ts";
import { routerPortName, type Texts, texts } from "./names.ts";
import type { PortFacts } from "./port-facts.ts";

interface Role {
  type: "" | "router" | "vtep" | "external" | "localport" | "virtual";
  options: Texts;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);

/** While a port migrates it may be on two chassis, and the second takes over once the guest announces itself. */
function placement(port: PortFacts): Texts {
  const host = port.vnic_type === "remote-managed" ? port.cardHost : port.host_id;
  if (!host) return {};
  const wanted = [host, textOf(port.profile.migrating_to), ...port.inactiveHosts];
  // A comma in a host's name would name a further chassis.
  const hosts = new Set(wanted.flatMap((each) => each?.replaceAll(",", "_") || []));
  return texts({
    "requested-chassis": [...hosts].join(),
    "activation-strategy": hosts.size > 1 && port.vif_type !== "vhostuser" ? "rarp" : null,
  });
}

function representor({ vnic_type, profile, network }: PortFacts): Texts {
  if (vnic_type !== "remote-managed" || !textOf(profile.pf_mac_address)) return {};
  return texts({
    "vif-plug-type": "representor",
    "vif-plug-mtu-request": network.mtu,
    "vif-plug:representor:pf-mac": textOf(profile.pf_mac_address),
    "vif-plug:representor:vf-num": Number(profile.vf_num),
  });
}

/** An address that moves between other ports. A port that is in use itself never becomes one. */
function virtualRole({ fixed_ips, parents, host_id, vif_type }: PortFacts): Role | undefined {
  const address = fixed_ips.find((ip) => parents.some(([each]) => each === ip.ip_address))?.ip_address;
  if (!address || host_id || vif_type !== UNBOUND) return;
  const holders = new Set(parents.flatMap(([each, port]) => (each === address ? port : [])));
  return { type: "virtual", options: { "virtual-ip": address, "virtual-parents": [...holders].join() } };
}

const isLocal = ({ device_owner, device_id }: PortFacts) =>
  (device_owner === Owner.metadata && device_id.startsWith("ovnmeta-")) ||
  (device_owner === "ovn-lb-hm:distributed" && device_id.startsWith("ovn-lb-hm"));

export function roleOf(port: PortFacts): Role {
  if (port.attachment) {
    const announcing = { "nat-addresses": "router", "exclude-lb-vips-from-garp": "true" };
    const options = {
      "router-port": routerPortName(port.uuid),
      ...(port.attachment === "gateway" && announcing),
    };
    return { type: "router", options };
  }
  const [physical, logical] = ["physical", "logical"].map((side) =>
    textOf(port.profile[`vtep-${side}-switch`]),
  );
  if (physical) {
    const options = texts({ "vtep-physical-switch": physical, "vtep-logical-switch": logical });
    return { type: "vtep", options: { ...options, ...placement(port) } };
  }
  if (isExternal(port)) return { type: "external", options: {} };
  if (isLocal(port)) return { type: "localport", options: placement(port) };
  return virtualRole(port) ?? { type: "", options: { ...representor(port), ...placement(port) } };
}
