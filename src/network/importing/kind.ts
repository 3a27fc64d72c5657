/**
 * What an import needs to know of a collection beyond its definition. The fields give the parsing, the columns, the
 * references and the uniqueness. The collection's hooks do not run, since they would choose what is chosen already.
 */
import type { SQL } from "drizzle-orm";
import type { Outcome, Planned } from "../../imports/interface.ts";
import type { JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import type { Batch, Collection, Session, Stored } from "../conventions/definition.ts";
import type { Schema } from "../conventions/scalars.ts";

/** Something that only one row may have. */
export interface Claim<Row> {
  /** A list of values for each such thing that the row has. */
  keys(row: Row): unknown[][];
  /** Selects, as `holder`, whoever has it. `key(0)` is the first of the values. */
  holders(key: (at: number) => SQL): SQL;
  /** The column whose unique index it stands in for. */
  replaces?: string;
  /** Completes "... has the same ...". */
  what(key: unknown[]): string;
  /** Lets the row go without it, rather than stay behind. Gives the attribute that is lost. */
  concede?(row: Row): string;
}

/** A row that another refers to. In a dry run, one that would have been imported is undefined. */
export type Find = <Own extends Fields>(
  resource: Resource<Own>,
  id: string | null,
) => RowOf<Resource<Own>> | undefined;

/** As a method, so that a kind of one row type is a kind of any. */
type Check<Row> = { check(row: Row): void }["check"];

export interface Kind<Row extends Stored = Stored> {
  of: Collection;
  /** By field name: in place of a field's own input, or for a key that the command adds to Neutron's document. */
  schemas?: Record<string, Schema<unknown>>;
  /** Virtual fields that are read too. */
  alsoRead?: string[];
  /** Derived values that stand for rows in other tables. They are compared with what is here, as columns are. */
  alsoKept?: string[];
  /** What is here is kept up to date from elsewhere, so a difference is none. */
  isObserved?: true;
  /** Completes the row, or throws the reason for leaving it behind. */
  settle?(row: Row, session: Session): void;
  /** What it refers to, beyond its columns' references. */
  needs?(row: Row, session: Session): [Resource, string | null][];
  /** Beyond the table's unique indexes. */
  claims?: Claim<Row>[];
  /** Gives a check that throws if a row does not fit what is here. */
  checker?(session: Session, rows: Row[], find: Find): Promise<Check<Row>> | Check<Row>;
  beforeInsert?(batch: Batch, rows: Row[]): Promise<void> | void;
  afterInsert?(batch: Batch, rows: Row[]): Promise<void> | void;
}

type Outputs<Schemas> = {
  [Name in keyof Schemas]: Schemas[Name] extends Schema<infer Value> ? Value : never;
};

export const defineKind = <
  Row extends Stored,
  Schemas extends Record<string, Schema<unknown>> = Record<never, never>,
>(
  of: Collection<Row>,
  kind: { schemas?: Schemas } & Omit<Kind<NoInfer<Row & Outputs<Schemas>>>, "of" | "schemas"> = {},
): Kind => ({ ...kind, of });

/** What became of one of Neutron's documents. */
export type Verdict = Omit<Outcome, "id" | "name">;

/** Plans the writes, and gives a verdict for each document. `planned` knows the ids that a dry run has let in. */
export type Carrier = (batch: Batch, documents: JsonObject[], planned: Planned) => Promise<Verdict[]>;

export const kept = (differing: string[]): Verdict => ({
  outcome: "kept",
  reason: `It differs in ${differing.join(", ")}.`,
});

/** The collection with further derived values, for `alsoKept`. Each must be text. */
export const withFacts = <Row extends Stored>(
  of: Collection<Row>,
  facts: Record<string, SQL>,
): Collection<Row> => ({
  ...of,
  derived: (session) => ({ ...of.derived?.(session), ...facts }),
});
