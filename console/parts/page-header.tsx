import { Anchor, Box, Group, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

interface Props {
  /** It names the tab too. */
  title: string;
  description?: ReactNode;
  /** The list that this page is one of. */
  parent?: { label: string; to: string };
  /** Beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, description, parent, badges, actions }: Props) {
  useDocumentTitle(`${title} · Rackwire`);
  return (
    <Group justify="space-between" align="flex-end" mb="lg" gap="sm">
      <Box miw={0} flex="1 1 16rem">
        {parent && (
          <Anchor
            component={Link}
            to={parent.to}
            size="sm"
            c="dimmed"
            display="inline-flex"
            ml={-4}
            style={{ alignItems: "center" }}
          >
            <ChevronLeft size={16} />
            {parent.label}
          </Anchor>
        )}
        <Group gap="xs">
          <Title order={1} style={{ overflowWrap: "anywhere" }}>
            {title}
          </Title>
          {badges}
        </Group>
        {description && (
          <Text component="div" c="dimmed" size="sm" mt={2}>
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}
