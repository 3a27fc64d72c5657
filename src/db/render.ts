/** Drizzle's own rendering copies a statement's text and values at each level, and takes longer than SQLite does. */
import { Column, getTableName, Name, Param, SQL, StringChunk, Table } from "drizzle-orm";

export interface Rendered {
  /** One more than there are values, which go between them. */
  texts: string[];
  values: unknown[];
}

const quoted = (name: string) => `"${name.includes('"') ? name.replaceAll('"', '""') : name}"`;

export function render(statement: SQL): Rendered {
  const rendered: Rendered = { texts: [], values: [] };
  let text = "";
  function bind(value: unknown): void {
    rendered.texts.push(text);
    rendered.values.push(value);
    text = "";
  }
  function add(chunk: unknown): void {
    if (chunk instanceof StringChunk) for (const part of chunk.value) text += part;
    else if (chunk instanceof SQL) for (const inner of chunk.queryChunks) add(inner);
    else if (chunk instanceof Name) text += quoted(chunk.value);
    else if (chunk instanceof Table) text += quoted(getTableName(chunk));
    else if (chunk instanceof Column) text += `${quoted(getTableName(chunk.table))}.${quoted(chunk.name)}`;
    else if (chunk instanceof Param)
      bind(chunk.value === null ? null : chunk.encoder.mapToDriverValue(chunk.value));
    else if (Array.isArray(chunk)) addList(chunk);
    else if (chunk !== undefined) bind(chunk);
  }
  function addList(items: unknown[]): void {
    text += "(";
    for (const [at, item] of items.entries()) {
      if (at > 0) text += ", ";
      add(item);
    }
    text += ")";
  }
  add(statement);
  rendered.texts.push(text);
  return rendered;
}

/** The same statement in few chunks, for one that is kept and used again. */
export function flattened(statement: SQL): SQL {
  const { texts, values } = render(statement);
  return new SQL(
    texts.flatMap((text, at) => [...(at > 0 ? [new Param(values[at - 1])] : []), new StringChunk(text)]),
  );
}
