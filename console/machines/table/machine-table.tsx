/** A real table of which only the rows near the screen exist. Empty rows stand in for the others' height. */
import { UnstyledButton } from "@mantine/core";
import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { Fragment, type KeyboardEvent, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Machine } from "../machine.ts";
import { MachineRow } from "./machine-row.tsx";
import type { Selection } from "./selection.ts";
import type { Order, ProjectName, SortKey } from "./view.ts";

/** As in machines.css. */
const ROW_HEIGHT = 52;
const PAGE_ROWS = 10;

const COLUMNS: [SortKey, string][] = [
  ["name", "Machine"],
  ["state", "State"],
  ["power", "Power"],
  ["class", "Resource class"],
  ["driver", "Driver"],
  ["owner", "Owner"],
  ["group", "Group"],
];

const MOVES = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["PageDown", PAGE_ROWS],
  ["PageUp", -PAGE_ROWS],
  ["End", Number.POSITIVE_INFINITY],
  ["Home", Number.NEGATIVE_INFINITY],
]);

const Gap = ({ rows }: { rows: number }) =>
  rows > 0 && <tr aria-hidden style={{ height: rows * ROW_HEIGHT }} />;

interface Props {
  rows: Machine[];
  order: Order;
  setSort(sort: string): void;
  selection: Selection | undefined;
  projectName: ProjectName;
}

export function MachineTable({ rows, order, setSort, selection, projectName }: Props) {
  const body = useRef<HTMLTableSectionElement>(null);
  const [top, setTop] = useState(0);
  const [currentId, setCurrentId] = useState<string>();
  const current = Math.max(
    rows.findIndex(({ uuid }) => uuid === currentId),
    0,
  );

  // What is above the table comes and goes.
  useLayoutEffect(() => {
    const measure = () => setTop(Math.round((body.current?.getBoundingClientRect().top ?? 0) + scrollY));
    const observer = new ResizeObserver(measure);
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);

  const near = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: top,
    overscan: 8,
  }).getVirtualIndexes();
  // The current row stays, or scrolling would drop the focus.
  const indexes = [...new Set([...near, current])].sort((one, other) => one - other);

  const rowOf = (target: EventTarget) =>
    Number(target instanceof Element && target.closest("tr")?.dataset.index);

  function move(event: KeyboardEvent) {
    const by = MOVES.get(event.key);
    if (!by || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = Math.min(Math.max(rowOf(event.target) + by, 0), rows.length - 1);
    flushSync(() => setCurrentId(rows[to]?.uuid));
    const control = event.target instanceof HTMLInputElement ? "input" : "a";
    const row = body.current?.querySelector(`[data-index="${to}"]`);
    row?.querySelector<HTMLElement>(control)?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: "nearest" });
  }

  const Arrow = order.descending ? ArrowDown : ArrowUp;
  const chosen = selection ? rows.filter(({ uuid }) => selection.ids.has(uuid)).length : 0;
  return (
    <table className="machine-table" aria-label="Machines" aria-rowcount={rows.length + 1}>
      <thead>
        <tr aria-rowindex={1}>
          {selection && (
            <td data-column="select">
              <label>
                <input
                  type="checkbox"
                  aria-label={`Select all ${rows.length.toLocaleString("en")}`}
                  checked={chosen === rows.length}
                  ref={(input) => {
                    if (input) input.indeterminate = chosen > 0 && chosen < rows.length;
                  }}
                  onChange={() => selection.set(rows, chosen < rows.length)}
                />
              </label>
            </td>
          )}
          {COLUMNS.map(([key, title]) => (
            <th
              key={key}
              scope="col"
              data-column={key}
              aria-sort={key === order.key ? (order.descending ? "descending" : "ascending") : undefined}
            >
              <UnstyledButton
                fz="inherit"
                fw="inherit"
                onClick={() => setSort(key === order.key && !order.descending ? `-${key}` : key)}
              >
                {title} {key === order.key && <Arrow size={12} style={{ verticalAlign: -2 }} />}
              </UnstyledButton>
            </th>
          ))}
        </tr>
      </thead>
      <tbody ref={body} onKeyDown={move} onFocus={({ target }) => setCurrentId(rows[rowOf(target)]?.uuid)}>
        {indexes.map((index, at) => {
          const machine = rows[index];
          return (
            machine && (
              <Fragment key={machine.uuid}>
                <Gap rows={index - (indexes[at - 1] ?? -1) - 1} />
                <MachineRow
                  machine={machine}
                  index={index}
                  isCurrent={index === current}
                  isSelected={selection?.ids.has(machine.uuid) ?? false}
                  toggle={selection?.toggle}
                  projectName={projectName}
                />
              </Fragment>
            )
          );
        })}
        <Gap rows={rows.length - (indexes.at(-1) ?? -1) - 1} />
      </tbody>
    </table>
  );
}
