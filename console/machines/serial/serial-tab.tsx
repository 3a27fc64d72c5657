import { Button, Code } from "@mantine/core";
import { SquareTerminal } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { api } from "../../api/client.ts";
import { useAction } from "../../api/queries.ts";
import { Panel } from "../../parts/panel.tsx";
import { EmptyState, LoadingState } from "../../parts/states.tsx";
import { useSession } from "../../session/store.ts";
import type { MachineDetail } from "../machine.ts";
import { nodePath } from "../reading.ts";

const SerialTerminal = lazy(async () => ({ default: (await import("./terminal.tsx")).SerialTerminal }));

function Content({ machine }: { machine: MachineDetail }) {
  const { canWrite } = useSession();
  const path = `${nodePath(machine.uuid)}/states/console`;
  const [isOpen, setIsOpen] = useState(false);
  const { mutate: connect, isPending } = useAction(
    async () => machine.console_enabled || (await api.put(path, { enabled: true })),
    { onSuccess: () => setIsOpen(true) },
  );

  if (machine.console_interface !== "ipmitool-socat")
    return (
      <EmptyState icon={SquareTerminal} title="This machine has no serial console">
        It needs the console interface <Code>ipmitool-socat</Code>. On Redfish it also needs{" "}
        <Code>ipmi_address</Code> and an IPMI account in its <Code>driver_info</Code>.
      </EmptyState>
    );
  if (isOpen)
    return (
      <Suspense fallback={<LoadingState />}>
        <SerialTerminal path={`${path}/stream`} />
      </Suspense>
    );
  // Not on arrival, since it would end a colleague's session.
  const button = (
    <Button loading={isPending} onClick={() => connect()}>
      {machine.console_enabled ? "Connect" : "Enable and connect"}
    </Button>
  );
  return (
    <EmptyState icon={SquareTerminal} title="Serial console" action={canWrite && button}>
      {canWrite ? "A BMC has one session, so connecting ends any other." : "A reader may not open it."}
    </EmptyState>
  );
}

export const SerialTab = ({ machine }: { machine: MachineDetail }) => (
  <Panel flush>
    <Content machine={machine} />
  </Panel>
);
