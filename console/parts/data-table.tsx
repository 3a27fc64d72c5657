import { Group, Pagination, Table, Text, UnstyledButton, VisuallyHidden } from "@mantine/core";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { collator } from "./text.ts";
import { useUrlState } from "./url-state.ts";

const PAGE_SIZE = 50;

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** Makes the column sortable. */
  sortBy?(row: Row): string | number | null | undefined;
  /** Left out on a narrower screen. */
  visibleFrom?: "xs" | "sm" | "md" | "lg";
  /** A narrow column at the right, whose header only a screen reader gets. */
  actions?: boolean;
}

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  columns: Column<Row>[];
  rowKey(row: Row): string | number;
  empty: ReactNode;
  /** Sets apart its `sort` and `page` in the URL, where a page has several tables. */
  urlPrefix?: string;
}

function sorted<Row>(rows: readonly Row[], sortBy: Column<Row>["sortBy"], sign: number) {
  if (!sortBy) return rows;
  return rows.toSorted((first, second) => {
    const [a, b] = [sortBy(first) ?? "", sortBy(second) ?? ""];
    return (
      sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)))
    );
  });
}

/** A sortable, paged table. Put it in a `<Panel flush>`. */
export function DataTable<Row>({ label, rows, columns, rowKey, empty, urlPrefix = "" }: Props<Row>) {
  const [sort, setSort] = useUrlState(`${urlPrefix}sort`);
  const [asked, setPage] = useUrlState(`${urlPrefix}page`, "1");
  if (rows.length === 0) return empty;

  const descending = sort.startsWith("-");
  const sortColumn = columns.find(({ header }) => header.toLowerCase() === sort.replace(/^-/, ""));
  const pages = Math.ceil(rows.length / PAGE_SIZE);
  const page = Math.min(Math.max(Number.parseInt(asked, 10) || 1, 1), pages);
  const start = (page - 1) * PAGE_SIZE;
  const shown = sorted(rows, sortColumn?.sortBy, descending ? -1 : 1).slice(start, start + PAGE_SIZE);
  const Arrow = descending ? ArrowDown : ArrowUp;

  function heading(column: Column<Row>) {
    if (column.actions) return <VisuallyHidden>{column.header}</VisuallyHidden>;
    if (!column.sortBy) return column.header;
    const name = column.header.toLowerCase();
    return (
      <UnstyledButton fz="inherit" fw="inherit" onClick={() => setSort(sort === name ? `-${name}` : name)}>
        {column.header} {column === sortColumn && <Arrow size={12} style={{ verticalAlign: -2 }} />}
      </UnstyledButton>
    );
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it. */}
      <div tabIndex={0} style={{ overflowX: "auto", position: "relative", outlineOffset: -2 }}>
        <Table
          aria-label={label}
          className="data-table"
          highlightOnHover
          horizontalSpacing="md"
          verticalSpacing={9}
        >
          <Table.Thead>
            <Table.Tr>
              {columns.map((column) => (
                <Table.Th
                  key={column.header}
                  visibleFrom={column.visibleFrom}
                  w={column.actions ? 1 : undefined}
                  aria-sort={column === sortColumn ? (descending ? "descending" : "ascending") : undefined}
                >
                  {heading(column)}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((row) => (
              <Table.Tr key={rowKey(row)}>
                {columns.map(({ header, cell, visibleFrom, actions }) => (
                  <Table.Td key={header} visibleFrom={visibleFrom} py={actions ? 0 : undefined}>
                    {cell(row)}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </div>
      {pages > 1 && (
        <Group justify="space-between" px="md" py="xs" style={{ borderTop: "1px solid var(--line)" }}>
          <Text size="xs" c="dimmed">
            {start + 1}–{start + shown.length} of {rows.length.toLocaleString()}
          </Text>
          <Pagination
            size="sm"
            total={pages}
            value={page}
            onChange={(next) => setPage(String(next))}
            getControlProps={(control) => ({ "aria-label": `${control} page` })}
          />
        </Group>
      )}
    </>
  );
}
