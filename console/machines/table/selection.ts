import { useCallbackRef } from "@mantine/hooks";
import { useRef, useState } from "react";
import type { Machine } from "../machine.ts";

export type Selection = ReturnType<typeof useSelection>;

/** It outlasts a change of search, so that machines can be gathered one by one. */
export function useSelection(rows: Machine[]) {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const last = useRef("");

  function set(machines: Machine[], selected: boolean) {
    const next = new Set(ids);
    for (const { uuid } of machines) next[selected ? "add" : "delete"](uuid);
    setIds(next);
  }

  /** With Shift, every row since the last one that was clicked. */
  const toggle = useCallbackRef((uuid: string, asRange: boolean) => {
    const indexOf = (id: string) => rows.findIndex((row) => row.uuid === id);
    const to = indexOf(uuid);
    const from = asRange && indexOf(last.current) >= 0 ? indexOf(last.current) : to;
    last.current = uuid;
    set(rows.slice(Math.min(from, to), Math.max(from, to) + 1), !ids.has(uuid));
  });

  return { ids, set, toggle, replace: (others: string[]) => setIds(new Set(others)) };
}
