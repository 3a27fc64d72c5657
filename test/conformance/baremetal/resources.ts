/** Each resource's fields and filters: the version that brought it, then values to try. */
import { type Collection, deployStep, LOG_STEP, step } from "./vocabulary.ts";

type Samples = Record<string, [since: number, ...values: unknown[]]>;

export interface Resource {
  since: number;
  /** A field with no values can only be read. */
  fields: Samples;
  filters: Samples;
}

export const long = (length: number) => "x".repeat(length);
const EXTRA = { rack: "r1", nested: { list: [1, 2.5, null] } };
const TIMES: Samples = { created_at: [1], updated_at: [1], links: [1], id: [1] };
const IDENTITY: Samples = { ...TIMES, uuid: [1, "$$uuid"] };
const NAMES = ["$$name", "$$name.json", "$$name~_.", "two words", "$$uuid", "naïve", long(256)];
const SWITCH = { switch_id: "0A:1B:2C:3D:4E:5F", port_id: "Gi0/1" };

const interfaces = (since: number, ...names: string[]): Samples =>
  Object.fromEntries(names.map((name) => [`${name}_interface`, [since, "fake", `no-${name}`]]));
const readOnly = (since: number, names: string): Samples =>
  Object.fromEntries(names.split(" ").map((name) => [name, [since]]));

const nodes: Resource = {
  since: 1,
  fields: {
    ...IDENTITY,
    ...interfaces(31, "boot", "console", "deploy", "inspect", "management", "power", "raid", "vendor"),
    ...interfaces(33, "storage"),
    ...interfaces(38, "rescue"),
    ...interfaces(40, "bios"),
    ...interfaces(86, "firmware"),
    ...readOnly(1, "last_error power_state provision_state provision_updated_at reservation ports version"),
    ...readOnly(1, "target_power_state target_provision_state maintenance_reason"),
    ...readOnly(6, "inspection_finished_at inspection_started_at"),
    ...readOnly(12, "raid_config target_raid_config"),
    allocation_uuid: [52],
    automated_clean: [47, false, "yes"],
    boot_mode: [75, "uefi"],
    chassis_uuid: [1, "$chassis", "$$uuid"],
    clean_step: [7],
    conductor: [49],
    conductor_group: [46, "", "Site-A", "not valid!"],
    console_enabled: [1, false, true],
    deploy_step: [44],
    description: [51, "A node", long(4096), long(4097)],
    disable_power_off: [95, true, "off"],
    driver: [1, "fake-hardware", "ipmi", "redfish", "idrac"],
    driver_info: [
      1,
      { ipmi_address: "127.0.0.1", ipmi_password: "secret" },
      { nested: { password: "x" }, snmp_auth_key: "x" },
      { api_key: "x", passphrase: "x" },
    ],
    driver_internal_info: [3],
    extra: [1, EXTRA, { password: "visible" }],
    fault: [42],
    health: [109],
    instance_info: [
      1,
      { display_name: "web" },
      { configdrive: "abc", image_url: "http://127.0.0.1/a", rescue_password: "x" },
      { image_source: "http://user:secret@127.0.0.1/a" },
    ],
    instance_name: [104, "web", long(256)],
    instance_uuid: [1, "$$uuid"],
    lessee: [65, "a-project"],
    maintenance: [1, true, "False"],
    name: [5, ...NAMES, "detail", "maintenance", "ports"],
    network_data: [
      66,
      { links: [], networks: [], services: [] },
      { links: [{ id: "eth0" }] },
      {
        links: [{ id: "eth0", type: "phy", ethernet_mac_address: "$$mac" }],
        networks: [{ id: "a", type: "ipv4_dhcp", link: "eth0", network_id: "$$uuid" }],
        services: [{ type: "dns", address: "192.0.2.1" }],
      },
    ],
    network_interface: [20, "noop", "neutron", "no-network"],
    owner: [50, "a-project"],
    parent_node: [83, "$otherNode", "$$uuid"],
    properties: [
      1,
      { cpus: 4, capabilities: "boot_mode:uefi" },
      { cpus: "many", memory_mb: -1, local_gb: "10" },
      { capabilities: { a: 1 } },
    ],
    protected: [48, false, true],
    protected_reason: [48, "in use"],
    resource_class: [21, "gold", long(81)],
    retired: [61, true, "no"],
    retired_reason: [61, "old"],
    secure_boot: [75, true],
    service_step: [87],
    shard: [82, "east", long(256)],
    traits: [37, ["CUSTOM_GOLD"]],
  },
  filters: {
    associated: [1, true, "False"],
    chassis_uuid: [1, "$chassis", "$$uuid"],
    conductor: [49, "local", "nobody", ""],
    conductor_group: [46, "", "SITE-A"],
    description_contains: [51, "node", "NODE", "%"],
    driver: [16, "fake-hardware", "ipmi"],
    fault: [42, "clean failure"],
    include_children: [83, true, false],
    instance_name: [104, "web"],
    instance_uuid: [1, "$id", "$$uuid"],
    lessee: [65, "a-project"],
    maintenance: [1, true, "off"],
    owner: [50, "a-project"],
    parent_node: [83, "$otherNode", "$$uuid"],
    project: [65, "a-project"],
    provision_state: [9, "enroll", "available", "deleted"],
    resource_class: [21, "gold"],
    retired: [61, true, false],
    shard: [82, "east", "east,west"],
    sharded: [82, true, false],
  },
};

