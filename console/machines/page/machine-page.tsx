import { ActionIcon, Button, Group, Modal, Stack, Tabs, Tooltip } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon, Pencil, SearchX, Wrench } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";
import { path } from "../../api/client.ts";
import { hasStatus } from "../../api/errors.ts";
import { about } from "../../live/event.ts";
import { EventList } from "../../parts/event-list.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { StatusBadge, type Tone } from "../../parts/status-badge.tsx";
import { useUrlState } from "../../parts/url-state.ts";
import { useSession } from "../../session/store.ts";
import { ActionButtons } from "../actions/action-buttons.tsx";
import { RunCards } from "../actions/run-cards.tsx";
import { PowerState, StateBadge } from "../badges.tsx";
import { EditForm } from "../forms/edit-form.tsx";
import { isBusy, type MachineDetail, nameOf } from "../machine.ts";
import { readDetail } from "../reading.ts";
import { SerialTab } from "../serial/serial-tab.tsx";
import { InventoryTab } from "./inventory-tab.tsx";
import { OverviewTab } from "./overview-tab.tsx";
import { PortsTab } from "./ports-tab.tsx";
import { WorkProgress } from "./progress.tsx";

const PARENT = { label: "Machines", to: "/machines" };

const TimelineTab = ({ machine }: { machine: MachineDetail }) => (
  <Panel flush>
    <EventList
      path={path`/rackwire/v1/timeline/nodes/${machine.uuid}`}
      live={({ type, resource_id }) => resource_id === machine.uuid || !type.includes(".node.")}
    />
  </Panel>
);

const TABS = [
  { value: "overview", label: "Overview", Content: OverviewTab },
  { value: "ports", label: "Ports", Content: PortsTab },
  { value: "inventory", label: "Inventory", Content: InventoryTab },
  { value: "timeline", label: "Timeline", Content: TimelineTab },
  { value: "console", label: "Console", Content: SerialTab },
];

const Notice = ({
  tone,
  Icon,
  title,
  text,
}: {
  tone: Tone;
  Icon: LucideIcon;
  title: string;
  text: string | null;
}) => (
  <section className="machine-notice" data-tone={tone} aria-label={title} aria-live="polite">
    <Icon size={18} />
    <div>
      <strong>{title}</strong>
      {text && <div>{text}</div>}
    </div>
  </section>
);

function Machine({ machine }: { machine: MachineDetail }) {
  const { canWrite } = useSession();
  const [asked, setTab] = useUrlState("tab", "overview");
  const [isEditing, editor] = useDisclosure();
  const tab = TABS.find(({ value }) => value === asked)?.value ?? "overview";
  const { last_error, maintenance_reason, fault } = machine;
  return (
    <>
      <PageHeader
        title={nameOf(machine)}
        parent={PARENT}
        description={machine.description}
        badges={
          <>
            <StateBadge machine={machine} />
            {machine.protected && <StatusBadge tone="neutral">Protected</StatusBadge>}
            {machine.retired && <StatusBadge tone="warning">Retired</StatusBadge>}
            <PowerState machine={machine} />
          </>
        }
        actions={
          canWrite && (
            <Group gap={6}>
              <ActionButtons machines={[machine]} />
              <Tooltip label="Edit">
                <ActionIcon
                  variant="default"
                  size={36}
                  aria-label="Edit"
                  disabled={isBusy(machine)}
                  onClick={editor.open}
                >
                  <Pencil size={16} />
                </ActionIcon>
              </Tooltip>
            </Group>
          )
        }
      />
      <RunCards machine={machine} />
      <Stack>
        {last_error && <Notice tone="bad" Icon={CircleAlert} title="Last error" text={last_error} />}
        {machine.maintenance && (
          <Notice
            tone="warning"
            Icon={Wrench}
            title={`In maintenance${fault ? ` after a ${fault}` : ""}, so it cannot be deployed`}
            text={maintenance_reason === last_error ? null : maintenance_reason}
          />
        )}
        <WorkProgress machine={machine} brief={tab !== "overview"} />
        <Tabs
          value={tab}
          onChange={setTab}
          keepMounted={false}
          activateTabWithKeyboard={false}
          className="machine-tabs"
        >
          <Tabs.List mb="md">
            {TABS.map(({ value, label }) => (
              <Tabs.Tab key={value} value={value}>
                {label}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          {TABS.map(({ value, Content }) => (
            <Tabs.Panel key={value} value={value}>
              <Content machine={machine} />
            </Tabs.Panel>
          ))}
        </Tabs>
      </Stack>
      <Modal
        opened={isEditing}
        onClose={editor.close}
        title={`Edit ${nameOf(machine)}`}
        size="lg"
        closeOnClickOutside={false}
      >
        <EditForm machine={machine} close={editor.close} />
      </Modal>
    </>
  );
}

function MachineByIdent({ ident }: { ident: string }) {
  // The address may hold a name, but events carry the id, and a name can change.
  const [uuid, setUuid] = useState<string>();
  const query = useQuery({
    queryKey: ["machine", ident],
    queryFn: ({ signal }) => readDetail(uuid ?? ident, { signal }),
    meta: { live: uuid ? about(uuid) : ["baremetal.node.*", "rackwire.node.*"] },
    gcTime: 0,
  });
  if (query.data && !uuid) setUuid(query.data.uuid);
  if (query.data && !hasStatus(query.error, 403, 404)) return <Machine machine={query.data} />;
  return (
    <>
      <PageHeader title={query.data ? nameOf(query.data) : "Machine"} parent={PARENT} />
      <Panel flush>
        {hasStatus(query.error, 404) ? (
          <EmptyState
            icon={SearchX}
            title={query.data ? "This machine is gone" : "No such machine"}
            action={
              <Button component={Link} to={PARENT.to} variant="default">
                Show all machines
              </Button>
            }
          >
            {query.data ? "It" : ident} has been deleted, or is not visible in this scope.
          </EmptyState>
        ) : (
          <Loaded query={query}>{() => null}</Loaded>
        )}
      </Panel>
    </>
  );
}

export function MachinePage() {
  const { ident = "" } = useParams();
  return <MachineByIdent key={ident} ident={ident} />;
}
