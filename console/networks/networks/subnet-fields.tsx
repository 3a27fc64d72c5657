/** The fields of a new subnet, whether it comes with its network or later. */
import { SimpleGrid, Switch, TextInput } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import { parseCidr } from "../../../src/network/addresses/cidr.ts";
import { parseIp } from "../../../src/network/addresses/ip.ts";
import { itemsOf } from "../../parts/dialog-form.tsx";

export const BLANK_SUBNET = { cidr: "", hasGateway: true, gateway: "", pool: "", dns: "", dhcp: true };
export type SubnetValues = typeof BLANK_SUBNET;

const poolsIn = (text: string) =>
  itemsOf(text.replace(/\s*[-–]\s*/g, "-")).map((range) => {
    const [start, ...end] = range.split("-");
    return { start, end: end.join("-") };
  });

export function subnetFaults({ cidr, hasGateway, gateway, pool, dns }: SubnetValues) {
  const isPool = poolsIn(pool).every(({ start, end }) => parseIp(start) && parseIp(end));
  return {
    cidr: parseCidr(cidr.trim()) ? null : "Give a range such as 10.0.0.0/24 or fd00::/64.",
    gateway: !hasGateway || !gateway.trim() || parseIp(gateway.trim()) ? null : "Give an IP address.",
    pool: isPool ? null : "Give ranges such as 10.0.0.10-10.0.0.99.",
    dns: itemsOf(dns).every(parseIp) ? null : "Give IP addresses, with commas between them.",
  };
}

export function subnetBody({ cidr, hasGateway, gateway, pool, dns, dhcp }: SubnetValues) {
  const ip_version = parseCidr(cidr.trim())?.version;
  const mode = ip_version === 6 && dhcp ? "dhcpv6-stateful" : undefined;
  return {
    cidr: cidr.trim(),
    ip_version,
    gateway_ip: hasGateway ? gateway.trim() || undefined : null,
    allocation_pools: pool.trim() ? poolsIn(pool) : undefined,
    dns_nameservers: itemsOf(dns),
    enable_dhcp: dhcp,
    ipv6_address_mode: mode,
    ipv6_ra_mode: mode,
  };
}

interface Props {
  values: SubnetValues;
  inputProps: UseFormReturnType<SubnetValues>["getInputProps"];
}

export function SubnetFields({ values, inputProps }: Props) {
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <TextInput
          label="Address range"
          required
          placeholder="10.0.0.0/24"
          data-autofocus
          {...inputProps("cidr")}
        />
        <TextInput
          label="Gateway address"
          placeholder={values.hasGateway ? "The first of the range" : "None"}
          disabled={!values.hasGateway}
          {...inputProps("gateway")}
        />
        <TextInput label="Addresses to give out" placeholder="All, or first-last" {...inputProps("pool")} />
        <TextInput label="DNS servers" placeholder="Optional" {...inputProps("dns")} />
      </SimpleGrid>
      <SimpleGrid cols={2} spacing="sm">
        <Switch label="DHCP" {...inputProps("dhcp", { type: "checkbox" })} />
        <Switch label="Has a gateway" {...inputProps("hasGateway", { type: "checkbox" })} />
      </SimpleGrid>
    </>
  );
}
