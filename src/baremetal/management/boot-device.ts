/** The boot device, read and set on the BMC while the caller waits. */
import type { BootDevice, CommandArgs, CommandName } from "../../bridges/protocol/commands.ts";
import type { FailureKind } from "../../bridges/protocol/tunnel.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import { ApiError, invalid, unavailable } from "../../errors.ts";
import { currentSettings } from "../../settings/store.ts";
import { requireBridgeOf } from "../conductors/placement.ts";
import { bmcOf, managesBoot } from "../drivers/bmc-access.ts";
import { requestedBootMode } from "../drivers/instance-info.ts";
import type { Found } from "../nodes/access.ts";
import { nodeLocked } from "../nodes/draft.ts";
import { nodeEntry } from "../notifications.ts";

const WAIT_MS = 45_000;

/** A wrong address or password is the caller's to mend; the rest are the BMC's faults. */
const STATUS_OF: Record<FailureKind, number> = { refused: 400, denied: 400, unreachable: 503, failed: 502 };

async function ask<Name extends CommandName>(
  context: Context,
  found: Found,
  name: Name,
  args: CommandArgs<Name>,
) {
  const bridge = requireBridgeOf(found.node, found.bridges);
  const envelope = { bridge: bridge.uuid, node: found.node.uuid, id: crypto.randomUUID(), waitMs: WAIT_MS };
  const delivery = await sendCommand(context.env, envelope, name, args);
  if (delivery.status === "done") return delivery.value;
  if (delivery.status === "failed") throw new ApiError(STATUS_OF[delivery.kind], delivery.message);
  throw unavailable(
    delivery.status === "away"
      ? `Bridge ${bridge.name} lost its connection. Check that rackwire-bridge is running, and try again.`
      : `The BMC did not answer within ${WAIT_MS / 1000} s. Check the BMC, and the log of bridge ${bridge.name}.`,
  );
}

/** The `fake` and `noop` interfaces stand for a machine that always tries the network first. */
export async function supportedBootDevices(context: Context, found: Found): Promise<BootDevice[]> {
  const { node } = found;
  if (!managesBoot(node)) return node.management_interface === "noop" ? ["pxe", "disk"] : ["pxe"];
  return (await ask(context, found, "boot-device.supported", { bmc: await bmcOf(context.env, node) }))
    .devices;
}

export async function getBootDevice(context: Context, found: Found) {
  const { node } = found;
  if (!managesBoot(node)) return { device: "pxe", persistent: node.management_interface === "noop" };
  return ask(context, found, "boot-device.get", { bmc: await bmcOf(context.env, node) });
}

export async function setBootDevice(context: Context, found: Found, device: BootDevice, persistent: boolean) {
  const { node } = found;
  if (node.work) throw nodeLocked(found);
  if (managesBoot(node)) {
    const bmc = await bmcOf(context.env, node);
    // IPMI sets the mode along with the device, so it cannot be left as it is.
    const fallback =
      node.driver === "ipmi" ? (await currentSettings.get(context.db)).default_boot_mode : undefined;
    await ask(context, found, "boot-device.set", {
      bmc,
      device,
      persistent,
      bootMode: requestedBootMode(node) ?? fallback,
    });
  } else if (!(await supportedBootDevices(context, found)).includes(device)) {
    throw invalid(`Invalid boot device ${device} specified.`);
  }
  const entries = [nodeEntry("rackwire.node.boot_device_set", node, { device, persistent })];
  await change(context, async () => ({ writes: [], entries, result: undefined }));
}
