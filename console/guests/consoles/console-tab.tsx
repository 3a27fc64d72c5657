import { Button, Group } from "@mantine/core";
import { Monitor, MonitorOff, SquareTerminal } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { path } from "../../api/client.ts";
import { Panel } from "../../parts/panel.tsx";
import { EmptyState, LoadingState } from "../../parts/states.tsx";
import { useSession } from "../../session/store.ts";
import { hasLostHost } from "../guests/status.tsx";
import type { Guest } from "../resources.ts";

const VIEWERS = {
  vnc: {
    label: "Screen",
    Icon: Monitor,
    View: lazy(async () => ({ default: (await import("./screen.tsx")).Screen })),
  },
  serial: {
    label: "Serial console",
    Icon: SquareTerminal,
    View: lazy(async () => ({
      default: (await import("../../machines/serial/terminal.tsx")).SerialTerminal,
    })),
  },
};
type Kind = keyof typeof VIEWERS;

function obstacleTo(guest: Guest): [title: string, text: string] | undefined {
  if (guest.hypervisor === "fake")
    return ["This guest has no console", "The fake hypervisor only keeps a record of its guests."];
  if (hasLostHost(guest)) return ["Its host cannot be reached", "A console goes through the host's bridge."];
  return guest.oper_state ? undefined : ["It is not running", "Start it to open its console."];
}

/** Nothing connects on arrival, since that would end a colleague's serial session. */
export function ConsoleTab({ guest }: { guest: Guest }) {
  const [kind, setKind] = useState<Kind>();
  const { isAdmin } = useSession();
  const kinds: Kind[] = guest["hv/serial_console"] === false ? ["vnc"] : ["vnc", "serial"];
  const buttons = (
    <Group gap="xs" justify="center">
      {kinds.map((each) => {
        const { label, Icon } = VIEWERS[each];
        return (
          <Button
            key={each}
            variant={each === kind ? "filled" : "default"}
            size={kind ? "xs" : "sm"}
            aria-pressed={each === kind}
            leftSection={<Icon size={15} />}
            onClick={() => setKind(each)}
          >
            {label}
          </Button>
        );
      })}
    </Group>
  );

  // An open one stays when its guest stops, since its last output may say why.
  if (kind) {
    const { View } = VIEWERS[kind];
    return (
      <Panel flush actions={buttons}>
        <Suspense fallback={<LoadingState />}>
          <View path={path`/rackwire/v1/cluster/instances/${guest.uuid}/console/${kind}`} />
        </Suspense>
      </Panel>
    );
  }
  const [title, text] = obstacleTo(guest) ?? (isAdmin ? [] : ["Only an admin may open its console"]);
  return (
    <Panel flush>
      {title ? (
        <EmptyState icon={MonitorOff} title={title}>
          {text}
        </EmptyState>
      ) : (
        <EmptyState icon={Monitor} title="Open a console" action={buttons}>
          A new serial session ends the last one, and a migration ends both kinds.
        </EmptyState>
      )}
    </Panel>
  );
}
