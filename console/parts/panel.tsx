import { Box, Group, Paper, Title } from "@mantine/core";
import { Fragment, type ReactNode } from "react";

interface Props {
  title?: string;
  actions?: ReactNode;
  /** No padding, for a table or a list. */
  flush?: boolean;
  children: ReactNode;
}

/** The card that a page's content sits on. */
export function Panel({ title, actions, flush, children }: Props) {
  return (
    <Paper component="section" aria-label={title} withBorder miw={0} style={{ overflow: "clip" }}>
      {(title || actions) && (
        <Group
          justify="space-between"
          gap="xs"
          px="md"
          py={8}
          mih={48}
          style={{ borderBottom: "1px solid var(--line)" }}
        >
          {title && <Title order={2}>{title}</Title>}
          {actions}
        </Group>
      )}
      <Box p={flush ? 0 : "md"}>{children}</Box>
    </Paper>
  );
}

/** Labels and their values. An empty value shows as a dash. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).map(([label, value]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{value === 0 ? 0 : value || "–"}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
