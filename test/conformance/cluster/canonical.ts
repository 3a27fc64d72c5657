/** Takes out of an answer what two clusters cannot have in common: times, counters, measurements and wording. */
import { isJsonObject } from "../../../src/json.ts";
import type { Request } from "../differential/server.ts";

const VARYING =
  /^([cm]time|serial_no|\w+_ts|op(start|exec|end)|watermark|[md](total|free)|mnode|c(total|nodes|sockets|nos)|bootid)$/;
const UNORDERED = /^(tags|\w+_list|disk-templates)$/;

const kindOf = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map(kindOf);
  return value === null ? null : `<${typeof value}>`;
};

const inOrder = (list: unknown[]) =>
  list.toSorted((one, other) => JSON.stringify(one).localeCompare(JSON.stringify(other)));

function plain(value: unknown, name = ""): unknown {
  if (VARYING.test(name)) return kindOf(value);
  if (typeof value === "string")
    return value
      .replace(/\baa:(00:00|bb:cc)(:\w\w){3}/g, "aa:$1:<made up>")
      .replace(/^.*(?=\/srv\/ganeti\/shared-file-storage$)/, "")
      .replace(/^.*\/rackwire\/disks\/node\d/, "<storage>")
      .replace(/(?<=[Jj]ob[ =]|jobs\/)\d+/, "<id>");
  if (Array.isArray(value)) {
    if (name === "oplog") return value.map(() => "<lines>");
    if (name === "depends") return value.map(([, statuses]) => ["<id>", statuses]);
    if (name === "log_entries") return "<lines>";
    if (name === "reason" || name === "reason_trail")
      return value.map(([source, text, time]) => [source, plain(text), kindOf(time)]);
    const items = value.map((item) => plain(item));
    return UNORDERED.test(name) ? inOrder(items) : items;
  }
  if (!isJsonObject(value)) return name === "id" && typeof value === "number" ? "<id>" : value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner, key)]));
}

/** Fields and cells by their names, so that a difference says which it is in. */
function byName({
  fields,
  data,
}: {
  fields: { name: string; doc: unknown }[];
  data?: [number, unknown][][];
}) {
  const cell = ([status, value]: [number, unknown]) => (status === 0 ? value : { status, value });
  return {
    fields: Object.fromEntries(
      fields.map(({ name, doc, ...field }) => [name, { ...field, doc: kindOf(doc) }]),
    ),
    data: data?.map((row) => Object.fromEntries(row.map((each, index) => [fields[index]?.name, cell(each)]))),
  };
}

export function canonical({ method, path }: Request, body: unknown): unknown {
  const resource = path.replace(/\?.*/, "");
  if (resource.startsWith("/2/query/") && isJsonObject(body) && body.fields)
    return plain(byName(Object(body)));
  if (method !== "GET" || !Array.isArray(body)) return plain(body);
  // Setting the real cluster up took jobs of its own.
  if (resource === "/2/jobs") return plain(body.slice(-1));
  return plain(/\/(tags|features)$/.test(resource) ? inOrder(body) : body);
}
