/** What a database says of its own tables. They differ between releases of OVN, so nothing is assumed. */
import * as v from "valibot";

const atomic = v.picklist(["string", "integer", "real", "boolean", "uuid"]);
const base = v.union([
  v.pipe(
    atomic,
    v.transform((type) => ({ type, refTable: undefined, refType: undefined })),
  ),
  v.object({ type: atomic, refTable: v.optional(v.string()), refType: v.optional(v.string()) }),
]);
const columnType = v.pipe(
  v.unknown(),
  v.transform((type) => (typeof type === "string" ? { key: type } : type)),
  v.object({
    key: base,
    value: v.optional(base),
    min: v.optional(v.number(), 1),
    max: v.optional(v.union([v.number(), v.literal("unlimited")]), 1),
  }),
);
const document = v.object({
  version: v.optional(v.string(), ""),
  tables: v.record(
    v.string(),
    v.object({
      isRoot: v.optional(v.boolean(), false),
      columns: v.record(v.string(), v.object({ type: columnType })),
    }),
  ),
});

export type AtomType = v.InferOutput<typeof atomic>;

export interface Column {
  name: string;
  key: AtomType;
  /** Only a map has one. */
  value: AtomType | undefined;
  required: boolean;
  /** It takes at most one value. */
  single: boolean;
  refers?: {
    table: string;
    /** A row of a root table exists by itself. Any other lasts only while a strong reference holds it. */
    root: boolean;
    strong: boolean;
  };
}

export interface Table {
  name: string;
  root: boolean;
  columns: Map<string, Column>;
}

export interface Schema {
  version: string;
  tables: Map<string, Table>;
}

export const holdsChildren = ({ refers }: Column): boolean => !!refers && refers.strong && !refers.root;

export function parseSchema(raw: unknown): Schema {
  const { version, tables } = v.parse(document, raw);
  const column = (name: string, { key, value, min, max }: v.InferOutput<typeof columnType>): Column => ({
    name,
    key: key.type,
    value: value?.type,
    required: min > 0,
    single: max === 1,
    refers: key.refTable
      ? { table: key.refTable, root: tables[key.refTable]?.isRoot ?? false, strong: key.refType !== "weak" }
      : undefined,
  });
  const parsed = Object.entries(tables).map(([name, { isRoot, columns }]): [string, Table] => {
    const named = Object.entries(columns).map(([each, { type }]) => [each, column(each, type)] as const);
    return [name, { name, root: isRoot, columns: new Map(named) }];
  });
  return { version, tables: new Map(parsed) };
}
