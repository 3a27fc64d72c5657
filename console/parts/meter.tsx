import { Group, Progress, Text } from "@mantine/core";

const TIGHT = 0.75;
const FULL = 0.9;

interface Props {
  label: string;
  /** From 0 to 1. */
  share: number;
  /** As in "3 of 253". */
  text: string;
  /** It is shared out beyond its size on purpose, so being full is no cause for a warning. */
  mayExceed?: boolean | undefined;
}

/** How much of something is taken. It warns as it fills. */
export function Meter({ label, share, text, mayExceed }: Props) {
  const tone = mayExceed || share < TIGHT ? "busy" : share < FULL ? "warning" : "bad";
  return (
    <div style={{ minWidth: "6.5rem" }}>
      <Group justify="space-between" gap="xs" wrap="nowrap" mb={3} aria-hidden>
        <Text size="xs" style={{ whiteSpace: "nowrap" }}>
          {text}
        </Text>
        <Text size="xs" c={tone === "busy" ? "dimmed" : `var(--${tone})`}>
          {Math.floor(share * 100)}%
        </Text>
      </Group>
      <Progress.Root size={6} bg="var(--neutral-tint)">
        <Progress.Section
          value={Math.min(100, share * 100)}
          miw={share > 0 ? 4 : 0}
          color={`var(--${tone})`}
          aria-label={label}
          aria-valuetext={text}
        />
      </Progress.Root>
    </div>
  );
}
