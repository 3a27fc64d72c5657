/**
 * How a bridge keeps OVN equal to the record. It reads the wanted rows in pages and applies the difference,
 * and posts what OVN says of chassis and ports. Every call is a POST with its token, and safe to repeat.
 */
import * as v from "valibot";
import { mapOf } from "./map-schema.ts";

/** In `hello`, from a bridge that has an `[ovn]` table. */
export const OVN_FEATURE = "ovn";

export const OvnPath = {
  /** `wantedRequest`; `wantedPage`. */
  wanted: "/rackwire/v1/uplink/ovn/wanted",
  /** `claim`; `verdict`. Asked before the first write on each connection to the northbound database. */
  claim: "/rackwire/v1/uplink/ovn/claim",
  /** `observations`; an empty object. */
  observations: "/rackwire/v1/uplink/ovn/observations",
} as const;

const atom = v.union([v.string(), v.number(), v.boolean()]);
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const name = v.pipe(v.string(), v.maxLength(4096));
const texts = v.record(v.string(), v.string());

/** Names a row without its UUID. `ovn-tables.ts` says how a row's key follows from its columns. */
const rowKey = v.object({ table: v.string(), key: v.string() });

/** An atom, a set or a map. The bridge gives it the form that the database's schema has. */
const cell = v.union([atom, v.array(atom), mapOf(atom)]);

const wantedRow = v.object({
  table: v.string(),
  /** A column that is left out is wanted empty. */
  columns: v.record(v.string(), cell),
  /** The columns that refer to other rows. A reference to a row that is not there yet is left out until it is. */
  references: v.optional(v.record(v.string(), v.array(rowKey))),
  /**
   * The row that holds this one, and in which column. Without its parent, a row is not wanted yet.
   * A child's key need only be unique under its parent, unless its table says that it is global.
   */
  parent: v.optional(v.object({ ...rowKey.entries, column: v.string() })),
  /** It is wanted only in a database whose schema's version is in this range. */
  schemas: v.optional(v.object({ from: v.optional(v.string()), before: v.optional(v.string()) })),
});

/**
 * One unit's share in a column of another's row, such as a port's place in a port group or its names in its
 * network's DNS row. So a port's change never recomputes its neighbours. Where several give one key of a
 * map, the values are joined by spaces, sorted and without repeats.
 */
const share = v.object({
  ...rowKey.entries,
  column: v.string(),
  references: v.optional(v.array(rowKey)),
  entries: v.optional(mapOf(v.string())),
});

/** All that one resource wants. It replaces the unit of the same id; with nothing in it, the unit is gone. */
const unit = v.object({
  id: v.string(),
  rows: v.array(wantedRow),
  shares: v.optional(v.array(share)),
  /** For a port whose status follows OVN: the status in the record. The bridge reports where `up` differs. */
  port: v.optional(v.object({ id: v.string(), up: v.boolean() })),
});

export const wantedRequest = v.object({
  /** From the last page. Null asks for everything. */
  cursor: v.nullable(v.string()),
});

export const wantedPage = v.object({
  /** Everything follows, from this page on: the cursor was null, or the log no longer reaches back to it. */
  restart: v.boolean(),
  units: v.array(unit),
  cursor: v.string(),
  /**
   * Set once the pages so far are the whole record as of some point in the log, which it names. Only then
   * may the bridge write, and it stores the mark in OVN with the rows.
   */
  mark: v.nullable(v.string()),
  /** Ask again at once. */
  more: v.boolean(),
  /** The last log entry that these pages cover. */
  sequence: count,
});

export const claim = v.object({
  /** The UUID of the `NB_Global` row. */
  database: name,
  /** The mark that it holds. */
  mark: v.nullable(name),
  /** What a sync would do there. */
  plan: v.object({ inserts: count, updates: count, deletes: count }),
  /** Where it holds no mark: chassis groups that a sync would delete, with each chassis's priority. */
  groups: v.optional(v.array(v.object({ name, chassis: v.array(v.tuple([name, count])) }))),
});