const ports: Resource = {
  since: 1,
  fields: {
    ...IDENTITY,
    address: [1, "$$mac", "52:54:00:AB:CD:EF", "52-54-00-ab-cd-01", "525400abcd02", "5254.00ab.cd03"],
    available_for_dynamic_portgroup: [111, false, "true"],
    category: [101, "storage", long(81)],
    description: [97, "A port", long(256)],
    extra: [1, EXTRA, { vif_port_id: "$$uuid" }],
    internal_info: [18],
    is_smartnic: [53, false, true],
    local_link_connection: [
      19,
      SWITCH,
      { ...SWITCH, switch_id: "0x0000AABBCCDDEEFF" },
      { ...SWITCH, switch_id: "0000AABBCCDDEEFF" },
      { ...SWITCH, switch_id: "core" },
      { port_id: "1" },
      { port_id: "1", hostname: "nic" },
      { network_type: "unmanaged" },
      { port_id: "1", "vtep-logical-switch": "a", "vtep-physical-switch": "b" },
    ],
    name: [88, ...NAMES],
    node_ident: [94, "$node"],
    node_uuid: [1, "$otherNode", "$$uuid"],
    physical_network: [34, "public", "", long(65)],
    portgroup_uuid: [24, "$portgroup", "$$uuid"],
    pxe_enabled: [19, false, "True"],
    vendor: [100, "acme", long(33)],
  },
  filters: {
    address: [1, "$mac", "$$mac"],
    conductor_groups: [99, "site-a", "a,b"],
    description_contains: [97, "port"],
    node: [1, "$node", "$$uuid", "$$name"],
    node_uuid: [1, "$node", "$$uuid"],
    portgroup: [24, "$portgroup", "$$uuid"],
    shard: [82, "east"],
  },
};

const portgroups: Resource = {
  since: 23,
  fields: {
    ...IDENTITY,
    address: [1, "$$mac", "52:54:00:AB:CD:EF"],
    category: [103, "storage", long(81)],
    dynamic_portgroup: [111],
    extra: [1, EXTRA],
    internal_info: [1],
    mode: [26, "802.3ad", "anything"],
    name: [1, ...NAMES],
    node_uuid: [1, "$otherNode", "$$uuid"],
    physical_network: [102, "public", "", long(65)],
    ports: [24],
    properties: [26, { miimon: 100 }],
    standalone_ports_supported: [1, false, "True"],
  },
  filters: {
    address: [1, "$mac", "$$mac"],
    conductor_groups: [99, "site-a"],
    node: [1, "$node", "$$uuid"],
    shard: [106, "east"],
  },
};

