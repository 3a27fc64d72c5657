/**
 * What a resource's folder declares, and what its hooks are given. `networks/` is the example to copy:
 * `store.ts` has the fields, `rules.ts` the collection, and `feature.ts` what the folder adds to the API.
 */
import type { SQL } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import type { RawRow } from "../../db/database.ts";
import type { ApiError } from "../../errors.ts";
import type { Method } from "../../http/route.ts";
import type { Caller } from "../../identity/authenticate.ts";
import type { JsonObject } from "../../json.ts";
import type { Access } from "../../policy/access.ts";
import type { Field, Fields, Values } from "../../resources/field.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import type { Settings } from "../../settings/definition.ts";
import type { QuotaName } from "../settings-schema.ts";

export type Stored = JsonObject & { uuid: string; revision: number };

/** One request, in the Worker or in a Network object. */
export interface Session extends Context {
  caller: Caller;
  access: Access;
  settings: Settings;
  /** Passes `context_is_admin`. */
  isAdmin: boolean;
  /** An admin, a service or the system's reader: not confined to one project's rows. */
  seesAll: boolean;
  method: Method;
  url: URL;
  body: unknown;
  ifMatch: string | null;
  param(name: string): string;
  registry: Registry;
}

/** All that derived fields may depend on, since their SQL is kept for each project. */
export interface Viewer {
  caller: Pick<Caller, "projectId">;
}

export interface Creation<Row> {
  /** What was asked for, by field name. A field that was left out is absent. */
  given: Partial<Row>;
  /** The same over the defaults. `beforeCreate` may change it. */
  row: Row;
}

export interface Update<Row> extends Creation<Row> {
  before: Row;
}

/**
 * One atomic change in the making. Nothing is written until all of it is planned, so reads see the record as
 * it was, and the plan is made again if a guard fails. Call each method once for a list, not once for a row.
 */
export interface Batch {
  session: Session;
  /** These three run the collection's hooks, and log. They apply no policy and no quota. */
  create<Row extends Stored>(
    of: Collection<Row>,
    givens: (Partial<NoInfer<Row>> & JsonObject)[],
  ): Promise<Row[]>;
  update<Row extends Stored>(
    of: Collection<Row>,
    before: Row,
    given: Partial<NoInfer<Row>> & JsonObject,
  ): Promise<Row>;
  remove<Row extends Stored>(of: Collection<Row>, rows: Row[]): Promise<void>;
  /** The rows by id, with derived fields, or the collection's 404. The caller must still see them at the commit. */
  reference<Row extends Stored>(of: Collection<Row>, ids: string[]): Promise<Map<string, Row>>;
  /** The row, if `reference` has read it already. */
  referenced(of: Collection, id: string): Stored | undefined;
  /** Bumps the revisions and logs an update, once each, unless this batch writes the row anyway. */
  touch(of: Collection, ids: string[]): void;
  /** What the entry of a touched row says, besides its id. */
  tell(row: Stored, attributes: JsonObject, previous: JsonObject): void;
  /** Plans again if any of the rows has changed since it was read. */
  unchanged(of: Collection, rows: Stored[]): void;
  /** Plans again unless the condition holds of the record just before the change. */
  relyOn(condition: SQL): void;
  /** Refuses the change if the condition holds of the record just before it. Safe from races. */
  refuseIf(condition: SQL, error: () => ApiError): void;
  /** Refuses the change unless each project may have one more for each time that it is named. */
  withinQuota(name: QuotaName, projects: string[]): void;
  /** Asks now about those two, which are otherwise asked once all is planned. */
  checkRefusals(): Promise<void>;
  /** The answer when a unique index whose columns include this, as in `networks.name`, refuses the write. */
  onDuplicate(column: string, error: () => ApiError): void;
  write(...statements: SQL[]): void;
  log(...entries: Entry[]): void;
}

/** `PUT <collection>/:id/<name>`, under the policy rule of that name. */
export interface Action<Row> {
  method?: Method;
  policy?: string;
  /** Gives the answer's body, or a function that makes it after the commit, or nothing for the resource's view. */
  plan(batch: Batch, row: Row, body: unknown): Promise<unknown>;
}

type Done = Promise<void> | void;

/** What a collection does beyond storing its fields. Writes of a `before` hook precede the row's own. */
export interface Hooks<Row> {
  /**
   * Virtual fields as SQL over the row's table, by field name; a `json` field's must give JSON text. They can
   * be filtered and sorted by. A name that is no field is a fact for policy rules only.
   */
  derived?(viewer: Viewer): Record<string, SQL>;
  /** Finishes the views of up to a few hundred rows, in a fixed number of queries. */
  show?(session: Session, items: { row: Row; view: JsonObject }[]): Done;
  /** By query parameter. They replace a field's own filter. */
  filters?: Record<string, (values: string[], session: Session) => SQL | undefined>;
  /** Runs before a list or a single row is read for a `GET`. */
  beforeRead?(session: Session): Done;
  beforeCreate?(batch: Batch, items: Creation<Row>[]): Done;
  afterCreate?(batch: Batch, items: Creation<Row>[]): Done;
  beforeUpdate?(batch: Batch, item: Update<Row>): Done;
  afterUpdate?(batch: Batch, item: Update<Row>): Done;
  /** These alone run in reverse order, so that what was built on a thing goes before the thing. */
  beforeDelete?(batch: Batch, rows: Row[]): Done;
  afterDelete?(batch: Batch, rows: Row[]): Done;
  /** Selects, as `project_id`, the projects that rely on this kind of access to the object, which must then stay. */
  usedBy?(id: string, action: "access_as_shared" | "access_as_external"): SQL | undefined;
  actions?: Record<string, Action<Row>>;
}

