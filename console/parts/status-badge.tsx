import type { ReactNode } from "react";

export type Tone = "good" | "busy" | "warning" | "bad" | "neutral";

export const StatusBadge = ({ tone, children }: { tone: Tone; children: ReactNode }) => (
  <span className="status-badge" data-tone={tone}>
    {children}
  </span>
);
