import { TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Plus, Split, Trash2 } from "lucide-react";
import { api, path } from "../../api/client.ts";
import { Addresses, Note, RowAction } from "../../parts/cells.tsx";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { DialogButton } from "../../parts/dialog-button.tsx";
import { DialogForm } from "../../parts/dialog-form.tsx";
import { Panel } from "../../parts/panel.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { useHeld, useRights, useSubnets } from "../queries.ts";
import type { Network, Subnet } from "../resources.ts";
import { AddressMeter } from "./address-meter.tsx";
import { BLANK_SUBNET, SubnetFields, subnetBody, subnetFaults } from "./subnet-fields.tsx";

function SubnetForm({ network: { id, project_id } }: { network: Network }) {
  const form = useForm({ initialValues: { name: "", ...BLANK_SUBNET }, validate: subnetFaults });
  const create = (values: typeof form.values) =>
    api.post("/v2.0/subnets", {
      subnet: { ...subnetBody(values), name: values.name.trim(), network_id: id, project_id },
    });
  return (
    <DialogForm form={form} submitLabel="Add subnet" action={create}>
      <SubnetFields values={form.values} inputProps={form.getInputProps} />
      <TextInput label="Name" placeholder="Optional" {...form.getInputProps("name")} />
    </DialogForm>
  );
}

const remove = ({ id, cidr }: Subnet) =>
  confirmDestroy({
    title: `Delete the subnet ${cidr}?`,
    body: "The network stays. A subnet whose addresses are in use cannot be deleted.",
    confirmLabel: "Delete",
    action: () => api.delete(path`/v2.0/subnets/${id}`),
  });

export function SubnetsPanel({ network }: { network: Network }) {
  const subnets = useSubnets({ network_id: network.id });
  const held = useHeld(network.id);
  const mayChange = useRights().mayChange(network);
  const columns: Column<Subnet>[] = [
    {
      header: "Range",
      cell: ({ cidr, name }) => (
        <>
          <Addresses of={[cidr]} />
          <Note>{name}</Note>
        </>
      ),
    },
    { header: "In use", cell: (row) => <AddressMeter network={network} subnets={[row]} held={held} /> },
    { header: "Gateway", cell: (row) => <Addresses of={[row.gateway_ip]} />, visibleFrom: "xs" },
    {
      header: "Gives out",
      cell: (row) => <Addresses of={row.allocation_pools.map(({ start, end }) => `${start} – ${end}`)} />,
      visibleFrom: "lg",
    },
    { header: "DNS", cell: (row) => <Addresses of={row.dns_nameservers} />, visibleFrom: "md" },
    { header: "DHCP", cell: (row) => (row.enable_dhcp ? "On" : "Off"), visibleFrom: "sm" },
    {
      header: "Actions",
      actions: true,
      cell: (row) =>
        mayChange && <RowAction label={`Delete ${row.cidr}`} icon={Trash2} onClick={() => remove(row)} />,
    },
  ];
  const empty = (
    <EmptyState icon={Split} title="No subnets yet">
      Without one, this network's ports get no addresses.
    </EmptyState>
  );
  const add = (
    <DialogButton
      title="Add a subnet"
      form={<SubnetForm network={network} />}
      wide
      variant="default"
      size="xs"
      leftSection={<Plus size={14} />}
    >
      Add subnet
    </DialogButton>
  );
  return (
    <Panel title="Subnets" flush actions={mayChange && add}>
      <Loaded query={subnets}>
        {(rows) => (
          <DataTable
            label="Subnets"
            urlPrefix="subnet-"
            rows={rows}
            columns={columns}
            rowKey={({ id }) => id}
            empty={empty}
          />
        )}
      </Loaded>
    </Panel>
  );
}
