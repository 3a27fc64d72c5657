/**
 * Pairs wanted items with found rows, and works out which of them a change on either side puts in doubt.
 *
 * A reference is the business of its target when that is a child, and of its source otherwise. So a new port
 * puts in doubt only itself: not its switch or its groups, with their thousands of other ports.
 */
import { ovnTables } from "../../src/bridges/protocol/ovn-tables.ts";
import { Found, type Memory } from "./found.ts";
import type { Atom } from "./ovsdb/datum.ts";
import { type Changed, type Replica, Row } from "./ovsdb/replica.ts";
import { type Item, itemId, Wanted } from "./wanted.ts";

/** A wanted row, or a found one that stands for none. */
export type Subject = Item | Row;

export class Matching {
  readonly wanted: Wanted;
  readonly found: Found;
  /** For a map that shares fill, the keys that may differ. Without an entry, any may. */
  readonly doubtfulKeys = new WeakMap<Item, Map<string, Set<Atom>>>();
  /** Those in doubt because the record changed. A difference in any other is drift. */
  readonly fromRecord = new WeakSet<Subject>();
  readonly #memory: Memory;
  readonly #lastRows = new Map<string, Row>();
  readonly #rows = new Map<Item, Row>();
  readonly #items = new Map<Row, Item>();
  readonly #wasWanted = new WeakSet<Item>();
  readonly #unpaired = new Set<Item>();
  #doubtful = new Set<Subject>();

