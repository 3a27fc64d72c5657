/** A terminal on a console stream. xterm is large, so this is loaded only when one is opened. */
import { Button, Group, Switch, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { type RefObject, useEffect, useRef, useState } from "react";
import { messageOf } from "../../api/errors.ts";
import { StatusBadge } from "../../parts/status-badge.tsx";
import { openStream } from "./stream.ts";

const STATES = { Connecting: "busy", Connected: "good", Disconnected: "warning" } as const;

function useTerminal(exit: RefObject<HTMLElement | null>) {
  const host = useRef<HTMLDivElement>(null);
  const [terminal, setTerminal] = useState<Terminal>();
  useEffect(() => {
    if (!host.current) return;
    const made = new Terminal({
      fontSize: 13,
      fontFamily: "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace",
      scrollback: 10_000,
      theme: { background: "#0c0e13", foreground: "#dfe3ec" },
      // What a machine prints is its tenant's text, and leads nowhere.
      linkHandler: { activate() {} },
    });
    const fit = new FitAddon();
    made.loadAddon(fit);
    made.open(host.current);
    // Tab goes to the machine, so a keyboard needs another way out.
    made.attachCustomKeyEventHandler(({ ctrlKey, key }) => {
      if (ctrlKey && key === "]") exit.current?.focus();
      return !(ctrlKey && key === "]");
    });
    const observer = new ResizeObserver(() => fit.fit());
    observer.observe(host.current);
    setTerminal(made);
    return () => {
      observer.disconnect();
      made.dispose();
    };
  }, [exit]);
  return { host, terminal };
}

export function SerialTerminal({ path }: { path: string }) {
  const button = useRef<HTMLButtonElement>(null);
  const { host, terminal } = useTerminal(button);
  const [state, setState] = useState<{ name: keyof typeof STATES; reason?: string }>({ name: "Connecting" });
  const [speaks, setSpeaks] = useLocalStorage({ key: "rackwire.terminal-speaks", defaultValue: false });
  const isWanted = state.name !== "Disconnected";

  useEffect(() => {
    if (terminal) terminal.options.screenReaderMode = speaks;
  }, [terminal, speaks]);

  useEffect(() => {
    if (!terminal || !isWanted) return;
    const stop = new AbortController();
    const onEnd = (reason: string) => stop.signal.aborted || setState({ name: "Disconnected", reason });
    const onReady = () => {
      setState({ name: "Connected" });
      terminal.focus();
    };
    openStream(
      path,
      { onReady, onEnd, onData: (data, taken) => terminal.write(data, taken) },
      stop.signal,
    ).then(
      (write) => {
        const typing = terminal.onData((text) => write(new TextEncoder().encode(text)));
        stop.signal.addEventListener("abort", () => typing.dispose());
      },
      (error) => onEnd(messageOf(error)),
    );
    return () => stop.abort();
  }, [terminal, path, isWanted]);

  return (
    <>
      <Group px="md" py="xs" gap="xs" justify="space-between">
        <Group gap="xs" role="status" flex="1 1 14rem">
          <StatusBadge tone={STATES[state.name]}>{state.name}</StatusBadge>
          <Text size="xs" c="dimmed">
            {state.name === "Connected"
              ? "Press Enter for a prompt. Ctrl-] leaves the terminal."
              : state.reason}
          </Text>
        </Group>
        <Group>
          <Switch size="xs" label="Screen reader" checked={speaks} onChange={() => setSpeaks(!speaks)} />
          <Button
            ref={button}
            size="xs"
            variant="default"
            onClick={() => setState({ name: isWanted ? "Disconnected" : "Connecting" })}
          >
            {isWanted ? "Disconnect" : "Reconnect"}
          </Button>
        </Group>
      </Group>
      <div className="machine-terminal">
        <div ref={host} />
      </div>
    </>
  );
}
