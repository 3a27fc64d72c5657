import { AppShell, Box, Burger, Group, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Outlet } from "react-router";
import icon from "../icon.svg";
import { useConnection } from "../live/live.tsx";
import { LoadingState } from "../parts/states.tsx";
import { Navigation } from "./navigation.tsx";

export function Layout() {
  const [opened, { toggle, close }] = useDisclosure();
  const connection = useConnection();
  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 224, breakpoint: "sm", collapsed: { mobile: !opened } }}
      padding={{ base: "sm", sm: "lg" }}
    >
      <AppShell.Header>
        <Group h="100%" px="md" gap="xs">
          <Burger opened={opened} onClick={toggle} hiddenFrom="sm" size="sm" aria-label="Navigation" />
          <img src={icon} alt="" width={28} height={28} />
          <Text fw={700}>Rackwire</Text>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm">
        <Navigation onChoose={close} />
      </AppShell.Navbar>
      <AppShell.Main>
        <Box maw={1400} mx="auto">
          {connection === "connecting" ? <LoadingState /> : <Outlet />}
        </Box>
      </AppShell.Main>
    </AppShell>
  );
}
