import { Stack, Text } from "@mantine/core";
import { Link, useLocation } from "react-router";
import { useSession } from "../session/store.ts";
import { sections } from "./sections.tsx";

export function Navigation({ onChoose }: { onChoose(): void }) {
  const { isSystem } = useSession();
  const { pathname } = useLocation();
  const shown = sections.filter(({ systemOnly }) => isSystem || !systemOnly);
  // The longest match, since one link's path may lie below another's.
  const [current] = shown
    .flatMap(({ links }) => links.map(({ to }) => to))
    .filter((to) => pathname === to || pathname.startsWith(`${to}/`))
    .sort((a, b) => b.length - a.length);
  return (
    <Stack gap="sm">
      {shown.map(({ title = "", links }) => (
        <Stack key={title} gap={1}>
          {title && (
            <Text size="xs" fw={600} c="dimmed" px={10} py={4}>
              {title}
            </Text>
          )}
          {links.map(({ label, to, icon: Icon }) => (
            <Link
              key={to}
              to={to}
              className="navigation-link"
              aria-current={to === current ? "page" : undefined}
              onClick={onChoose}
            >
              <Icon size={17} />
              {label}
            </Link>
          ))}
        </Stack>
      ))}
    </Stack>
  );
}
