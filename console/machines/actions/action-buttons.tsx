/** The buttons and menus of what can be done to one machine, or to a selection. */
import { Button, Menu, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { ChevronDown } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { useSession } from "../../session/store.ts";
import { DeployForm } from "../forms/deploy-form.tsx";
import { MaintenanceForm } from "../forms/maintenance-form.tsx";
import type { Machine } from "../machine.ts";
import { useStores } from "../section.tsx";
import { ACTION_NAMES, ACTIONS, type Action, type ActionName, allows } from "./catalogue.ts";
import type { Runs } from "./runs.ts";
import { STAGES } from "./stages.ts";
import { subjectOf, TargetList } from "./targets.tsx";

/** From this many machines, their number has to be typed. */
const MANY = 10;

/** Asks for what the action needs, consent included, and starts it on those machines that allow it. */
export function begin(runs: Runs, action: ActionName, selected: Machine[]): void {
  const machines = selected.filter((machine) => allows(machine, action));
  const targets = { action, machines, leftOut: selected.filter((machine) => !allows(machine, action)) };
  const { label, warning } = ACTIONS[action];
  const title = `${label}${action.endsWith("Maintenance") ? " of" : ""} ${subjectOf(machines)}`;
  const open = (form: (close: () => void) => ReactNode, size = "md") => {
    const id: string = modals.open({
      title,
      size,
      closeOnClickOutside: false,
      children: form(() => modals.close(id)),
    });
  };
  if (action === "deploy" || action === "rebuild") {
    open((close) => <DeployForm {...targets} action={action} close={close} />, "lg");
    return;
  }
  if (action === "startMaintenance") {
    open((close) => <MaintenanceForm {...targets} close={close} />);
    return;
  }
  const start = async () => runs.start(title, machines, (machine) => [STAGES[action](machine)]);
  if (!warning) return void start();
  confirmDestroy({
    title: `${title}?`,
    body: (
      <Stack gap="xs">
        {warning}
        <TargetList {...targets} />
      </Stack>
    ),
    confirmLabel: label,
    typeToConfirm: machines.length >= MANY ? String(machines.length) : undefined,
    action: start,
  });
}

/** The first of these that is possible gets a button of its own. */
const LEADING: ActionName[] = ["unhold", "deploy", "abort"];
const MENUS: Record<string, Action["group"][]> = { Power: ["Power"], Actions: ["Provisioning", "Record"] };

export function ActionButtons({ machines, size }: { machines: Machine[]; size?: "xs" }) {
  const { runs } = useStores();
  const { canWrite, isAdmin } = useSession();
  if (!canWrite) return null;
  const possible = ACTION_NAMES.map((name) => ({
    name,
    ...ACTIONS[name],
    count: machines.filter((machine) => allows(machine, name)).length,
  })).filter(({ name, count }) => count > 0 && (isAdmin || name !== "delete"));
  const leading = LEADING.find((name) => possible.some((each) => each.name === name));

  const item = ({ name, label, hint, count }: (typeof possible)[number]) => (
    <Menu.Item
      key={name}
      c={name === "delete" ? "var(--bad)" : undefined}
      onClick={() => begin(runs, name, machines)}
      rightSection={
        count < machines.length && (
          <Text span size="xs" c="dimmed">
            {count.toLocaleString("en")} of {machines.length.toLocaleString("en")}
          </Text>
        )
      }
    >
      {label}
      <Text span display="block" size="xs" c="dimmed">
        {hint}
      </Text>
    </Menu.Item>
  );

  return (
    <>
      {leading && (
        <Button
          size={size}
          variant={leading === "abort" ? "default" : "filled"}
          onClick={() => begin(runs, leading, machines)}
        >
          {ACTIONS[leading].label}
        </Button>
      )}
      {Object.entries(MENUS).map(([title, groups]) => {
        const sections = groups
          .map((group) => possible.filter((each) => each.group === group && each.name !== leading))
          .filter((items) => items.length > 0);
        return (
          <Menu key={title}>
            <Menu.Target>
              <Button
                size={size}
                variant="default"
                px={10}
                disabled={sections.length === 0}
                rightSection={<ChevronDown size={14} />}
              >
                {title}
              </Button>
            </Menu.Target>
            <Menu.Dropdown className="machine-menu">
              {sections.map((items, at) => (
                <Fragment key={items[0]?.group}>
                  {at > 0 && <Menu.Divider />}
                  {items.map(item)}
                </Fragment>
              ))}
            </Menu.Dropdown>
          </Menu>
        );
      })}
    </>
  );
}
