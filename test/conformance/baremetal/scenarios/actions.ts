/** What can be asked of a node besides provisioning, and of drivers and the ramdisk's routes. */
import type { Scenario } from "../../differential/dialect.ts";
import { long } from "../resources.ts";
import { BIOS_STEP, HEARTBEAT, INSPECTION, step } from "../vocabulary.ts";
import { each, get, type Line, script, set } from "./script.ts";

const NODE = "/v1/nodes/$node";
const USED = "/v1/nodes/$used";
const targets = (...values: unknown[]) => values.map((target) => ({ target }));
const disks = (...logical_disks: object[]) => ({ logical_disks });
const DISK = { size_gb: "MAX", raid_level: "1+0" };

const traits = (owner: string): Line[] => [
  ...each(
    `PUT ${owner}/traits`,
    [
      ["CUSTOM_B", "CUSTOM_A", "HW_CPU_X86_AVX"],
      ["CUSTOM_A", "CUSTOM_A"],
      ["HW_MADE_UP"],
      ["CUSTOM_a"],
      [`CUSTOM_${"A".repeat(249)}`],
      Array(51).fill("$$trait"),
      [],
    ].map((list) => ({ traits: list })),
    `${owner}/traits`,
  ),
  ...each(`PUT ${owner}/traits/CUSTOM_A`, [undefined, undefined, {}, { traits: ["CUSTOM_B"] }], owner),
  [`PUT ${owner}/traits/lower`],
  [`DELETE ${owner}/traits/CUSTOM_MISSING`],
  [`DELETE ${owner}/traits/lower`],
  [`DELETE ${owner}/traits/CUSTOM_A`],
  get(owner),
];

