/** The text of dnsmasq's config and hosts files. */
import ipaddr from "ipaddr.js";
import type { Subnet } from "./config.ts";
import type { IpxeBinary } from "./ipxe-binaries.ts";

export type ServedSubnet = Exclude<Subnet, { dhcp: "external" }>;

export interface DnsmasqSettings {
  interface: string;
  subnets: ServedSubnet[];
  binaries: IpxeBinary[];
  scriptUrl: string;
  paths: { hosts: string; leases: string; pid: string; tftpRoot: string };
}

const LEASE_TIME = "12h";

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;

function subnetLines(subnet: ServedSubnet, tag: string, { binaries, scriptUrl }: DnsmasqSettings): string[] {
  // With no range, dnsmasq serves only TFTP there.
  if (subnet.dhcp === "ovn") return [];
  const [network, bits] = ipaddr.IPv4.parseCIDR(subnet.cidr);
  const mask = ipaddr.IPv4.subnetMaskFromPrefixLength(bits);
  if (subnet.dhcp === "proxy") {
    return [
      `dhcp-range=set:${tag},${network},proxy,${mask}`,
      // Under BIOS, `dhcp-boot` alone gives an offer with no server address, which iPXE disregards.
      `pxe-service=tag:${tag},tag:ipxe,x86PC,Rackwire,${scriptUrl}`,
      ...binaries.flatMap(({ file, architectures }) =>
        architectures.map(
          (architecture) => `pxe-service=tag:${tag},tag:!ipxe,${architecture},Rackwire,${file}`,
        ),
      ),
    ];
  }
  // An option with no value is left out. Otherwise dnsmasq would name this host.
  const option = (name: string, values: string[]) => [`dhcp-option=tag:${tag},${name}`, ...values].join(",");
  return [
    `dhcp-range=set:${tag},${subnet.range.join(",")},${mask},${LEASE_TIME}`,
    option("option:router", subnet.router ? [subnet.router] : []),
    option("option:dns-server", subnet.dns ?? []),
    // Tells iPXE not to wait for a proxy server's offer.
    option("encap:175,176", ["1b"]),
    ...binaries.map(({ file }) => `dhcp-boot=tag:${tag},tag:!ipxe,tag:${file},${file}`),
  ];
}

export function dnsmasqConfig(settings: DnsmasqSettings): string {
  const { subnets, binaries, paths } = settings;
  return [
    "# Written by rackwire-bridge at every start.",
    "port=0",
    `interface=${settings.interface}`,
    "except-interface=lo",
    "bind-interfaces",
    // Keeps the bridge's user, whoever that is: `nobody` could not read the state directory.
    "user=root",
    "log-facility=-",
    `pid-file=${quoted(paths.pid)}`,
    `dhcp-leasefile=${quoted(paths.leases)}`,
    "dhcp-lease-max=65536",
    `dhcp-hostsfile=${quoted(paths.hosts)}`,
    "dhcp-ignore=tag:!known",
    // No `dhcp-authoritative`: with it, dnsmasq refuses a machine that has taken another bridge's offer.
    // The range is ours alone, and each ping would hold up every other machine for 3 s.
    "no-ping",
    // Some boot ROMs do not find a file name that was moved into an option.
    "dhcp-no-override",
    "enable-tftp",
    "tftp-max=256",
    `tftp-root=${quoted(paths.tftpRoot)}`,
    "dhcp-userclass=set:ipxe,iPXE",
    `dhcp-boot=tag:ipxe,${settings.scriptUrl}`,
    ...binaries.flatMap(({ file, architectures }) =>
      architectures.map((architecture) => `dhcp-match=set:${file},option:client-arch,${architecture}`),
    ),
    ...subnets.flatMap((subnet, index) => subnetLines(subnet, `subnet${index}`, settings)),
    "",
  ].join("\n");
}

/** `id:*` gives firmware, iPXE and the ramdisk one lease, although each has its own client id. */
export const hostsFile = (macs: string[]) => macs.map((mac) => `${mac},id:*\n`).join("");
