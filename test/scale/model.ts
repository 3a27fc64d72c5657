/**
 * Fills a database quickly with rows that the product wrote. A model is all that some requests added, its entries
 * in the change log included. Each copy has ids, MACs and names of its own, so its rows refer only to each other.
 * Its sealed values, which are bound to the model's ids, cannot be opened.
 */
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
const MAC = /(?<![\da-f:])[\da-f]{2}(?::[\da-f]{2}){5}(?![\da-f:])/g;
const NUMBERED_BY_SQLITE = ["id", "sequence"];
const ROWS_AT_ONCE = 20_000;

const TABLES = `select name from sqlite_master where type = 'table' and name not like 'sqlite%'
  and name not like '\\_cf%' escape '\\' and name not in ('d1_migrations', 'network_segment_openings')`;

/** What the marks in a model's text become in copy `i`. An odd factor scatters ids, as chance would. */
const MARKS = {
  "~id~": "printf('%07x', i * 165580141 % 268435456)",
  "~mac~": "printf('%02x:%02x', i % 256, i / 256)",
  model: "'copy' || i",
};

async function dump(database) {
  const tables = (await database.rows(TABLES)).map(({ name }) => name);
  const results = await database.run(
    tables.map((name) => ({ sql: `select rowid as row, * from "${name}"` })),
  );
  return new Map(tables.map((name, at) => [name, results[at].results]));
}

function marked(added, known, kind) {
  const macs = new Map();
  return JSON.stringify(added)
    .replace(UUID, (uuid) => (known.includes(uuid) ? uuid : `${uuid[0]}~id~${uuid.slice(8)}`))
    .replace(MAC, (mac) => {
      if (!macs.has(mac)) macs.set(mac, (macs.size + 16).toString(16));
      return `02:00:${kind}:~mac~:${macs.get(mac)}`;
    });
}

export class Model {
  #database;
  #tables;
  #options;
  #copies = 0;

  /**
   * `kind` is an octet that sets its copies' MACs apart. `marks` has more text to replace, and `columns` the SQL
   * for whole columns, by `table.column`. Both can use `i`, and the second the model's own `value`.
   */
  static async record(database, options, make) {
    const before = await dump(database);
    const made = await make();
    const added = [...(await dump(database))].flatMap(([table, rows]) => {
      const last = Math.max(0, ...before.get(table).map(({ row }) => row));
      const own = rows.filter(({ row }) => row > last).map(({ row: _row, ...columns }) => columns);
      return own.length > 0 ? [[table, own]] : [];
    });
    const model = new Model();
    model.#database = database;
    model.#options = options;
    model.#tables = JSON.parse(marked(added, JSON.stringify([...before]), options.kind));
    return Object.assign(model, made);
  }

  get tables() {
    return this.#tables.map(([table]) => table);
  }

  #insert(table, rows, first, last) {
    const { marks, columns = {} } = this.#options;
    const names = Object.keys(rows[0]).filter((name) => !NUMBERED_BY_SQLITE.includes(name));
    const copied = names.map(
      (name) =>
        columns[`${table}.${name}`]?.replace("value", `own."${name}"`) ??
        Object.entries({ ...MARKS, ...marks })
          .filter(([mark]) => rows.some((row) => String(row[name]).includes(mark)))
          .reduce((text, [mark, value]) => `replace(${text}, '${mark}', ${value})`, `own."${name}"`),
    );
    const sql = `with recursive copies(i) as (select ${first} union all select i + 1 from copies where i < ${last}),
      own as materialized (select ${names.map((name) => `value ->> '${name}' as "${name}"`)} from json_each(?))
      insert into "${table}" (${names.map((name) => `"${name}"`)}) select ${copied} from copies cross join own`;
    return { sql, values: [JSON.stringify(rows)] };
  }

  /** Until there are so many, with the model itself. */
  async multiply(count) {
    const step = Math.ceil(ROWS_AT_ONCE / this.#tables.flatMap(([, rows]) => rows).length);
    while (this.#copies < count - 1) {
      const first = this.#copies + 1;
      this.#copies = Math.min(this.#copies + step, count - 1);
      await this.#database.run([
        { sql: "pragma defer_foreign_keys = on" },
        ...this.#tables.map(([table, rows]) => this.#insert(table, rows, first, this.#copies)),
      ]);
    }
  }
}
