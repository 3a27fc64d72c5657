import { Button, SimpleGrid, Stack, Text } from "@mantine/core";
import { Cpu } from "lucide-react";
import * as v from "valibot";
import { hasStatus } from "../../api/errors.ts";
import { useGet } from "../../api/queries.ts";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { RelativeTime } from "../../parts/relative-time.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { useSession } from "../../session/store.ts";
import { begin } from "../actions/action-buttons.tsx";
import { allows } from "../actions/catalogue.ts";
import type { MachineDetail } from "../machine.ts";
import { nodePath } from "../reading.ts";
import { useStores } from "../section.tsx";
import { type Inventory, inventorySchema } from "./inventory.ts";
import { sizeOf } from "./sizes.ts";

const joined = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(" ") || "–";

function PartTable<Row>({ title, rows, columns }: { title: string; rows: Row[]; columns: Column<Row>[] }) {
  return (
    <Panel title={title} flush>
      <DataTable
        label={title}
        urlPrefix={`${title.toLowerCase()}-`}
        rows={rows}
        columns={columns}
        rowKey={(row) => rows.indexOf(row)}
        empty={<EmptyState title="None were found" />}
      />
    </Panel>
  );
}

function Parts({ inventory, plugin_data, machine }: Inventory & { machine: MachineDetail }) {
  const { system_vendor: vendor, cpu, memory, boot } = inventory;
  const root = plugin_data?.root_disk?.name;
  return (
    <Stack>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Panel title="System">
          <Facts
            facts={{
              Model: joined(vendor?.manufacturer, vendor?.product_name),
              "Serial number": vendor?.serial_number,
              "Boot mode": boot?.current_boot_mode?.toUpperCase(),
              Inspected: <RelativeTime time={machine.inspection_finished_at} />,
            }}
          />
        </Panel>
        <Panel title="Processors and memory">
          <Facts
            facts={{
              Processor: joined(cpu?.model_name, cpu?.frequency ? `at ${Math.round(cpu.frequency)} MHz` : ""),
              Threads: cpu?.count,
              Architecture: cpu?.architecture,
              Memory: sizeOf(memory?.physical_mb, "MiB"),
            }}
          />
        </Panel>
      </SimpleGrid>
      <PartTable
        title="Disks"
        rows={inventory.disks}
        columns={[
          { header: "Name", cell: ({ name }) => joined(name, name && name === root ? "(root)" : "") },
          { header: "Size", cell: ({ size }) => joined(sizeOf(size, "B")) },
          {
            header: "Kind",
            cell: ({ rotational }) => (rotational === undefined ? "–" : rotational ? "HDD" : "SSD"),
          },
          { header: "Model", visibleFrom: "xs", cell: (disk) => joined(disk.vendor, disk.model) },
          { header: "Serial number", visibleFrom: "sm", cell: ({ serial }) => joined(serial) },
        ]}
      />
      <PartTable
        title="NICs"
        rows={inventory.interfaces}
        columns={[
          { header: "Name", cell: ({ name }) => joined(name) },
          {
            header: "MAC address",
            cell: (nic) => (
              <Text ff="monospace" size="xs">
                {joined(nic.mac_address)}
              </Text>
            ),
          },
          {
            header: "Addresses",
            visibleFrom: "sm",
            cell: (nic) => joined(nic.ipv4_address, nic.ipv6_address),
          },
          {
            header: "Link",
            cell: ({ has_carrier, speed_mbps }) =>
              has_carrier === false
                ? "Down"
                : joined(has_carrier && "Up", speed_mbps ? `${speed_mbps / 1000} Gb/s` : ""),
          },
        ]}
      />
    </Stack>
  );
}

export function InventoryTab({ machine }: { machine: MachineDetail }) {
  const { runs } = useStores();
  const canInspect = useSession().canWrite && allows(machine, "inspect");
  const query = useGet(`${nodePath(machine.uuid)}/inventory`, {
    live: ({ resource_id, type }) => resource_id === machine.uuid && type.startsWith("baremetal.node."),
  });
  const parsed = v.safeParse(inventorySchema, query.data);
  if (parsed.success) return <Parts {...parsed.output} machine={machine} />;
  const empty = (
    <EmptyState
      icon={Cpu}
      title="Not inspected yet"
      action={canInspect && <Button onClick={() => begin(runs, "inspect", [machine])}>Inspect</Button>}
    >
      Inspection lists a machine's processors, memory, disks and NICs.
      {!canInspect && " It starts from the state manageable."}
    </EmptyState>
  );
  return (
    <Panel flush>{hasStatus(query.error, 404) ? empty : <Loaded query={query}>{() => empty}</Loaded>}</Panel>
  );
}