export const verdict = v.object({
  /** For the operator: why the bridge must write nothing, and what to do. It asks again every few seconds. */
  refusal: v.nullable(v.string()),
});

const chassis = v.object({
  name,
  hostname: name,
  alive: v.boolean(),
  /** When it last answered a heartbeat, in milliseconds since 1970. */
  heardAt: v.nullable(count),
  /** Its `other_config`. */
  config: texts,
  /** Those of its `Chassis_Private` row, where the metadata agent announces itself. */
  externalIds: texts,
  /** Whether the agents that announce themselves there are alive, by the key of their id. */
  agentsAlive: v.record(v.string(), v.boolean()),
});

export const MAX_OBSERVED_PORTS = 500;

export const observations = v.object({
  database: name,
  /** All of them, at the start and whenever one comes, goes or changes in more than `heardAt`. */
  chassis: v.optional(v.array(chassis)),
  /** `NB_Global.options`, sent along with the chassis. */
  options: v.optional(texts),
  /** All of them at the start, then as they move: the hostname of the chassis that carries a router's gateway port. */
  gateways: v.optional(
    v.pipe(v.array(v.object({ id: name, host: v.nullable(name) })), v.maxLength(MAX_OBSERVED_PORTS)),
  ),
  ports: v.optional(
    v.pipe(v.array(v.object({ id: name, up: v.boolean() })), v.maxLength(MAX_OBSERVED_PORTS)),
  ),
});

const difference = v.object({
  action: v.picklist(["insert", "update", "delete"]),
  ...rowKey.entries,
  /** The unit that wants the row. */
  unit: v.nullable(v.string()),
  /** For an update: each column that differs, as text. */
  columns: v.optional(v.record(v.string(), v.object({ found: v.string(), wanted: v.string() }))),
});

/** Their `node` is the bridge's own id. */
export const ovnCommands = {
  "ovn.status": {
    query: true,
    args: v.object({}),
    result: v.object({
      /** `standby`: another bridge holds the lock. `halted`: its claim was refused. */
      state: v.picklist(["connecting", "loading", "standby", "report-only", "halted", "writing"]),
      /** Why it is halted, or what last went wrong and has not gone right since. */
      problem: v.nullable(v.string()),
      /** What is not as wanted and needs an operator: rows that OVN refuses, columns that it lacks, rows kept. */
      warnings: v.optional(v.array(v.string()), []),
      database: v.nullable(v.string()),
      schemaVersion: v.nullable(v.string()),
      /** The last log entry whose rows are committed. */
      sequence: count,
      /** Rows that differ now. */
      pendingRows: count,
      /** Rows put right that no change of the record had touched, since the bridge started. */
      repairs: count,
      lastRepairs: v.array(v.object({ ...difference.entries, at: count })),
      /** When each chassis last answered a heartbeat, by its name. */
      heardAt: v.record(v.string(), count),
    }),
  },
  /** What a sync would change now. */
  "ovn.plan": {
    query: true,
    args: v.object({ limit: count }),
    result: v.object({
      ...claim.entries.plan.entries,
      /** Of the updates, those that change only a revision number or the mark of ownership. They are listed last. */
      bookkeeping: v.optional(count),
      differences: v.array(difference),
    }),
  },
  /** Removes a dead chassis from the southbound database, as deleting its agent does upstream. */
  "ovn.forget-chassis": { args: v.object({ name }), result: v.object({}) },
} as const;

export type RowKey = v.InferOutput<typeof rowKey>;
export type Cell = v.InferOutput<typeof cell>;
export type WantedRow = v.InferOutput<typeof wantedRow>;
export type Share = v.InferOutput<typeof share>;
export type Unit = v.InferOutput<typeof unit>;
export type WantedPage = v.InferOutput<typeof wantedPage>;
export type Claim = v.InferOutput<typeof claim>;
export type Chassis = v.InferOutput<typeof chassis>;
export type Observations = v.InferOutput<typeof observations>;
export type Difference = v.InferOutput<typeof difference>;
