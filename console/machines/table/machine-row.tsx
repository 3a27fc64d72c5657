import { Wrench } from "lucide-react";
import { memo } from "react";
import { Link } from "react-router";
import { path } from "../../api/client.ts";
import { PowerState, StateBadge } from "../badges.tsx";
import { currentStep, isWorking, type Machine, nameOf, titleOfStep } from "../machine.ts";
import type { ProjectName } from "./view.ts";

interface Props {
  machine: Machine;
  index: number;
  isSelected: boolean;
  /** Tab stops in one row only, and the arrow keys move between rows. */
  isCurrent: boolean;
  projectName: ProjectName;
  /** Undefined for a user who can change nothing. */
  toggle?(uuid: string, asRange: boolean): void;
}

function StateNote({ machine }: { machine: Machine }) {
  const step = isWorking(machine) ? currentStep(machine) : undefined;
  if (step) return <div className="machine-note">{titleOfStep(step)}</div>;
  if (!machine.last_error) return null;
  return (
    <div className="machine-note" data-tone="bad" title={machine.last_error}>
      {machine.last_error}
    </div>
  );
}

/** Plain elements, since a screenful of these is made at each keystroke and each scroll. */
export const MachineRow = memo(({ machine, index, isSelected, isCurrent, projectName, toggle }: Props) => {
  const tabIndex = isCurrent ? 0 : -1;
  const name = nameOf(machine);
  return (
    <tr aria-rowindex={index + 2} data-index={index} data-selected={isSelected || undefined}>
      {toggle && (
        <td data-column="select">
          <label>
            <input
              type="checkbox"
              aria-label={`Select ${name}`}
              tabIndex={tabIndex}
              checked={isSelected}
              onChange={({ nativeEvent }) =>
                toggle(machine.uuid, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
              }
            />
          </label>
        </td>
      )}
      <th scope="row" data-column="name">
        <Link to={path`/machines/${machine.uuid}`} tabIndex={tabIndex} title={name}>
          {name}
        </Link>
        {machine.description && <div className="machine-note">{machine.description}</div>}
      </th>
      <td data-column="state">
        <div className="machine-state">
          <StateBadge machine={machine} />
          {machine.maintenance && (
            <span role="img" aria-label="In maintenance" title="In maintenance" data-tone="warning">
              <Wrench size={12} />
            </span>
          )}
        </div>
        <StateNote machine={machine} />
      </td>
      <td data-column="power">
        <PowerState machine={machine} />
      </td>
      <td data-column="class">{machine.resource_class ?? "–"}</td>
      <td data-column="driver">{machine.driver}</td>
      <td data-column="owner">{machine.owner ? projectName(machine.owner) : "–"}</td>
      <td data-column="group">{machine.conductor_group || "–"}</td>
    </tr>
  );
});
