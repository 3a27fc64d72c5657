import { Tooltip } from "@mantine/core";
import { StatusBadge, type Tone } from "../parts/status-badge.tsx";
import { useConnection } from "./live.tsx";
import type { Connection } from "./stream.ts";

const SHOWN: Record<Connection, [Tone, string, string]> = {
  connecting: ["neutral", "Connecting", "Opening the event stream."],
  live: ["good", "Live", "Changes show as they happen."],
  reconnecting: [
    "warning",
    "Reconnecting",
    "This page may be out of date. It catches up once Rackwire answers.",
  ],
  refused: ["neutral", "Not live", "Your roles do not allow the event stream. Reload to see changes."],
};

export function ConnectionIndicator() {
  const [tone, label, meaning] = SHOWN[useConnection()];
  return (
    <Tooltip label={meaning} multiline maw={260}>
      <span role="status" aria-label="Connection">
        <StatusBadge tone={tone}>{label}</StatusBadge>
      </span>
    </Tooltip>
  );
}
