/** OpenStack's `network_data.json`. Keys that it does not name are allowed, and the document is kept as given. */
import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../json.ts";

const text = v.string();
const mac = v.pipe(text, v.regex(/^([0-9a-f]{2}[:-]){5}[0-9a-f]{2}$/i));
const ipv4 = v.pipe(text, v.ipv4());
const ipv6 = v.pipe(
  text,
  v.transform((address) => address.replace(/\/\d{1,3}$/, "")),
  v.ipv6(),
);

const link = {
  id: text,
  vif_id: v.optional(text),
  mtu: v.nullish(v.pipe(v.number(), v.minValue(1), v.maxValue(65_535))),
};
/** In the order of Linux's numbers for them. */
export const BOND_MODES = [
  "balance-rr",
  "active-backup",
  "balance-xor",
  "broadcast",
  "802.3ad",
  "balance-tlb",
  "balance-alb",
];
const PLAIN_LINKS = ["bridge", "dvs", "hw_veb", "hyperv", "ovs", "tap", "vhostuser", "vif", "phy"];

const services = (address: v.GenericSchema<string>) => v.array(v.object({ type: v.literal("dns"), address }));

const network = (types: string[], address: v.GenericSchema<string>) =>
  v.object({
    type: v.picklist(types),
    id: text,
    link: text,
    network_id: text,
    ip_address: v.optional(address),
    netmask: v.optional(address),
    routes: v.optional(
      v.array(
        v.object({
          network: address,
          netmask: address,
          gateway: address,
          services: v.optional(services(address)),
        }),
      ),
    ),
  });

const document = v.object({
  links: v.array(
    v.variant("type", [
      v.object({ ...link, type: v.picklist(PLAIN_LINKS), ethernet_mac_address: mac }),
      v.object({
        ...link,
        type: v.literal("bond"),
        ethernet_mac_address: mac,
        bond_mode: v.picklist(BOND_MODES),
        bond_links: v.array(text),
      }),
      v.object({
        ...link,
        type: v.literal("vlan"),
        vlan_mac_address: mac,
        vlan_link: text,
        vlan_id: v.pipe(v.number(), v.integer()),
      }),
    ]),
  ),
  networks: v.array(
    v.variant("type", [
      network(["ipv4", "ipv4_dhcp"], ipv4),
      network(["ipv6", "ipv6_dhcp", "ipv6_slaac"], ipv6),
    ]),
  ),
  services: services(v.union([ipv4, ipv6])),
});

export const networkData = v.pipe(
  v.custom<JsonObject>(isJsonObject, "expected an object"),
  v.rawCheck(({ dataset, addIssue }) => {
    if (!dataset.typed || Object.keys(dataset.value).length === 0) return;
    const issue = v.safeParse(document, dataset.value, { abortEarly: true }).issues?.[0];
    if (issue) addIssue({ message: `${v.getDotPath(issue)}: ${issue.message}` });
  }),
);
