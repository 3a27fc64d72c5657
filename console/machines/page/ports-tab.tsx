/** A machine's NICs, and the network ports that are attached to them. */
import { ActionIcon, Button, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Cable, Network, Plus, Trash2 } from "lucide-react";
import { api, path, withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { RackwireEvent } from "../../live/event.ts";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { Copyable } from "../../parts/copyable.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogForm, openDialog } from "../../parts/dialog-form.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { Panel } from "../../parts/panel.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { StatusBadge } from "../../parts/status-badge.tsx";
import { useSession } from "../../session/store.ts";
import { toMac } from "../forms/enrolment.ts";
import { type MachineDetail, sentence } from "../machine.ts";
import { nodePath } from "../reading.ts";

interface Port {
  uuid: string;
  address: string;
  pxe_enabled: boolean;
  physical_network: string | null;
  local_link_connection: { switch_info?: string; switch_id?: string; port_id?: string };
}

interface Vif {
  id: string;
  name: string;
  status: string;
  mac_address: string;
  fixed_ips: { ip_address: string }[];
}

const aboutOrWithin = (uuid: string) => (event: RackwireEvent) =>
  [event.resource_id, event.related_id, event.payload.node_uuid].includes(uuid);

function PortForm({ machine }: { machine: MachineDetail }) {
  const form = useForm({
    initialValues: { address: "" },
    validate: {
      address: (text) => (toMac(text.trim()) ? null : "Give a MAC address like 3c:ec:ef:00:00:01."),
    },
  });
  return (
    <DialogForm
      form={form}
      submitLabel="Add"
      action={({ address }: { address: string }) =>
        api.post("/v1/ports", { node_uuid: machine.uuid, address: toMac(address.trim()) })
      }
    >
      <TextInput label="MAC address" required data-autofocus {...form.getInputProps("address")} />
    </DialogForm>
  );
}

const PORT_COLUMNS: Column<Port>[] = [
  { header: "MAC address", cell: ({ address }) => <Copyable text={address} label={address} /> },
  { header: "PXE", cell: ({ pxe_enabled }) => (pxe_enabled ? "Yes" : "No") },
  {
    header: "Switch port",
    visibleFrom: "xs",
    cell: ({ local_link_connection: link }) =>
      [link.switch_info ?? link.switch_id, link.port_id].filter(Boolean).join(", ") || "–",
  },
  { header: "Physical network", visibleFrom: "sm", cell: (port) => port.physical_network ?? "–" },
];

const REMOVAL: Column<Port> = {
  header: "Actions",
  actions: true,
  cell: ({ uuid, address }) => (
    <ActionIcon
      variant="subtle"
      color="gray"
      aria-label={`Delete ${address}`}
      onClick={() =>
        confirmDestroy({
          title: `Delete the port ${address}?`,
          body: "The machine can then no longer boot from this NIC, or join a network through it.",
          confirmLabel: "Delete",
          action: () => api.delete(path`/v1/ports/${uuid}`),
        })
      }
    >
      <Trash2 size={16} />
    </ActionIcon>
  ),
};

function Vifs({ machine }: { machine: MachineDetail }) {
  const attached = useList<{ id: string }>(`${nodePath(machine.uuid)}/vifs`, "vifs", {
    live: aboutOrWithin(machine.uuid),
  });
  const ids = attached.data?.map(({ id }) => id) ?? [];
  const { data: details } = useList<Vif>(
    `/v2.0/ports?${new URLSearchParams(ids.map((id) => ["id", id]))}`,
    "ports",
    {
      enabled: ids.length > 0,
      live: ({ resource_id }) => ids.includes(resource_id),
    },
  );
  const columns: Column<Partial<Vif> & { id: string }>[] = [
    {
      header: "Port",
      cell: ({ id, name }) => <PageLink to={path`/networks/ports/${id}`}>{name || id}</PageLink>,
    },
    {
      header: "Addresses",
      cell: ({ fixed_ips = [] }) => fixed_ips.map((ip) => ip.ip_address).join(", ") || "–",
    },
    {
      header: "MAC address",
      visibleFrom: "sm",
      cell: (vif) => (
        <Text ff="monospace" size="xs">
          {vif.mac_address}
        </Text>
      ),
    },
    {
      header: "Status",
      cell: ({ status }) =>
        status && (
          <StatusBadge tone={status === "ACTIVE" ? "good" : "neutral"}>
            {sentence(status.toLowerCase())}
          </StatusBadge>
        ),
    },
  ];
  return (
    <Panel title="Network attachments (VIFs)" flush>
      <Loaded query={attached}>
        {(vifs) => (
          <DataTable
            label="Network attachments"
            urlPrefix="vif-"
            rows={vifs.map((vif) => details?.find(({ id }) => id === vif.id) ?? vif)}
            columns={columns}
            rowKey={({ id }) => id}
            empty={
              <EmptyState icon={Network} title="No network port is attached">
                {machine.network_interface === "noop"
                  ? "Its network interface is noop, so something other than Rackwire wires it."
                  : "Attach one with openstack baremetal node vif attach."}
              </EmptyState>
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function PortsTab({ machine }: { machine: MachineDetail }) {
  const mayEdit = useSession().roles.includes("manager");
  const ports = useList<Port>(withQuery(`${nodePath(machine.uuid)}/ports`, { detail: true }), "ports", {
    live: aboutOrWithin(machine.uuid),
  });
  const add = () => openDialog("Add a port", <PortForm machine={machine} />);
  return (
    <Stack>
      <Panel
        title="Ports"
        flush
        actions={
          mayEdit && (
            <Button size="xs" variant="default" leftSection={<Plus size={14} />} onClick={add}>
              Add a port
            </Button>
          )
        }
      >
        <Loaded query={ports}>
          {(rows) => (
            <DataTable
              label="Ports"
              rows={rows}
              columns={mayEdit ? [...PORT_COLUMNS, REMOVAL] : PORT_COLUMNS}
              rowKey={({ uuid }) => uuid}
              empty={
                <EmptyState icon={Cable} title="No ports yet">
                  It needs one to boot from the network. Add a NIC's MAC address, or inspect the machine.
                </EmptyState>
              }
            />
          )}
        </Loaded>
      </Panel>
      <Vifs machine={machine} />
    </Stack>
  );
}
