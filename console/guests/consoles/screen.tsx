/** A guest's screen. noVNC is large, so this is loaded only when one is opened. */
import { Button, Group, Text } from "@mantine/core";
import type RFB from "@novnc/novnc";
import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../api/errors.ts";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { StatusBadge } from "../../parts/status-badge.tsx";
import { openViewer } from "./viewer.ts";

const TONES = { Connecting: "busy", Connected: "good", Disconnected: "warning" } as const;
const CONTROL_KEYS = { ControlLeft: 0xffe3, ControlRight: 0xffe4 };

export function Screen({ path }: { path: string }) {
  const host = useRef<HTMLDivElement>(null);
  const exit = useRef<HTMLButtonElement>(null);
  const [state, setState] = useState<{ name: keyof typeof TONES; viewer?: RFB; reason?: string }>({
    name: "Connecting",
  });
  const { name, viewer, reason } = state;
  const isWanted = name !== "Disconnected";

  useEffect(() => {
    if (!host.current || !isWanted) return;
    const stop = new AbortController();
    const onEnd = (reason: string) => stop.signal.aborted || setState({ name: "Disconnected", reason });
    openViewer(host.current, path, onEnd, stop.signal).then(
      (made) =>
        made.addEventListener("connect", () => {
          setState({ name: "Connected", viewer: made });
          made.focus();
        }),
      (error) => onEnd(messageOf(error)),
    );
    return () => stop.abort();
  }, [path, isWanted]);

  const sendReset = () =>
    confirmDestroy({
      title: "Send Ctrl-Alt-Del?",
      body: "Many systems reboot at once.",
      confirmLabel: "Send",
      action: async () => viewer?.sendCtrlAltDel(),
    });
  async function fillScreen() {
    await host.current?.requestFullscreen();
    viewer?.focus();
  }
  const small = { size: "xs", variant: "default", disabled: !viewer };
  return (
    <>
      <Group px="md" py="xs" gap="xs" justify="space-between">
        <Group gap="xs" role="status" flex="1 1 14rem">
          <StatusBadge tone={TONES[name]}>{name}</StatusBadge>
          <Text size="xs" c="dimmed">
            {viewer ? "Ctrl-] takes the keyboard back." : reason}
          </Text>
        </Group>
        <Group gap="xs">
          <Button {...small} onClick={() => viewer?.focus()}>
            Keyboard
          </Button>
          <Button {...small} onClick={sendReset}>
            Ctrl-Alt-Del
          </Button>
          {document.fullscreenEnabled && (
            <Button {...small} onClick={fillScreen}>
              Full screen
            </Button>
          )}
          <Button
            {...small}
            ref={exit}
            disabled={false}
            onClick={() => setState({ name: isWanted ? "Disconnected" : "Connecting" })}
          >
            {isWanted ? "Disconnect" : "Reconnect"}
          </Button>
        </Group>
      </Group>
      <div
        ref={host}
        role="application"
        aria-label="The guest's screen"
        style={{ height: "min(75vw, max(26rem, 100vh - 22rem))", background: "#0c0e13" }}
        // Tab goes to the guest, so a keyboard needs another way out.
        onKeyDownCapture={(event) => {
          if (!event.ctrlKey || event.key !== "]") return;
          event.stopPropagation();
          // The guest would never see the key come up.
          for (const [code, keysym] of Object.entries(CONTROL_KEYS)) viewer?.sendKey(keysym, code, false);
          exit.current?.focus();
        }}
      />
    </>
  );
}
