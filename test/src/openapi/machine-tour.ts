/** Takes the bare metal API's routes that need more than the fixtures' objects to a success. */
import { once } from "node:events";
import { expect, vi } from "vitest";
import { WebSocket } from "ws";
import { ADMIN_PASSWORD, basic } from "../../support/rackwire.ts";

/** One of the simulated rack's machines, which has Redfish. */
export async function useHardware(rackwire) {
  const [{ uuid }] = (await rackwire.ok("GET", "/v1/nodes?resource_class=simulated")).nodes;
  // A rule of the fixtures would fail the inspection.
  await rackwire.ok("DELETE", "/v1/inspection_rules");
  const node = `/v1/nodes/${uuid}`;
  const call = async (method, below, body = undefined) => {
    const answer = await rackwire.ok(method, node + below, body);
    await rackwire.settled(uuid);
    return answer;
  };
  const interfaces = {
    inspect: "redfish",
    bios: "redfish",
    firmware: "redfish",
    raid: "redfish",
    vendor: "redfish",
  };
  await call(
    "PATCH",
    "",
    Object.entries(interfaces).map(([name, value]) => ({ op: "add", path: `/${name}_interface`, value })),
  );
  for (const verb of ["manage", "inspect"])
    expect(await rackwire.provision(uuid, verb)).toMatchObject({ last_error: null });

  for (const below of [
    "/inventory",
    "/firmware",
    "/vmedia",
    "/states/console",
    "/management/boot_device",
    "/validate",
    "/vendor_passthru/methods",
  ])
    await call("GET", below);
  await call("GET", `/bios/${(await call("GET", "/bios?detail=true")).bios[0].name}`);
  await call("GET", `/history/${(await call("GET", "/history?detail=true")).history[0].uuid}`);
  const [{ name }] = (await call("GET", "/management/indicators")).indicators;
  for (const indicator of [name, name.split("@").reverse().join("/")])
    await call("PUT", `/management/indicators/${indicator}`, { state: "on" });

  await call("PUT", "/states/power", { target: "power on", timeout: 60 });
  await call("PUT", "/management/inject_nmi", {});
  await call("PUT", "/states/raid", { logical_disks: [{ raid_level: "1", size_gb: "MAX" }] });
  const passthru = "/vendor_passthru?method=";
  const { Id } = await call("POST", `${passthru}create_subscription`, { Destination: "https://127.0.0.1/" });
  await call("GET", `${passthru}get_subscription&id=${Id}`);
  await call("DELETE", `${passthru}delete_subscription`, { id: Id });
  await rackwire.ok("GET", `/rackwire/v1/timeline/nodes/${uuid}`);
  return uuid;
}

/** Starts a cleaning that keeps its ramdisk's logs, and gives a function that fetches them. */
export async function startCleaning(rackwire) {
  const { uuid } = (await rackwire.ok("GET", "/v1/nodes?resource_class=simulated")).nodes[1];
  await rackwire.provision(uuid, "manage");
  await rackwire.ok("PUT", `/v1/nodes/${uuid}/states/provision`, { target: "provide" });
  return async () => {
    const path = `/rackwire/v1/nodes/${uuid}/ramdisk-logs`;
    const { name } = await vi.waitUntil(async () => (await rackwire.ok("GET", path)).ramdisk_logs[0], {
      timeout: 60_000,
      interval: 100,
    });
    await rackwire.ok("GET", `${path}/${name}`);
  };
}

/** The answer with which a node's serial console opens. */
export async function openConsole(rackwire, path) {
  const socket = new WebSocket(rackwire.url + path, { headers: basic("admin", ADMIN_PASSWORD) });
  const [[{ statusCode, headers }]] = await Promise.all([once(socket, "upgrade"), once(socket, "open")]);
  socket.close();
  return { status: statusCode, headers: new Headers(headers), text: "" };
}

/** With fast track, a node at rest expects an agent. */
export async function actAsAgent(rackwire) {
  const { uuid } = await rackwire.enrol({ driver_info: { fast_track: true } });
  const asAgent = (method, path, body = undefined) => rackwire.ok(method, path, body, { auth: {} });
  const { agent_token } = (await asAgent("GET", `/v1/lookup?node_uuid=${uuid}`)).config;
  const beat = { agent_token, callback_url: "https://127.0.0.1:1", agent_version: "11.0" };
  await asAgent("POST", `/v1/heartbeat/${uuid}`, beat);
  await asAgent("POST", "/v1/heartbeat", { ...beat, node_ident: uuid });
  const inventory = { interfaces: [{ name: "eth0", mac_address: "52:54:00:0a:0b:0c" }] };
  await asAgent("POST", "/v1/continue_inspection", { inventory });
}

/** Bodies for the writes to a node of fake hardware, by the path below it. */
const NODE_BODIES = {
  "PUT /maintenance": { reason: "fan" },
  "PUT /states/provision": { target: "manage" },
  "PUT /states/power": { target: "power off" },
  "PUT /states/console": { enabled: false },
  "PUT /states/boot_mode": { target: "uefi" },
  "PUT /states/secure_boot": { target: true },
  "PUT /management/boot_device": { boot_device: "pxe", persistent: true },
  "PUT /traits": { traits: ["CUSTOM_A"] },
  "POST /vmedia": { device_type: "cdrom", image_url: "http://127.0.0.1:1/a.iso" },
  "POST /vifs": { id: "vif" },
};

export async function writeMachines(rackwire, fixtures, routes) {
  const { uuid } = await rackwire.enrol({ resource_class: "toured" });
  for (const route of routes) {
    const { method } = route;
    let { path, body } = fixtures.requestFor(route);
    const below = /^\/v1\/nodes\/:node(\/.*)/.exec(route.path)?.[1];
    if (below) [path, body] = [path.replace(/(?<=nodes\/)[^/]+/, uuid), NODE_BODIES[`${method} ${below}`]];
    if (route.path.endsWith("/traits") && method === "PUT") body = NODE_BODIES["PUT /traits"];
    if (route.path.endsWith("/:trait") && method === "DELETE") await rackwire.ok("PUT", path);
    if (route.path === "/v1/allocations") body = { resource_class: "none" };
    if (route.path === "/v1/events")
      body = {
        events: [
          { event: "network.bind_port", port_id: uuid, mac_address: "52:54:00:00:00:01", status: "ACTIVE" },
        ],
      };
    // A volume can be changed only on a node that is off.
    if (/^(DELETE \/v1|(DELETE|PATCH) \/v1\/volume)\/\w+\/:\w+$/.test(`${method} ${route.path}`)) {
      const all = route.path.replace(/\/:\w+$/, "");
      const fresh =
        all === "/v1/allocations"
          ? { resource_class: "none" }
          : fixtures.requestFor({ method: "POST", path: all }).body;
      const made = await rackwire.ok("POST", all, fresh.node_uuid ? { ...fresh, node_uuid: uuid } : fresh);
      path = `${all}/${made.uuid}`;
    }
    await rackwire.request(method, path, body);
    if (below) await rackwire.settled(uuid);
  }
  for (const verb of ["provide", "active"]) await rackwire.provision(uuid, verb);
  await rackwire.ok("POST", "/v1/allocations", { node: uuid });
  await rackwire.ok("PUT", `/v1/nodes/${uuid}/maintenance`, {});
  await rackwire.ok("DELETE", `/v1/nodes/${uuid}/allocation`);
}
