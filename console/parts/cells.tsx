/** Small things that tables and facts show. */
import { ActionIcon, Badge, Text, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export const Note = ({ children }: { children: ReactNode }) =>
  children ? (
    <Text size="xs" c="dimmed" lineClamp={2} style={{ overflowWrap: "anywhere" }}>
      {children}
    </Text>
  ) : null;

export const Absent = ({ children = "–" }: { children?: ReactNode }) => (
  <Text span inherit c="dimmed">
    {children}
  </Text>
);

/** One on each line. */
export function Addresses({ of }: { of: (string | null | undefined)[] }) {
  const given = [...new Set(of.filter(Boolean))];
  if (given.length === 0) return <Absent />;
  return given.map((address) => (
    <Text key={address} ff="monospace" fz={12.5} lh={1.6}>
      {address}
    </Text>
  ));
}

export function RowAction({
  label,
  icon: Icon,
  onClick,
}: {
  label: string;
  icon: LucideIcon;
  onClick(): void;
}) {
  return (
    <Tooltip label={label}>
      <ActionIcon variant="subtle" color="gray" aria-label={label} onClick={onClick}>
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}

export const Label = ({ children }: { children: string }) => (
  <Badge variant="default" tt="none" fw={500} fz="xs" px={8} miw="max-content">
    {children}
  </Badge>
);
