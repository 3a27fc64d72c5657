/** What imported objects refer to, whether it is stored or, in a dry run, only planned. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import type { Database } from "../../db/database.ts";
import { invalid } from "../../errors.ts";
import type { Planned } from "../../imports/interface.ts";
import type { JsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { chassis } from "../chassis/store.ts";
import { toUuid } from "../conventions/scalars.ts";
import { nodes } from "../nodes/store.ts";
import { portgroups } from "../portgroups/store.ts";
import { ports } from "../ports/store.ts";
import { textOf } from "./reading.ts";

const text = v.nullable(v.string());
const nic = v.object({ uuid: v.string(), node_uuid: v.string(), vif: text });

/** As little of each as its children need. */
const OUTLINES = {
  chassis: v.object({ uuid: v.string() }),
  node: v.object({
    uuid: v.string(),
    revision: v.number(),
    name: text,
    owner: text,
    lessee: text,
    instance_uuid: text,
  }),
  portgroup: nic,
  port: nic,
};
type Subject = keyof typeof OUTLINES;
export type Outline<Of extends Subject> = v.InferOutput<(typeof OUTLINES)[Of]>;

const TABLES = { chassis: chassis.table, node: nodes.table, portgroup: portgroups.table, port: ports.table };
const REFERENCES: [Subject, string[]][] = [
  ["chassis", ["chassis_uuid"]],
  ["node", ["node_uuid", "parent_node"]],
  ["portgroup", ["portgroup_uuid"]],
  ["port", ["port_uuid"]],
];

export class Parents {
  readonly #stored = new Map<string, unknown>();
  readonly #planned: Planned;

  private constructor(planned: Planned) {
    this.#planned = planned;
  }

  static async read(db: Database, planned: Planned, items: JsonObject[]): Promise<Parents> {
    const parents = new Parents(planned);
    const found = await db.batch(
      REFERENCES.map(([subject, fields]) => {
        const ids = items.flatMap((item) => fields.flatMap((field) => toUuid(textOf(item[field])) ?? []));
        const columns = sql.raw(Object.keys(OUTLINES[subject].entries).join(", "));
        return sql`select ${subject} as subject, ${columns} from ${TABLES[subject]} where ${isAmong(sql`uuid`, ids)}`;
      }),
    );
    for (const row of found.flat()) parents.#stored.set(`${row.subject} ${row.uuid}`, row);
    return parents;
  }

  need<Of extends Subject>(subject: Of, uuid: string, noun: string = subject): Outline<Of> {
    const key = `${subject} ${uuid}`;
    const outline = v.safeParse(OUTLINES[subject], this.#planned.get(key) ?? this.#stored.get(key));
    if (!outline.success) throw invalid(`Its ${noun} ${uuid} was not carried.`);
    return outline.output;
  }

  /** The row is about to be written. */
  add(subject: string, row: JsonObject): void {
    const [known] = REFERENCES.find(([each]) => each === subject) ?? [];
    if (known) this.#planned.set(`${known} ${row.uuid}`, v.parse(OUTLINES[known], row));
  }
}
