/** Enrols the simulated rack through the ordinary API. */
import * as v from "valibot";
import type { Rack, SimulatedMachine } from "../../agent-bridge/simulator/rack.ts";
import { type Client, ifMissing, RequestFailed } from "../client.ts";

export const DEMO_RACK = { size: 4, stepMs: 400 };

/** The local bridge knows these names, which can never resolve, so the demo's consoles need no ipmitool. */
export const serialAddressOf = ({ name }: SimulatedMachine) => `${name}.serial.invalid`;

const enrolled = v.object({ uuid: v.string(), extra: v.record(v.string(), v.unknown()) });

/** Someone else's node may have the name or the address, and a busy node cannot be changed. */
function ifConflict(error: unknown): undefined {
  if (error instanceof RequestFailed && error.status === 409) return undefined;
  throw error;
}

async function enrolMachine(
  client: Client,
  machine: SimulatedMachine,
  { disk }: Rack["images"],
): Promise<void> {
  const path = `/v1/nodes/${machine.name}`;
  const existing = await client.read(enrolled, "GET", path).catch(ifMissing);
  if (existing && existing.extra.simulated !== true) return;
  const { uuid } =
    existing ??
    (await client.read(enrolled, "POST", "/v1/nodes", {
      name: machine.name,
      description: "Simulated machine: no real hardware is behind it.",
      driver: "redfish",
      driver_info: { ...machine.driverInfo, ipmi_address: serialAddressOf(machine) },
      console_interface: "ipmitool-socat",
      resource_class: "simulated",
      properties: { capabilities: `boot_mode:${machine.bootMode}`, cpu_arch: "x86_64" },
      instance_info: { image_source: disk.url, image_checksum: disk.sha256 },
      extra: { simulated: true },
    }));
  await client.request("POST", "/v1/ports", { node_uuid: uuid, address: machine.mac }).catch(ifConflict);
  if (!existing) return void (await client.request("PUT", `${path}/states/console`, { enabled: true }));
  // Its BMC moves to another port if the old one was taken.
  const address = {
    op: "add",
    path: "/driver_info/redfish_address",
    value: machine.driverInfo.redfish_address,
  };
  await client.request("PATCH", path, [address]).catch(ifConflict);
}

export async function enrolRack(client: Client, rack: Rack): Promise<void> {
  for (const machine of rack.machines) await enrolMachine(client, machine, rack.images);
}
