/** Every operation of Ironic 2026.2, with the version that brought it and a request that succeeds. */
import type { Operation } from "../differential/dialect.ts";
import { type Collection, HEARTBEAT, INSPECTION, MINIMAL } from "./vocabulary.ts";

const op = (line: string, since: number, body?: unknown): Operation => ({ line, since, body });
const never = (neverSucceeds: string, ...operations: Operation[]) =>
  operations.map((each) => ({ ...each, neverSucceeds }));
const set = (path: string, value: unknown) => [{ op: "add", path, value }];

const resource = (
  collection: Collection,
  one: string,
  since: number,
  patch = set("/extra/rack", "r1"),
  patchSince = since,
) => [
  op(`GET /v1/${collection}`, since),
  op(`POST /v1/${collection}`, since, { uuid: "$$uuid", ...MINIMAL[collection] }),
  op(`GET /v1/${collection}/${one}`, since),
  op(`PATCH /v1/${collection}/${one}`, patchSince, patch),
  op(`DELETE /v1/${collection}/${one}`, since),
];

const traits = (owner: string, since: number) => [
  op(`GET ${owner}/traits`, since),
  op(`PUT ${owner}/traits`, since, { traits: ["CUSTOM_GOLD"] }),
  op(`DELETE ${owner}/traits`, since),
  op(`PUT ${owner}/traits/$$trait`, since),
  op(`DELETE ${owner}/traits/$trait`, since),
];

const passthru = (owner: string, methods: string[]) =>
  methods.map((method) =>
    op(
      `${method} ${owner}/vendor_passthru?method=third_method_sync`,
      1,
      method === "GET" ? undefined : { bar: "meow" },
    ),
  );

const NODE = "/v1/nodes/$node";
const DRIVER = "/v1/drivers/$driver";

