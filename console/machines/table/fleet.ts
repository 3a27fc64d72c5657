/** Every machine that the user may see. It is read once, page by page, and events then change single rows. */
import * as v from "valibot";
import { hasStatus } from "../../api/errors.ts";
import type { RackwireEvent } from "../../live/event.ts";
import { type Machine, machineSchema, nameOf } from "../machine.ts";
import { Observable } from "../observable.ts";
import { readMachine, readPage } from "../reading.ts";
import { takingTurns } from "../turns.ts";
import { compare } from "./view.ts";

const FIRST_PAGE = 100;
const PAGE = 1000;
const READS_AT_ONCE = 2;
const RETRY_MS = 5000;

/** What a node's events carry. It is shown at once, and the rest of the row follows when it has been read. */
const carried = v.partial(v.pick(machineSchema, ["name", "provision_state", "power_state", "maintenance"]));

export class Fleet extends Observable<Machine[]> {
  readonly #machines = new Map<string, Machine>();
  readonly #turn = takingTurns(READS_AT_ONCE);
  readonly #queued = new Set<string>();
  readonly #reading = new Set<string>();
  /** Changed since the list was begun, so a page may be older than what is known of them. */
  readonly #touched = new Set<string>();
  #order: string[] = [];
  /** Undefined until the table has been opened. */
  #load: AbortController | undefined;

  /** By name. It starts from the last order, since sorting what is nearly sorted costs little. */
  protected describe(): Machine[] {
    const rows = [...new Set([...this.#order, ...this.#machines.keys()])]
      .flatMap((uuid) => this.#machines.get(uuid) ?? [])
      .sort((one, other) => compare(nameOf(one), nameOf(other)));
    this.#order = rows.map(({ uuid }) => uuid);
    return rows;
  }

  /** Replaces a load that is under way. The rows of an earlier one stay on show meanwhile. */
  async load(): Promise<void> {
    this.#load?.abort();
    this.#load = new AbortController();
    const { signal } = this.#load;
    this.#touched.clear();
    const listed: string[] = [];
    for (let more = true; more; ) {
      const marker = listed.at(-1);
      const page = await readPage(marker, marker ? PAGE : FIRST_PAGE, { signal }).catch((error) => {
        if (!marker || !hasStatus(error, 404)) throw error;
      });
      // The machine that marked the place has been deleted, so the one before it takes over.
      if (!page) {
        listed.pop();
        continue;
      }
      for (const machine of page.nodes) {
        listed.push(machine.uuid);
        if (!this.#touched.has(machine.uuid)) this.#machines.set(machine.uuid, machine);
      }
      more = Boolean(page.next);
      this.changed();
    }
    const kept = new Set([...listed, ...this.#touched]);
    for (const uuid of this.#machines.keys()) if (!kept.has(uuid)) this.#machines.delete(uuid);
    this.publish();
  }

  hear(events: RackwireEvent[]): void {
    if (!this.#load) return;
    for (const { type, resource_id: uuid, payload } of events) {
      const known = this.#machines.get(uuid);
      const news = v.safeParse(carried, payload);
      this.#touched.add(uuid);
      if (type === "baremetal.node.delete.end") {
        this.#machines.delete(uuid);
        // A read that is under way could bring it back.
        if (!this.#reading.has(uuid)) continue;
      } else if (known && news.success) this.#machines.set(uuid, { ...known, ...news.output });
      this.refresh(uuid);
    }
    this.changed();
  }

  /** Reads one row again. Only one read of it runs at a time, so the last to end is the newest. */
  refresh(uuid: string): void {
    if (!this.#load || this.#queued.has(uuid)) return;
    this.#queued.add(uuid);
    if (!this.#reading.has(uuid)) void this.#turn(() => this.#read(uuid));
  }

  async #read(uuid: string): Promise<void> {
    this.#queued.delete(uuid);
    this.#reading.add(uuid);
    try {
      this.#machines.set(uuid, await readMachine(uuid));
      this.#touched.add(uuid);
    } catch (error) {
      if (hasStatus(error, 403, 404)) this.#machines.delete(uuid);
      else setTimeout(() => this.isWatched && this.refresh(uuid), RETRY_MS);
    }
    this.#reading.delete(uuid);
    if (this.#queued.has(uuid)) void this.#turn(() => this.#read(uuid));
    this.changed();
  }
}