const allocations: Resource = {
  since: 52,
  fields: {
    ...IDENTITY,
    ...readOnly(1, "last_error node_uuid state"),
    candidate_nodes: [1, ["$node"], ["$$uuid"]],
    extra: [1, EXTRA],
    name: [1, ...NAMES],
    node: [58, "$node", "$$uuid"],
    owner: [60, "a-project"],
    resource_class: [1, "gold", long(81)],
    traits: [1, ["CUSTOM_GOLD", "HW_CPU_X86_AVX"], ["gold"]],
  },
  filters: {
    node: [1, "$node", "$$uuid"],
    owner: [60, "a-project"],
    resource_class: [1, "gold"],
    state: [1, "error", "active"],
  },
};

const VOLUME: Samples = { ...IDENTITY, extra: [1, EXTRA], node_uuid: [1, "$otherNode", "$$uuid"] };
const BY_NODE: Samples = { node: [1, "$node", "$$uuid"] };
const ordered = (order: unknown, more: object = {}) => ({ ...LOG_STEP, order, ...more });
const condition = (op: string, args: unknown, more: object = {}) => [{ op, args, ...more }];

export const resources: Record<Collection, Resource> = {
  nodes,
  ports,
  portgroups,
  allocations,
  chassis: {
    since: 1,
    fields: { ...IDENTITY, description: [1, "A rack", long(256)], extra: [1, EXTRA], nodes: [1] },
    filters: {},
  },
  "volume/connectors": {
    since: 32,
    fields: { ...VOLUME, connector_id: [1, "$$name"], type: [1, "wwpn", "anything"] },
    filters: BY_NODE,
  },
  "volume/targets": {
    since: 32,
    fields: {
      ...VOLUME,
      boot_index: [1, 7, "8"],
      properties: [1, { auth_password: "secret", target_lun: 1 }],
      volume_id: [1, "$$name"],
      volume_type: [1, "fibre_channel"],
    },
    filters: BY_NODE,
  },
  deploy_templates: {
    since: 55,
    fields: {
      ...IDENTITY,
      description: [1, "A template"],
      extra: [1, EXTRA],
      name: [1, "$$trait", "HW_CPU_X86_AVX", "HW_MADE_UP", "$$name"],
      steps: [
        1,
        [deployStep("raid.create", "20", { password: "secret" }), deployStep("bios.reset", 0)],
        [deployStep("bios.reset", 1), deployStep("bios.reset", 2)],
        [deployStep("network.x", 1)],
        [deployStep("bios.reset", -1)],
        [step("bios.reset")],
      ],
    },
    filters: {},
  },
  runbooks: {
    since: 92,
    fields: {
      ...IDENTITY,
      description: [112, "A runbook", long(256)],
      disable_ramdisk: [1, true],
      extra: [1, EXTRA],
      name: [112, "$$name", "$$trait", "two words"],
      owner: [1, "a-project"],
      public: [1, true],
      steps: [
        1,
        [ordered("2", { args: { password: "secret" } }), step("bios.reset", { order: 1 })],
        [ordered(1), ordered(2)],
        [ordered(-1)],
        [LOG_STEP],
      ],
      traits: [112, ["CUSTOM_GOLD"]],
    },
    filters: { project: [1, true, "a-project"] },
  },
  inspection_rules: {
    since: 96,
    fields: {
      ...IDENTITY,
      actions: [
        1,
        condition("log", { msg: "seen" }),
        condition("fail", []),
        condition("unknown", []),
        condition("add-trait", ["{item}"], { loop: ["CUSTOM_A"] }),
      ],
      conditions: [
        1,
        condition("eq", { values: [1, 1] }),
        condition("!is-true", ["{inventory}"]),
        condition("matches", ["a"]),
        condition("unknown", []),
        condition("is-none", ["{item}"], { loop: [1], multiple: "all" }),
      ],
      description: [1, "A rule", long(256)],
      phase: [1, "main", "early"],
      priority: [1, 5, -1, 10_000],
      scope: [1, "lab"],
      sensitive: [1, true],
    },
    filters: { phase: [1, "main", "early"] },
  },
};
