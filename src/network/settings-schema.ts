/** The operator's settings of the network API. Those that upstream has start with its values. */
import * as v from "valibot";
import { whole } from "../settings/number-schema.ts";

/** The highest segmentation id of each network type that has them. */
export const HIGHEST_ID = { vlan: 4094, vxlan: 2 ** 24 - 1, geneve: 2 ** 24 - 1 } as const;
export const NUMBERED_TYPES = ["vlan", "vxlan", "geneve"] as const;
export type NumberedType = (typeof NUMBERED_TYPES)[number];

/** The bytes that a tunnel's headers take from each packet, over IPv4. */
export const OVERHEAD: Record<string, number> = { geneve: 58, vxlan: 50 };

const ranges = (type: NumberedType) =>
  v.pipe(
    v.array(v.strictTuple([whole(1, HIGHEST_ID[type]), whole(1, HIGHEST_ID[type])])),
    v.maxLength(50),
    v.check(
      (all) => all.every(([first, last], index) => first <= last && first > (all[index - 1]?.[1] ?? 0)),
      "expected [first, last] pairs in rising order, without overlap",
    ),
  );

export const DEFAULT_QUOTAS = {
  network: 100,
  subnet: 100,
  subnetpool: -1,
  port: 500,
  router_route: 30,
  router: 10,
  floatingip: 50,
  rbac_policy: 10,
  security_group: 10,
  security_group_rule: 100,
  trunk: -1,
};
export type QuotaName = keyof typeof DEFAULT_QUOTAS;
// `Object.keys` forgets the names.
export const QUOTA_NAMES = Object.keys(DEFAULT_QUOTAS) as QuotaName[];
export const HIGHEST_QUOTA = 2 ** 31 - 1;

/** With this domain, as upstream, ports get no DNS names. */
export const NO_DNS_DOMAIN = "openstacklocal";

const physicalNetwork = v.pipe(v.string(), v.minLength(1), v.maxLength(64));
const mtu = whole(1280, 65_535);
const origin = v.pipe(
  v.string(),
  v.check(
    (text) => URL.canParse(text) && new URL(text).origin === text,
    "expected an origin like https://dashboard.example.com",
  ),
);

export const networkSettings = {
  /** Tried in order, for a network that names no type. */
  project_network_types: v.optional(v.array(v.picklist(NUMBERED_TYPES)), ["geneve"]),
  /** The physical networks that may carry a flat network. `*` allows any name. */
  flat_networks: v.optional(v.array(physicalNetwork), ["*"]),
  /** The physical networks that carry VLANs, each with the ids that are handed out. */
  network_vlan_ranges: v.optional(v.record(physicalNetwork, ranges("vlan")), { public: [[1, 1000]] }),
  geneve_vni_ranges: v.optional(ranges("geneve"), [[1, 65_536]]),
  vxlan_vni_ranges: v.optional(ranges("vxlan"), [[1, 2000]]),
  global_physnet_mtu: v.optional(mtu, 1500),
  physical_network_mtus: v.optional(v.record(physicalNetwork, mtu), {}),
  /** Those that are left out keep upstream's defaults. */
  network_quotas: v.optional(v.record(v.picklist(QUOTA_NAMES), whole(-1, HIGHEST_QUOTA)), {}),
  dns_domain: v.optional(
    v.pipe(
      v.string(),
      v.maxLength(253),
      v.regex(
        /^(?!-)[a-z0-9-]{1,63}(?<!-)(\.(?!-)[a-z0-9-]{1,63}(?<!-))*\.?$/,
        "expected a domain name in lower case",
      ),
    ),
    NO_DNS_DOMAIN,
  ),
  /** The web pages that may call the network API from a browser. */
  cors_allowed_origins: v.optional(v.array(origin), []),
};