export const operations: Operation[] = [
  op("GET /", 1),
  op("GET /v1", 1),

  ...resource("nodes", "$node", 1),
  op("GET /v1/nodes/detail", 1),
  op("GET /v1/nodes/$allocated/allocation", 52),
  op("DELETE /v1/nodes/$allocated/allocation", 52),
  op("GET /v1/nodes/$used/bios", 40),
  op("GET /v1/nodes/$used/bios/$setting", 40),
  op(`GET ${NODE}/children`, 83),
  op(`GET ${NODE}/firmware`, 86),
  op("GET /v1/nodes/$used/history", 78),
  op("GET /v1/nodes/$used/history/$event", 78),
  op(`PUT ${NODE}/maintenance`, 1, { reason: "a fan" }),
  op(`DELETE ${NODE}/maintenance`, 1),
  op(`GET ${NODE}/management/boot_device`, 1),
  op(`PUT ${NODE}/management/boot_device`, 1, { boot_device: "pxe", persistent: true }),
  op(`GET ${NODE}/management/boot_device/supported`, 1),
  op(`GET ${NODE}/management/indicators`, 1),
  op(`GET ${NODE}/management/indicators/$indicator`, 1),
  ...never(
    "fake-hardware lacks it",
    op(`PUT ${NODE}/management/indicators/$indicator`, 1, { state: "on" }),
    op(`PUT ${NODE}/management/inject_nmi`, 29, {}),
    op(`GET ${NODE}/vmedia`, 93),
  ),
  ...never(
    "the real server crashes",
    op(`GET ${NODE}/management/indicators/$component/$led`, 1),
    op(`PUT ${NODE}/management/indicators/$component/$led`, 1, { state: "on" }),
    op("DELETE /v1/inspection_rules", 96),
  ),
  op(`GET ${NODE}/portgroups`, 24),
  op(`GET ${NODE}/portgroups/detail`, 24),
  op(`GET ${NODE}/ports`, 1),
  op(`GET ${NODE}/ports/detail`, 1),
  op(`GET ${NODE}/states`, 1),
  op(`PUT ${NODE}/states/boot_mode`, 76, { target: "uefi" }),
  op(`GET ${NODE}/states/console`, 1),
  op("GET /v1/nodes/states/console/$node", 1),
  op(`PUT ${NODE}/states/console`, 1, { enabled: true }),
  op(`PUT ${NODE}/states/power`, 1, { target: "power on" }),
  op(`PUT ${NODE}/states/provision`, 1, { target: "manage" }),
  op(`PUT ${NODE}/states/raid`, 12, { logical_disks: [{ size_gb: 100, raid_level: "1" }] }),
  op(`PUT ${NODE}/states/secure_boot`, 76, { target: true }),
  ...traits(NODE, 37),
  op(`GET ${NODE}/validate`, 1),
  op(`GET ${NODE}/vendor_passthru/methods`, 1),
  ...passthru(NODE, ["POST"]),
  ...never(
    "fake-hardware's vendor methods take only POST",
    ...passthru(NODE, ["GET", "PUT", "PATCH", "DELETE"]),
  ),
  op(`GET ${NODE}/vifs`, 28),
  op(`POST ${NODE}/vifs`, 28, { id: "$$uuid" }),
  op(`DELETE ${NODE}/vifs/$$uuid`, 28),
  op(`POST ${NODE}/vmedia`, 89, { device_type: "cdrom", image_url: "http://127.0.0.1:9/boot.iso" }),
  op(`DELETE ${NODE}/vmedia`, 89),
  op(`GET ${NODE}/volume`, 32),
  op(`GET ${NODE}/volume/connectors`, 32),
  op(`GET ${NODE}/volume/targets`, 32),

  ...resource("allocations", "$allocation", 52, undefined, 57),
  ...resource("chassis", "$chassis", 1),
  op("GET /v1/chassis/detail", 1),
  op("GET /v1/chassis/$chassis/nodes", 1),
  op("GET /v1/chassis/$chassis/nodes/detail", 1),
  ...resource("deploy_templates", "$template", 55),
  ...resource("inspection_rules", "$rule", 96, set("/description", "a rule")),
  ...resource("portgroups", "$portgroup", 23),
  op("GET /v1/portgroups/detail", 23),
  op("GET /v1/portgroups/$portgroup/ports", 24),
  op("GET /v1/portgroups/$portgroup/ports/detail", 24),
  ...resource("ports", "$port", 1),
  op("GET /v1/ports/detail", 1),
  ...resource("runbooks", "$runbook", 92),
  ...never(
    "the real server takes the field's name for the patch",
    op("PATCH /v1/runbooks/$runbook/owner", 92, set("/owner", "a-project")),
    op("PATCH /v1/runbooks/$runbook/public", 92, set("/public", true)),
  ),
  ...traits("/v1/runbooks/$runbook", 112),
  op("GET /v1/volume", 32),
  ...resource("volume/connectors", "$connector", 32),
  ...resource("volume/targets", "$target", 32),

  op("GET /v1/conductors", 49),
  op("GET /v1/conductors/$conductor", 49),
  op("GET /v1/drivers", 1),
  op(`GET ${DRIVER}`, 1),
  op(`GET ${DRIVER}/properties`, 1),
  op(`GET ${DRIVER}/raid/logical_disk_properties`, 12),
  op(`GET ${DRIVER}/vendor_passthru/methods`, 1),
  ...never(
    "no driver has a vendor method of its own",
    ...passthru(DRIVER, ["GET", "POST", "PUT", "PATCH", "DELETE"]),
  ),
  op("POST /v1/events", 54, {
    events: [{ event: "network.bind_port", port_id: "$$uuid", mac_address: "$$mac", status: "ACTIVE" }],
  }),
  op("GET /v1/shards", 82),

  op("GET /v1/lookup?node_uuid=$waiting", 22),
  op("POST /v1/heartbeat/$waiting", 22, HEARTBEAT),
  op("POST /v1/heartbeat", 22, { node_ident: "$waiting", ...HEARTBEAT }),
  ...never(
    "it needs in-band inspection",
    op("POST /v1/continue_inspection?node_uuid=$node", 84, INSPECTION),
    op(`GET ${NODE}/inventory`, 81),
  ),
];
