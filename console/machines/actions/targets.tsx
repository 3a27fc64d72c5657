import { Text } from "@mantine/core";
import { type Machine, nameOf } from "../machine.ts";
import { type ActionName, obstacleTo } from "./catalogue.ts";

const MOST_NAMES = 12;

export const counted = (count: number) => `${count.toLocaleString("en")} machine${count === 1 ? "" : "s"}`;

/** "sim-1", or "3 machines". */
export const subjectOf = ([first, ...rest]: Machine[]) =>
  first && rest.length === 0 ? nameOf(first) : counted(rest.length + 1);

function listed(items: string[]): string {
  const more = items.length - MOST_NAMES;
  return items.slice(0, MOST_NAMES).join(", ") + (more > 0 ? ` and ${more.toLocaleString("en")} more` : "");
}

export interface Targets {
  action: ActionName;
  machines: Machine[];
  /** Selected, but in no state for the action. */
  leftOut: Machine[];
}

/** Which machines a bulk action reaches, and which it leaves alone. */
export function TargetList({ action, machines, leftOut }: Targets) {
  if (machines.length === 1 && leftOut.length === 0) return null;
  return (
    <div className="machine-targets">
      <Text size="sm" fw={600}>
        {listed(machines.map(nameOf))}
      </Text>
      {leftOut.length > 0 && (
        <Text size="sm" c="dimmed" mt={4}>
          Left out: {listed(leftOut.map((machine) => `${nameOf(machine)} ${obstacleTo(action, machine)}`))}.
        </Text>
      )}
    </div>
  );
}
