/** A token lasts an hour and only the password makes another, so this asks for it over the page. */
import { Button, Modal, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Timer } from "lucide-react";
import { useNow } from "../parts/relative-time.tsx";
import { SignInForm } from "./sign-in-form.tsx";
import { signOut } from "./signing.ts";
import { useStoredSession } from "./store.ts";

const WARNING_MS = 5 * 60_000;

export function useTimeLeft(): number {
  const session = useStoredSession();
  const now = useNow();
  return !session || session.ended ? 0 : Math.max(0, (session.expiresAt ?? Number.POSITIVE_INFINITY) - now);
}

export function Renewal() {
  const left = useTimeLeft();
  const [asked, { open, close }] = useDisclosure();
  const ended = left === 0;
  return (
    <>
      {!ended && left < WARNING_MS && (
        <Button
          size="compact-sm"
          leftSection={<Timer size={15} />}
          onClick={open}
          aria-label="Stay signed in"
        >
          <Text span inherit visibleFrom="sm">
            Stay signed in ·&nbsp;
          </Text>
          {Math.ceil(left / 60_000)} min
        </Button>
      )}
      <Modal
        opened={asked || ended}
        onClose={close}
        title={ended ? "Your session has ended" : "Stay signed in"}
        withCloseButton={!ended}
        size="sm"
        zIndex={350}
        overlayProps={{ blur: ended ? 12 : 0 }}
        centered
      >
        <Text size="sm" c="dimmed" mb="md">
          Sign in again to go on. Nothing on this page is lost.
        </Text>
        <SignInForm renewing onDone={close} />
        {ended && (
          <Button variant="default" fullWidth mt="xs" onClick={signOut}>
            Sign out
          </Button>
        )}
      </Modal>
    </>
  );
}
