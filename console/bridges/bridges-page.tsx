import { Button, Code, Group, Stack, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Cable, KeyRound, Plus, Trash2 } from "lucide-react";
import { api, path } from "../api/client.ts";
import { ActionMenu } from "../parts/action-menu.tsx";
import { confirmDestroy } from "../parts/confirm.tsx";
import { Copyable } from "../parts/copyable.tsx";
import { type Column, DataTable } from "../parts/data-table.tsx";
import { DialogForm, DoneButton, openDialog } from "../parts/dialog-form.tsx";
import { PageHeader } from "../parts/page-header.tsx";
import { Panel } from "../parts/panel.tsx";
import { RelativeTime } from "../parts/relative-time.tsx";
import { EmptyState, Loaded } from "../parts/states.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import { useSession } from "../session/store.ts";
import { AddBridge } from "./add-bridge.tsx";
import { BRIDGES, type Bridge, standingOf, useBridges } from "./bridges.ts";
import { OvnPanel } from "./ovn-panel.tsx";

function RotateToken({ name }: { name: string }) {
  return (
    <DialogForm
      form={useForm()}
      action={() => api.put<{ token: string }>(BRIDGES + path`/${name}/token`)}
      submitLabel="Rotate the token"
      outcome={({ token }) => (
        <Stack>
          <Text size="sm">
            Put this in the bridge's <Code>token_file</Code>, and restart it. It is not shown again.
          </Text>
          <Copyable block text={token} label="the token" />
          <DoneButton />
        </Stack>
      )}
    >
      <Text size="sm">
        The old token stops working, and the bridge is cut off. Its running work waits until it returns with
        the new one.
      </Text>
    </DialogForm>
  );
}

const revoke = (name: string) =>
  confirmDestroy({
    title: `Revoke ${name}?`,
    body: "The bridge is removed and cut off, and its running work fails. Machines that only it serves cannot be controlled.",
    confirmLabel: "Revoke",
    typeToConfirm: name,
    success: `${name} is revoked.`,
    action: () => api.delete(BRIDGES + path`/${name}`),
  });

function Standing({ bridge }: { bridge: Bridge }) {
  const [tone, label] = standingOf(bridge);
  return (
    <Group gap="0 0.5rem">
      <StatusBadge tone={tone}>{label}</StatusBadge>
      {tone === "bad" && (
        <Text size="xs" c="dimmed">
          left <RelativeTime time={bridge.disconnected_at} />
        </Text>
      )}
    </Group>
  );
}

const columns: Column<Bridge>[] = [
  {
    header: "Name",
    cell: ({ name }) => (
      <Text size="sm" fw={500} style={{ overflowWrap: "anywhere" }}>
        {name}
      </Text>
    ),
    sortBy: ({ name }) => name,
  },
  {
    header: "Status",
    cell: (bridge) => <Standing bridge={bridge} />,
    sortBy: (bridge) => standingOf(bridge)[1],
  },
  {
    header: "Conductor group",
    cell: (bridge) => bridge.conductor_group || "Default",
    sortBy: (bridge) => bridge.conductor_group,
    visibleFrom: "sm",
  },
  { header: "Drives", cell: (bridge) => bridge.hardware_types.join(", ") || "–", visibleFrom: "md" },
  {
    header: "Version",
    cell: ({ software }) => software || "–",
    sortBy: ({ software }) => software,
    visibleFrom: "sm",
  },
];

const actions: Column<Bridge> = {
  header: "Actions",
  actions: true,
  cell: ({ name }) => (
    <ActionMenu
      name={name}
      actions={[
        {
          label: "Rotate the token",
          icon: KeyRound,
          run: () => openDialog(`Rotate the token of ${name}`, <RotateToken name={name} />),
        },
        { label: "Revoke", icon: Trash2, destroys: true, run: () => revoke(name) },
      ]}
    />
  ),
};

export function BridgesPage() {
  const { isAdmin } = useSession();
  const bridges = useBridges();
  return (
    <>
      <PageHeader
        title="Bridges"
        description="The daemons in your datacenters. They dial out, and drive BMCs, network boot, OVN and guests."
        actions={
          isAdmin && (
            <Button
              leftSection={<Plus size={16} />}
              onClick={() => openDialog("Add a bridge", <AddBridge />, "lg")}
            >
              Add a bridge
            </Button>
          )
        }
      />
      <Stack>
        <Panel flush>
          <Loaded query={bridges}>
            {(rows) => (
              <DataTable
                label="Bridges"
                rows={rows}
                columns={isAdmin ? [...columns, actions] : columns}
                rowKey={({ name }) => name}
                empty={
                  <EmptyState icon={Cable} title="No bridges yet">
                    Rackwire reaches hardware only through a bridge.
                  </EmptyState>
                }
              />
            )}
          </Loaded>
        </Panel>
        <OvnPanel />
      </Stack>
    </>
  );
}