  constructor(replica: Replica, memory: Memory) {
    this.#memory = memory;
    this.found = new Found(replica, memory);
    const revise = (item: Item) => {
      item.revision++;
      this.doubt(item, true);
    };
    this.wanted = new Wanted(replica.schema, {
      row: (item) => {
        this.doubtfulKeys.delete(item);
        revise(item);
      },
      reference: (source, target) => revise(this.#isRoot(target) ? source : target),
      entry: (item, column, key) => {
        this.doubtfulKeys.get(item)?.get(column)?.add(key);
        revise(item);
      },
    });
    for (const row of Object.keys(ovnTables).flatMap((table) => replica.rowsOf(table))) {
      this.found.index(row);
      this.doubt(row, memory.size === 0);
      const id = memory.get(row.uuid);
      if (id !== undefined) this.#lastRows.set(id, row);
    }
    for (const row of replica.absentTargets()) if (ovnTables[row.table.name]) this.doubt(row);
  }

  rowOf(item: Item): Row | undefined {
    return this.#rows.get(item);
  }

  itemOf(row: Row | undefined): Item | undefined {
    return row && this.#items.get(row);
  }

  doubt(subject: Subject | undefined, fromRecord = false): void {
    if (!subject) return;
    const doubted = subject instanceof Row ? (this.#items.get(subject) ?? subject) : subject;
    this.#doubtful.add(doubted);
    if (fromRecord) this.fromRecord.add(doubted);
    if (!(doubted instanceof Row)) this.#unpaired.add(doubted);
    else for (const item of this.#claimants(doubted)) this.doubt(item);
  }

  /** The row was inserted for this item, whatever key it turns out to have. */
  inserted(item: Item, row: Row | undefined): void {
    if (row && !this.#rows.has(item)) this.#lastRows.set(item.id, row);
    this.doubt(item);
  }

  rowChanged(row: Row, changed: Changed): void {
    const { found } = this;
    const item = this.#items.get(row);
    if (found.index(row) && !item) {
      for (const target of found.targetsOf(row, () => true)) this.#doubtTarget(target);
      for (const [holder] of found.holdersOf(row)) this.doubt(holder);
    }
    this.doubt(row);
    for (const [column, members] of changed) {
      const keys = item && this.doubtfulKeys.get(item)?.get(column.name);
      for (const member of members) {
        keys?.add(member);
        if (column.refers) this.#doubtTarget(found.replica.row(member));
      }
    }
  }

  /** Brings the pairs up to date, and hands over all that has been put in doubt since the last call. */
  takeDoubtful(): Set<Subject> {
    for (const item of this.#unpaired) this.#pair(item);
    this.#lastRows.clear();
    const doubtful = this.#doubtful;
    this.#doubtful = new Set();
    return doubtful;
  }

  #isRoot({ table }: Item): boolean {
    return this.found.replica.schema.tables.get(table)?.root ?? false;
  }

  #doubtTarget(target: Row | undefined, fromRecord = false): void {
    if (target && !(target.table.root && this.#items.has(target))) this.doubt(target, fromRecord);
  }

  #claimants(row: Row): (Item | undefined)[] {
    const key = this.found.keyOf(row);
    if (key === undefined) return [];
    const name = { table: row.table.name, key };
    if (!this.found.isLocal(row)) return [this.wanted.item(itemId(name))];
    const parents = this.found.holdersOf(row).flatMap(([holder]) => this.#items.get(holder) ?? []);
    return parents.map((parent) => this.wanted.item(itemId(name, parent)));
  }

  #pair(item: Item): void {
    this.#unpaired.delete(item);
    const parent = item.declaration?.parent;
    if (parent && this.#unpaired.has(parent)) this.#pair(parent);
    const { isWanted } = item;
    const before = this.#rows.get(item);
    const row = isWanted ? this.#choose(item, before ?? this.#lastRows.get(item.id)) : undefined;
    if (row === before && isWanted === this.#wasWanted.has(item)) return;

    if (isWanted) this.#wasWanted.add(item);
    else this.#wasWanted.delete(item);
    this.doubtfulKeys.delete(item);
    this.#rows.delete(item);
    if (before) this.#items.delete(before);
    if (row) {
      this.#rows.set(item, row);
      this.#items.set(row, item);
      this.#memory.set(row.uuid, item.id);
    }
    const fromRecord = this.fromRecord.has(item);
    for (const each of [before, row]) {
      if (!each) continue;
      this.#doubtful.add(each);
      for (const target of this.found.targetsOf(each, () => true)) this.#doubtTarget(target, fromRecord);
    }
    this.doubt(before, fromRecord);
    for (const targets of item.targets.values()) {
      for (const target of targets.keys())
        if (!this.#isRoot(target) || target.declaration?.parent === item) this.doubt(target, fromRecord);
    }
    if (this.#isRoot(item)) for (const source of item.sources) this.doubt(source, fromRecord);
  }

  /** Keeps to the last row even if it was renamed, unless another has the name now. */
  #choose(item: Item, last: Row | undefined): Row | undefined {
    const { found } = this;
    const isFree = (row: Row) => found.keyOf(row) !== undefined && (this.#items.get(row) ?? item) === item;
    const kept = last && isFree(last) ? last : undefined;
    if (kept && found.keyOf(kept) === item.key) return kept;
    const rivals = this.#namesakes(item).filter(isFree);
    // Of duplicates, the one that is in use has the larger sets.
    const size = (row: Row) => [...row.cells.values()].reduce((sum, datum) => sum + datum.size, 0);
    rivals.sort((a, b) => Number(found.isOurs(b)) - Number(found.isOurs(a)) || size(b) - size(a));
    return rivals[0] ?? kept;
  }

  #namesakes({ table, key, declaration }: Item): Row[] {
    const { found } = this;
    const named = found.withKey(table, key);
    const [first] = named;
    if (!first || !found.isLocal(first)) return [...named];
    const parent = declaration?.parent && this.#rows.get(declaration.parent);
    const held = parent?.get(declaration?.row.parent?.column ?? "");
    if (!held) return [];
    const among =
      held.size < named.size ? [...held.keys()].flatMap((id) => found.replica.row(id) ?? []) : named;
    // A local key holds no id of ours, so an operator's row can have it too. Only one with no marks at all is taken.
    const mayAdopt = (row: Row) => found.isOurs(row) || row.get("external_ids").size === 0;
    return [...among].filter((row) => named.has(row) && held.has(row.uuid) && mayAdopt(row));
  }
}
