/** Stays connected to one database: tries its servers in turn, and follows a cluster's leader. */
import { delayAfter, pause } from "../../back-off.ts";
import type { Log } from "../../log.ts";
import { Connection, OvsdbError, type Selection } from "./connection.ts";
import { dial, type Remote, type TlsFiles } from "./remote.ts";
import { Replica } from "./replica.ts";
import { parseSchema, type Schema } from "./schema.ts";

/** The database is on the same site, and drift goes unrepaired for as long as the bridge waits. */
const REDIAL = { firstMs: 50, maxMs: 1_000 };

export interface SessionOptions {
  database: string;
  remotes: Remote[];
  tls: TlsFiles | undefined;
  /** A lock counts only on the server that gave it, so those who take one must all choose the leader. */
  leaderOnly: boolean;
  log: Log;
  /** The columns to copy. Those that the schema lacks are left out. */
  columns(schema: Schema): Record<string, Selection>;
  /** Runs once the replica is loaded. It is called again, with a new one, for each connection. */
  use(connection: Connection, replica: Replica): Promise<unknown>;
  onProblem(): void;
}

export class Session {
  /** Why no server could be used, until one can. */
  problem: string | undefined;
  readonly #options: SessionOptions;
  readonly #stopping = new AbortController();
  readonly #dialling: Promise<void>;
  #connection: Connection | undefined;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.#dialling = this.#keepDialling();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#connection?.close("the bridge is stopping");
    await this.#dialling;
  }

  async #keepDialling(): Promise<void> {
    const { database, remotes, log, onProblem } = this.#options;
    const { signal } = this.#stopping;
    for (let failures = 0; !signal.aborted; failures++) {
      const causes: string[] = [];
      for (const remote of remotes) {
        const started = Date.now();
        causes.push(`${remote.text} (${await this.#connect(remote)})`);
        if (signal.aborted) return;
        if (Date.now() - started > REDIAL.maxMs) failures = 0;
      }
      const problem = `Cannot use ${database} at ${causes.join(", ")}. Check that ovsdb-server listens there, and that every server of a cluster is listed.`;
      if (problem !== this.problem) log.warn(problem);
      this.problem = problem;
      onProblem();
      await pause(delayAfter(failures, REDIAL), signal);
    }
  }

  /** Resolves with the cause, when the connection has ended. */
  async #connect(remote: Remote): Promise<string> {
    const { database, tls, log, columns, use } = this.#options;
    const connection = new Connection(dial(remote, tls));
    this.#connection = connection;
    try {
      await this.#watchServer(connection);
      const replica = await replicate(connection, database, columns);
      this.problem = undefined;
      log.info(`Connected to ${database}`, { remote: remote.text, schema: replica.schema.version });
      await use(connection, replica);
    } catch (error) {
      if (!(error instanceof OvsdbError))
        log.error("Unexpected error", { database, stack: error instanceof Error ? error.stack : undefined });
      connection.close(
        error instanceof OvsdbError ? error.message : "an unexpected error, which is in the log",
      );
    }
    return connection.ended;
  }

  /** Ends the connection as soon as its server is, or becomes, the wrong one. */
  async #watchServer(connection: Connection): Promise<void> {
    const { database, leaderOnly } = this.#options;
    const server = await replicate(connection, "_Server", () => ({
      Database: { columns: ["name", "model", "connected", "leader"] },
    }));
    const check = () => {
      const row = server.rowsOf("Database").find((each) => each.atom("name") === database);
      if (!row) connection.close("it does not serve that database");
      else if (!row.atom("connected")) connection.close("it is cut off from its cluster");
      else if (leaderOnly && (row.atom("model") === "relay" || !row.atom("leader")))
        connection.close("it is not the leader");
    };
    server.onChange = check;
    check();
  }
}

async function replicate(connection: Connection, database: string, choose: SessionOptions["columns"]) {
  const schema = await connection.call("get_schema", [database], parseSchema);
  const present = Object.entries(choose(schema)).flatMap(([name, { columns, where }]) => {
    const table = schema.tables.get(name);
    return table
      ? [[name, { columns: columns.filter((column) => table.columns.has(column)), where }] as const]
      : [];
  });
  const replica = new Replica(schema);
  await connection.monitor(database, Object.fromEntries(present), (updates) => replica.apply(updates));
  return replica;
}
