/** Consoles go through the tunnel, so there is no host or port for a client to reach. */
import type { Instance } from "../instances/store.ts";

/** In the shape of upstream's `InstanceConsole`. */
export function describeConsole({ name, hypervisor }: Pick<Instance, "name" | "hypervisor">) {
  const command = `rackwire console --instance ${name}`;
  const message =
    hypervisor === "fake"
      ? "Console not available for fake hypervisor"
      : `Use '${command}' for the serial console, and '${command} --vnc 5900' for the screen`;
  return { instance: name, kind: "msg", message };
}
