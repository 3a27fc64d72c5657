import { Cable, Ellipsis, Globe, type LucideIcon, Network, Router } from "lucide-react";
import type { Tone } from "../../parts/status-badge.tsx";
import { pageOf } from "../pages.ts";
import type { Kind, Vertex } from "./graph.ts";

export const KINDS: Record<Kind, { noun: string; icon: LucideIcon; tone: Tone; page(id: string): string }> = {
  external: { noun: "External network", icon: Globe, tone: "good", page: pageOf.network },
  router: { noun: "Router", icon: Router, tone: "warning", page: pageOf.router },
  network: { noun: "Network", icon: Network, tone: "busy", page: pageOf.network },
  port: { noun: "Port", icon: Cable, tone: "neutral", page: pageOf.port },
  more: { noun: "", icon: Ellipsis, tone: "neutral", page: pageOf.network },
};

/** As in "Router edge". */
export const labelOf = ({ kind, name }: Vertex): string => `${KINDS[kind].noun} ${name}`.trim();

export const detailsOf = ({ addresses, trouble }: Vertex): string =>
  [...addresses, ...(trouble ? [trouble] : [])].join(", ");
