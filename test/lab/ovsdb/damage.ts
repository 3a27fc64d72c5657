/** Reads a northbound database without its UUIDs, and makes up edits that spoil it. */
import { ovnTables } from "../../../src/bridges/protocol/ovn-tables.ts";

const rowsOf = (dump) => Object.entries(dump).flatMap(([table, rows]) => rows.map((row) => ({ table, row })));

export const uuidsOf = (dump) => new Set(rowsOf(dump).map(({ row }) => row._uuid));

/** Each row as text, with the rows that it refers to in place of their UUIDs. */
export function contents(dump, leftOut = new Set()) {
  const all = rowsOf(dump).filter(({ row }) => !leftOut.has(row._uuid));
  const byUuid = new Map(all.map((each) => [each.row._uuid, each]));
  const resolve = (atom) =>
    byUuid.has(atom) ? byUuid.get(atom).row.name?.toString() || show(byUuid.get(atom)) : atom;
  function show({ table, row: { _uuid, ...row } }) {
    const cells = Object.entries(row)
      .filter(([column]) => !ovnTables[table]?.leftAlone?.includes(column))
      .map(([column, cell]) => [
        column,
        Array.isArray(cell)
          ? cell
              .filter((atom) => !leftOut.has(atom))
              .map(resolve)
              .sort()
          : resolve(cell),
      ]);
    return `${table} ${JSON.stringify(Object.fromEntries(cells.sort()))}`;
  }
  return all.map(show).sort();
}

/**
 * The arguments of one `ovn-nbctl` edit of an own row. A row that loses both its name and its marks is only
 * known to a bridge that saw it happen, so such edits need `isWatched`.
 */
export function damage(random, dump, { foreign, anchors, isWatched }) {
  const own = rowsOf(dump).filter(({ row }) => !foreign.has(row._uuid));
  const uuids = new Set(own.map(({ row }) => row._uuid));
  const table = random.pick([...new Set(own.map((each) => each.table))]);
  const { _uuid, ...row } = random.pick(dump[table].filter((each) => uuids.has(each._uuid)));
  const edit = (verb, ...args) => [verb, table, _uuid, ...args];
  const links = Object.entries(row).flatMap(([column, cell]) =>
    [cell].flat().flatMap((atom) => (uuids.has(atom) ? [edit("remove", column, atom)] : [])),
  );
  const isMarked = Object.keys(row.external_ids ?? {}).length > 0;
  const maps = ["options", "other_config", "records", ...(isMarked ? ["external_ids"] : [])].filter(
    (each) => each in row,
  );
  const copy = [
    `name=${row.name}`,
    ...Object.entries(row.external_ids ?? {}).map(([key, value]) => `external_ids:"${key}"="${value}"`),
  ];
  const elsewhere = random.pick(dump.Logical_Switch.filter((each) => uuids.has(each._uuid)))?._uuid;
  const holder = dump.Logical_Switch.find(({ ports }) => ports.includes(_uuid))?._uuid;
  const edits = [
    ...random.some(links, 2),
    ...maps.map((column) => edit("set", `${column}:junk=1`)),
    ...(anchors.has(_uuid) ? [] : [edit("destroy")]),
    ...("addresses" in row ? [edit("clear", "addresses")] : []),
    ...(/^Logical_(Switch|Router)$/.test(table) ? [["create", table, ...copy]] : []),
    ...(holder && elsewhere
      ? [
          [
            "remove",
            "Logical_Switch",
            holder,
            "ports",
            _uuid,
            "--",
            "add",
            "Logical_Switch",
            elsewhere,
            "ports",
            _uuid,
          ],
        ]
      : []),
    ...(isWatched ? [edit("clear", "external_ids")] : []),
    ...(isWatched && "name" in row ? [edit("set", `name=x${random.hex(8)}`, "external_ids={}")] : []),
  ];
  return edits.length > 0 ? random.pick(edits) : edit("list");
}
