/** Whether a node's console is enabled, and where it is. Nothing answers at the address that `fake-graphical` gives. */
import { unsupportedInterface } from "../drivers/hardware-types.ts";
import { type Draft, requireUnreserved } from "../nodes/draft.ts";
import type { Node } from "../nodes/store.ts";
import { consoleBmcOf, hasSerialConsole } from "./serial.ts";

/** Reserved for documentation, so that it reaches no machine. */
const NOWHERE = { vnc_host: "192.0.2.1", vnc_port: 5900 };

const isGraphical = (node: Node) => node.console_interface === "fake-graphical";

export function consoleInfo(node: Node, streamUrl: string): object | null {
  if (!node.console_enabled) return null;
  if (hasSerialConsole(node)) return { type: "serial", url: streamUrl };
  return isGraphical(node) ? { type: "vnc", url: `https://console.invalid/?node=${node.uuid}` } : {};
}

export function switchConsole(draft: Draft, enabled: boolean): void {
  if (draft.node.console_enabled === enabled) return;
  draft.set({ console_enabled: enabled });
  draft.setInternalInfo(
    enabled && isGraphical(draft.node) ? NOWHERE : { vnc_host: undefined, vnc_port: undefined },
  );
  draft.note("baremetal.node.console_set.end", { console_enabled: enabled });
}

export async function setConsole(draft: Draft, enabled: boolean): Promise<void> {
  const { node } = draft;
  if (node.console_enabled === enabled && node.console_interface !== "no-console") return;
  if (node.console_interface === "no-console" && !node.console_enabled)
    throw unsupportedInterface(node.driver, "console");
  if (enabled && hasSerialConsole(node)) await consoleBmcOf(draft.context.env, node);
  requireUnreserved(draft);
  draft.set({ last_error: null });
  switchConsole(draft, enabled);
}
