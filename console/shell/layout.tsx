import { AppShell, Box, Burger, Group, Text } from "@mantine/core";
import { useDidUpdate, useDisclosure, useHotkeys } from "@mantine/hooks";
import { useRef } from "react";
import { Link, Outlet, ScrollRestoration, useLocation, useNavigation } from "react-router";
import icon from "../icon.svg";
import { ConnectionIndicator } from "../live/indicator.tsx";
import { useConnection } from "../live/live.tsx";
import { LoadingState } from "../parts/states.tsx";
import { AccountMenu } from "../session/account-menu.tsx";
import { Renewal } from "../session/renewal.tsx";
import { ScopeMenu } from "../session/scope-menu.tsx";
import { Navigation } from "./navigation.tsx";

export function Layout() {
  const [opened, { toggle, close }] = useDisclosure();
  const connection = useConnection();
  const isLoadingPage = useNavigation().state === "loading";
  const main = useRef<HTMLElement>(null);
  const focusPage = () => main.current?.focus({ preventScroll: true });

  useHotkeys([["Escape", close, { preventDefault: false }]]);
  // On a new page the keyboard goes on from its top, unless the page has placed the focus itself.
  useDidUpdate(() => {
    if (!document.activeElement?.closest("main, [role=dialog]")) focusPage();
  }, [useLocation().pathname]);

  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 224, breakpoint: "sm", collapsed: { mobile: !opened } }}
      padding={{ base: "sm", sm: "lg" }}
    >
      <button type="button" className="skip-link" onClick={focusPage}>
        Skip to the content
      </button>
      <AppShell.Header>
        {isLoadingPage && <div className="page-progress" aria-busy />}
        <Group h="100%" px={{ base: "sm", sm: "md" }} gap="xs" wrap="nowrap">
          <Burger
            opened={opened}
            onClick={toggle}
            hiddenFrom="sm"
            size="sm"
            aria-label="Navigation"
            aria-expanded={opened}
          />
          <Link to="/" className="brand" aria-label="Rackwire">
            <img src={icon} alt="" width={28} height={28} />
            <Text span fw={700} size="lg" visibleFrom="sm">
              Rackwire
            </Text>
          </Link>
          <ScopeMenu />
          <Group gap="xs" ml="auto" wrap="nowrap" flex="none">
            <Renewal />
            <ConnectionIndicator />
            <AccountMenu />
          </Group>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" className="navigation" data-opened={opened} aria-label="Pages">
        <Navigation onChoose={close} />
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1}>
        <Box maw={1400} mx="auto">
          {connection === "connecting" ? <LoadingState /> : <Outlet />}
        </Box>
      </AppShell.Main>
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </AppShell>
  );
}