export interface Relation {
  collection: Collection;
  /** The field that holds the other's id. */
  field: string;
  /** On create, policy judges by the other's owner even if the caller cannot see it: 403 rather than 404. */
  judgedUnseen?: true;
}

export type Operation = "list" | "show" | "create" | "update" | "delete";

interface Description {
  /** The keys of request and response bodies: `security_group` and `security_groups`. */
  member: string;
  plural: string;
  /** Below `/v2.0`, or below the parent's row. By default the plural with dashes; underscores work too. */
  paths?: string[];
  /** As in `get_<policyName>`. By default the member, after the parent's if it has one. */
  policyName?: string;
  notFound(id: string, session: Session): ApiError;
  /** By default, all five. */
  operations?: Operation[];
  /** Makes it a sub-resource. The parent's owner is `ext_parent:project_id` to policy rules. */
  parent?: Relation;
  /** Rows whose owners policy rules ask for: `network` gives `network:project_id`, and `shared`. */
  related?: Record<string, Relation>;
  /** Which rows a caller who is confined to a project finds. By default its own, and those shared with it. */
  visible?(session: Session): SQL | undefined;
  quota?: QuotaName;
  /** Its `object_type` in RBAC policies. It then has a derived `shared`, which a `shareable` field sets. */
  rbacType?: string;
  /** False if it shows no `revision_number`, `created_at` and `updated_at`. */
  revisions?: false;
  firstRevision?: number;
  /** A list whose `marker` the caller cannot find starts from the beginning, rather than being 404. */
  lenientMarker?: true;
  /** Attributes whose policy rule applies on create even if they are given their initial value. */
  alwaysChecked?: string[];
  /** Names the Network object under whose mutex a write runs. It gets a create's first item as sent, or the row. */
  lock?(item: JsonObject, operation: Operation): unknown;
}

export interface Collection<Row extends Stored = Stored> extends Description, Hooks<Row> {
  resource: Resource;
}

export const defineCollection = <Own extends Fields>(
  definition: Description & { resource: Resource<Own> } & Hooks<NoInfer<RowOf<Resource<Own>> & Stored>>,
): Collection<RowOf<Resource<Own>> & Stored> => definition;

export interface Addition extends Hooks<Stored> {
  resource: Resource;
  fields?: Fields;
}

/**
 * Adds virtual fields and hooks to another folder's collection, which need not know. They run after its own.
 *
 * @example
 * extend(networkCollection, { fields: { subnets: json<string[]>([]) }, derived: () => ({ subnets: sql`...` }) })
 */
export const extend = <Row extends Stored, Extra extends Fields = Record<never, Field>>(
  { resource }: Collection<Row>,
  addition: { fields?: Extra } & Hooks<NoInfer<Row & Values<Extra>>>,
): Addition => ({ ...addition, resource });

/** A route that is not one of a collection's. */
export interface NetworkRoute {
  method: Method;
  /** Below `/v2.0`, as in `/quotas/:id`. */
  path: string;
  policy: string;
  /** The handler applies the rule, with `authorise`. Otherwise it is applied first, to the caller's own project. */
  targeted?: true;
  /** The name of the Network object, usually a network's id, under whose mutex the handler runs. */
  lock?(session: Session): Promise<string | undefined>;
  handle(session: Session): Promise<Response>;
}

/** All that one folder adds to the API. `features.ts` lists them. */
export interface Feature {
  /** The names of the extensions that it implements, by alias. */
  extensions?: Record<string, string>;
  collections?: Collection[];
  additions?: Addition[];
  routes?: NetworkRoute[];
  /** Counts a project's use of a quota that is not simply a collection's rows. */
  usage?: Partial<Record<QuotaName, (project: SQL) => SQL>>;
}

/** A collection with all that was added to it. */
export interface Shape {
  hooks: Hooks<Stored>[];
  /** By field name. */
  fields: Map<string, Field>;
  /** What users can name, by its name in the API. */
  attributes: Map<string, { name: string; field: Field }>;
  /** The same as a list, and an object with their names: of them all, and of those that are stored. */
  views: Record<
    "all" | "stored",
    { shown: { attribute: string; name: string; field: Field }[]; blank: JsonObject }
  >;
  decode(raw: RawRow): RawRow;
}

export interface Registry {
  features: Feature[];
  collections: Collection[];
  shapeOf(collection: Collection): Shape;
}
