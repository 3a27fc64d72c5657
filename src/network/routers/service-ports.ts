/** The port of a router or of a floating IP can be deleted only through its device. */
import type { Batch } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";

export const releasePorts = (batch: Batch, ports: Port[]): Promise<void> =>
  batch.remove(
    portCollection,
    ports.map((port) => ({ ...port, released: true })),
  );

export const isReleased = (port: Port): boolean => "released" in port;

export const servicePortInUse = (port: Port, reason = `has device owner ${port.device_owner}`) =>
  fault(409, "ServicePortInUse", `Port ${port.uuid} cannot be deleted directly via the port API: ${reason}.`);

export function keepDevice(before: Port, after: Port): void {
  if (before.device_owner === after.device_owner && before.device_id === after.device_id) return;
  throw fault(
    409,
    "ServicePortInUse",
    `Port ${before.uuid} belongs to ${before.device_owner} ${before.device_id}, so its device cannot be changed via the port API.`,
  );
}