export const actionScenarios: Record<string, Scenario> = {
  power: script(
    get(`${NODE}/states`, 1, 11, 12, 74, 75),
    ...each(
      `PUT ${NODE}/states/power`,
      targets(
        "rebooting",
        "power on",
        "power on",
        "soft rebooting",
        "soft power off",
        "power off",
        "rebooting",
        "off",
      ),
      NODE,
    ),
    ...each(
      `PUT ${NODE}/states/power`,
      [0, -1, "5", "soon"].map((timeout) => ({ target: "power on", timeout })),
    ),
    [`PUT ${NODE}/states/power`, { target: "soft power off" }, 26, 27],
    [`PUT ${NODE}/states/power`, { target: "power on", timeout: 5 }, 26, 27],
    [`PUT ${NODE}/states/power?target=power on`],
    set(NODE, { disable_power_off: true }),
    ...each(`PUT ${NODE}/states/power`, targets("power off", "soft power off", "rebooting"), NODE),
  ),
  "boot settings": script(
    ...each(
      `PUT ${NODE}/management/boot_device`,
      [{ boot_device: "disk" }, { boot_device: "floppy9" }, { boot_device: "pxe", persistent: "True" }],
      `${NODE}/management/boot_device`,
    ),
    ...each(`PUT ${NODE}/states/boot_mode`, targets("bios", "uefi", "efi"), NODE),
    ...each(`PUT ${NODE}/states/secure_boot`, targets(true, "false", "maybe"), NODE),
    ["PUT /v1/nodes/$waiting/states/boot_mode", { target: "bios" }],
  ),
  indicators: script(
    ...["led-0@chassis", "led@chassis", "led@nowhere", "led", "@"].map((name) =>
      get(`${NODE}/management/indicators/${name}`),
    ),
  ),
  console: script(
    ...each(`PUT ${NODE}/states/console`, [{ enabled: "true" }, { enabled: true }], `${NODE}/states/console`),
    get(NODE),
    set(NODE, { driver: "ipmi" }),
    ...each(`PUT ${NODE}/states/console`, [{ enabled: false }, { enabled: false }], `${NODE}/states/console`),
  ),
  maintenance: script(
    ...each(`PUT ${NODE}/maintenance`, [{ reason: "a fan" }, {}, { reason: "a disk" }], NODE),
    set(NODE, { maintenance: false }),
    ...each(`DELETE ${NODE}/maintenance`, [undefined], NODE),
  ),
  raid: script(
    ...each(
      `PUT ${NODE}/states/raid`,
      [
        disks({
          ...DISK,
          is_root_volume: true,
          disk_type: "ssd",
          physical_disks: ["a", { size: "> 100" }],
          controller: "software",
        }),
        disks({
          ...DISK,
          physical_disks: [{ size: "> 100" }, { size: "> 100" }],
          number_of_physical_disks: 2,
          volume_name: "a",
        }),
        disks({ ...DISK, is_root_volume: true }, { ...DISK, is_root_volume: true }),
        disks({ ...DISK, raid_level: "7" }),
        disks({ ...DISK, size_gb: 0 }),
        disks({ ...DISK, size_gb: -1 }),
        disks({ ...DISK, unknown: 1 }),
        disks({ size_gb: 1 }),
        disks(),
        {},
      ],
      `${NODE}/states`,
    ),
  ),
  "node traits": script(...traits(NODE)),
  "runbook traits": script(...traits("/v1/runbooks/$runbook")),
  "vendor methods": script(
    ...[
      "first_method",
      "second_method",
      "third_method_sync",
      "fourth_method_shared_lock",
      "log_passthrough",
      "unknown",
      "",
    ].flatMap((method) => each(`POST ${NODE}/vendor_passthru?method=${method}`, [{ bar: "woof" }, {}])),
    [`POST ${NODE}/vendor_passthru`, {}],
  ),
  "interfaces that do nothing": script(
    set(
      NODE,
      Object.fromEntries(
        ["bios", "console", "firmware", "inspect", "raid", "rescue", "vendor"].map((name) => [
          `${name}_interface`,
          `no-${name}`,
        ]),
      ),
    ),
    ...["validate", "bios", "firmware", "states/console", "vendor_passthru/methods"].map((part) =>
      get(`${NODE}/${part}`),
    ),
    [`PUT ${NODE}/states/console`, { enabled: true }],
    [`PUT ${NODE}/states/raid`, disks(DISK)],
    [`POST ${NODE}/vendor_passthru?method=first_method`, { bar: "baz" }],
    ...each(
      `PUT ${NODE}/states/provision`,
      [...targets("manage", "inspect", "adopt"), { target: "rescue", rescue_password: "x" }],
      NODE,
    ),
  ),
  "vifs and virtual media": script(
    ...each(
      `POST ${NODE}/vifs`,
      [{ id: "a-name" }, { id: "two words" }, { id: "$$uuid", port_uuid: "$port" }],
      `${NODE}/vifs`,
    ),
    [`POST ${NODE}/vifs`, { id: "$$uuid", port_uuid: "$port", portgroup_uuid: "$portgroup" }, 66, 67],
    ...each(
      `POST ${NODE}/vmedia`,
      [
        { device_type: "tape", image_url: "http://127.0.0.1:9/a" },
        { device_type: "disk", image_url: "a" },
      ],
      NODE,
    ),
    [`DELETE ${NODE}/vmedia?device_types=tape`],
    [`DELETE ${NODE}/vmedia?device_types=cdrom,disk`],
  ),
  "bios and firmware": script(
    ...["", "?detail=true", "?fields=name,read_only", "?fields=unknown", "/Turbo", "/Missing"].map((rest) =>
      get(`${USED}/bios${rest}`, 73, 74),
    ),
    ...["?detail=true", "?fields=component", "?fields=vendor"].map((rest) =>
      get(`${USED}/firmware${rest}`, 113, 114),
    ),
    ...each(
      "PUT /v1/nodes/$manageable/states/provision",
      [
        BIOS_STEP,
        { ...BIOS_STEP, args: { settings: [{ name: "Fans", value: long(10) }] } },
        step("bios.factory_reset"),
      ].map((one) => ({ target: "clean", clean_steps: [one] })),
      "/v1/nodes/$manageable/bios",
    ),
  ),
  history: script(
    get(`${NODE}/history`),
    get(`${USED}/history?detail=true`, 112, 113, 114, 115),
    ...[
      "limit=1",
      "sort_dir=desc",
      "sort_key=severity",
      "sort_key=unknown",
      "marker=$event",
      "marker=$$uuid",
    ].map((query) => get(`${USED}/history?${query}`)),
    get(`${USED}/history/$$uuid`),
    get(`${NODE}/history/$event`),
    get(`${NODE}/inventory`),
  ),
  drivers: script(
    ...["", "?type=dynamic", "?type=classic", "?type=other", "?detail=true", "/fake-hardware"].map((rest) =>
      get(`/v1/drivers${rest}`, 13, 14, 29, 30),
    ),
    get("/v1/drivers/fake-hardware", 32, 33, 37, 38, 39, 40, 85, 86),
    ...["?fields=name", "/ipmi?fields=name,hosts", "?fields=unknown"].map((rest) =>
      get(`/v1/drivers${rest}`, 76, 77),
    ),
    ...["ipmi", "redfish"].flatMap((driver) =>
      ["", "/properties", "/raid/logical_disk_properties", "/vendor_passthru/methods"].map((rest) =>
        get(`/v1/drivers/${driver}${rest}`),
      ),
    ),
  ),
  conductors: script(
    ...[
      "?detail=true",
      "?fields=hostname,alive",
      "?fields=unknown",
      "?limit=1",
      "?marker=local",
      "?marker=nobody",
      "?sort_key=hostname&sort_dir=desc",
      "?sort_key=alive",
      "/local?fields=drivers",
    ].map((rest) => get(`/v1/conductors${rest}`)),
  ),
  events: script(
    ...each(
      "POST /v1/events",
      [
        [],
        [{}],
        [{ event: "unknown" }],
        [{ event: "network.unbind_port" }],
        [{ event: "network.delete_port", port_id: "x" }],
        [{ event: "network.bind_port", port_id: "$$uuid", mac_address: "x", status: "DOWN" }],
      ].map((events) => ({ events })),
    ),
  ),
  "lookup and heartbeat": script(
    ...["", "?addresses=invalid", "?addresses=$$mac", "?node_uuid=$node", "?node_uuid=x"].map((query) =>
      get(`/v1/lookup${query}`),
    ),
    get("/v1/lookup?node_uuid=$waiting", 61),
    ["POST /v1/heartbeat/$waiting", { ...HEARTBEAT, agent_token: "wrong" }],
    ["POST /v1/heartbeat/$waiting", { ...HEARTBEAT, agent_token: undefined }],
    ["POST /v1/heartbeat/$waiting", { ...HEARTBEAT, callback_url: "ftp://127.0.0.1" }],
    ["POST /v1/heartbeat/$waiting", { ...HEARTBEAT, agent_status: "unknown" }],
    get("/v1/lookup?node_uuid=$waiting"),
    ["POST /v1/heartbeat/$waiting", { ...HEARTBEAT, agent_version: "1.0" }, 35, 36],
    ["POST /v1/heartbeat/$waiting", { ...HEARTBEAT, agent_verify_ca: "a certificate" }, 67],
    ["POST /v1/heartbeat/$waiting", { ...HEARTBEAT, agent_status: "start" }, 71, 72],
    get("/v1/nodes/$waiting"),
  ),
  inspection: script(
    ...each("POST /v1/continue_inspection", [
      {},
      { inventory: { interfaces: [] } },
      { inventory: { interfaces: [{ mac_address: "x" }] } },
      INSPECTION,
    ]),
    ["POST /v1/continue_inspection?node_uuid=$node", INSPECTION],
  ),
};
