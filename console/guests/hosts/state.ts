import type { Tone } from "../../parts/status-badge.tsx";
import type { Host } from "../resources.ts";

export function stateOf(host: Host): { tone: Tone; label: string; takesGuests?: true } {
  if (host.offline) return { tone: "neutral", label: "Offline" };
  if (!host.vm_capable) return { tone: "neutral", label: "Not for guests" };
  if (host.mtotal === null) return { tone: "bad", label: "Not connected" };
  if (host.drained) return { tone: "warning", label: "Drained" };
  return { tone: "good", label: "In service", takesGuests: true };
}
