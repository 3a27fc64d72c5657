/** Knows which rows differ from what is wanted. First sync, a change of the record and drift are all one to it. */
import { ovnTables } from "../../src/bridges/protocol/ovn-tables.ts";
import type { Change, Handle } from "./change.ts";
import { compare, type Locate } from "./compare.ts";
import type { Matching, Subject } from "./matching.ts";
import { NEW_ROW } from "./ovsdb/datum.ts";
import { Row } from "./ovsdb/replica.ts";
import { isNeededByOthers, isStray, removal } from "./strays.ts";
import { type Item, isLocal } from "./wanted.ts";

export class Planner {
  /** Own rows that nothing wants, but that others' rows need. */
  readonly kept = new Set<Row>();
  /** The tables and columns that were wanted and that this release of OVN lacks. */
  readonly lacking = new Set<string>();
  readonly #matching: Matching;
  /** In the order of writing: a stray may hold a wanted name, and a port must not come before its groups' rules. */
  readonly #differing = {
    strays: new Set<Subject>(),
    roots: new Set<Subject>(),
    rules: new Set<Subject>(),
    ports: new Set<Subject>(),
  };

  constructor(matching: Matching) {
    this.#matching = matching;
  }

  get size(): number {
    return Object.values(this.#differing).reduce((sum, queue) => sum + queue.size, 0);
  }

  has(subject: Subject): boolean {
    return this.#queueOf(subject).has(subject);
  }

  *differing(): Iterable<Subject> {
    for (const queue of Object.values(this.#differing)) yield* queue;
  }

  /** Looks again at what has been put in doubt, and at nothing else. */
  review(): void {
    const matching = this.#matching;
    const locate = this.#locator(() => true);
    for (const subject of matching.takeDoubtful()) {
      if (!(subject instanceof Row)) this.#noteLacking(subject);
      else if (isStray(matching, subject) && isNeededByOthers(matching, subject)) this.kept.add(subject);
      else this.kept.delete(subject);
      const isMissing = !(subject instanceof Row) && !matching.rowOf(subject);
      if (isMissing ? locate(subject) : this.#changeOf(subject, locate)) this.#queueOf(subject).add(subject);
      else {
        this.#queueOf(subject).delete(subject);
        matching.fromRecord.delete(subject);
      }
    }
  }

  /** What one transaction would do for these. What needs a row that is neither there nor among them is left out. */
  changesFor(subjects: Iterable<Subject>): Change[] {
    const batch = new Set(subjects);
    for (const subject of batch) for (const other of this.inseparableFrom(subject)) batch.add(other);
    const locate = this.#locator((item) => batch.has(item));
    return [...batch].flatMap((subject) => this.#changeOf(subject, locate) ?? []);
  }

  /** All the changes at once, for reading only: an insert comes without its values. */
  preview(): Change[] {
    const locate = this.#locator(() => true);
    return [...this.differing()].flatMap((subject): Change | [] => {
      if (subject instanceof Row || this.#matching.rowOf(subject))
        return this.#changeOf(subject, locate) ?? [];
      const table = this.#tableOf(subject);
      return table ? { subject, action: "insert", table, key: subject.key, row: NEW_ROW, edits: [] } : [];
    });
  }

  /** A meter cannot be without a band, so neither is written without the other. */
  inseparableFrom(subject: Subject): Subject[] {
    if (subject instanceof Row) return [];
    const required = (item: Item) =>
      [...item.targets].flatMap(([name, targets]) =>
        this.#tableOf(item)?.columns.get(name)?.required ? [...targets.keys()] : [],
      );
    const parent = subject.declaration?.parent;
    return parent && required(parent).includes(subject) ? [parent] : required(subject);
  }

  #changeOf(subject: Subject, locate: Locate): Change | undefined {
    return subject instanceof Row
      ? removal(this.#matching, subject)
      : compare(this.#matching, subject, locate);
  }

  #locator(mayInsert: (item: Item) => boolean): Locate {
    const names = new Map<Item, Handle>();
    const locate: Locate = (item) => {
      const known = this.#matching.rowOf(item)?.uuid ?? names.get(item);
      if (known || !item.isWanted || !this.#tableOf(item) || !mayInsert(item)) return known;
      const parent = item.declaration?.parent;
      if (
        parent &&
        !(this.#tableOf(parent)?.columns.has(item.declaration?.row.parent?.column ?? "") && locate(parent))
      )
        return undefined;
      return names.set(item, `${NEW_ROW}${names.size}`).get(item);
    };
    return locate;
  }

  #tableOf({ table }: Item) {
    return ovnTables[table] && this.#matching.found.replica.schema.tables.get(table);
  }

  #queueOf(subject: Subject): Set<Subject> {
    const { strays, roots, rules, ports } = this.#differing;
    if (subject instanceof Row) return strays;
    if (this.#tableOf(subject)?.root) return roots;
    return isLocal(this.#matching.found.replica.schema, subject.table) ? rules : ports;
  }

  #noteLacking(item: Item): void {
    const row = item.declaration?.row;
    if (!row) return;
    const table = this.#tableOf(item);
    if (!table) return void this.lacking.add(item.table);
    for (const name of [...Object.keys(row.columns), ...item.targets.keys()]) {
      const isSet = !table.columns.has(name) && !/^(""|0|\[\]|\{\})$/.test(JSON.stringify(row.columns[name]));
      if (isSet) this.lacking.add(`${item.table}.${name}`);
    }
  }
}
