/**
 * OVN's two databases and northd, on Unix sockets in a temporary folder. Needs no root.
 *
 * @example
 * const central = await startCentral();
 * await central.addChassisRow("gateway");
 * const rackwire = await new Rackwire(["--no-demo", ...central.serveOptions]).start();
 * await central.northbound.kill();
 * await central.northbound.start();
 * const { Logical_Switch } = await central.northbound.dump();
 * await central.stop();
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Daemon, run, temporaryFolder } from "./processes.ts";

type Atom = string | number | boolean;
/** A set is a sorted list, a map an object, and a reference the row's UUID. */
export type Row = Record<string, Atom | Atom[] | Record<string, Atom>>;

const atom = v.union([
  v.string(),
  v.number(),
  v.boolean(),
  v.pipe(
    v.tuple([v.literal("uuid"), v.string()]),
    v.transform(([, uuid]) => uuid),
  ),
]);
const cell = v.union([
  atom,
  v.pipe(
    v.tuple([v.literal("set"), v.array(atom)]),
    v.transform(([, atoms]) => atoms.sort()),
  ),
  v.pipe(
    v.tuple([v.literal("map"), v.array(v.tuple([atom, atom]))]),
    v.transform(([, pairs]): Record<string, Atom> => Object.fromEntries(pairs)),
  ),
]);
const selections = v.array(v.object({ rows: v.array(v.record(v.string(), cell)) }));
const column = v.object({
  type: v.union([v.string(), v.object({ max: v.optional(v.unknown()), value: v.optional(v.unknown()) })]),
});
const schemaFile = v.object({
  name: v.string(),
  tables: v.record(v.string(), v.object({ columns: v.record(v.string(), column) })),
});

class Database extends Daemon {
  /** As `--ovn-nb` and `ovn-nbctl --db` take it. */
  readonly remote: string;
  readonly file: string;
  readonly #schemaPath: string;

  constructor(
    private readonly kind: "nb" | "sb",
    folder: string,
  ) {
    const path = (ending: string) => join(folder, `${kind}.${ending}`);
    const remote = `unix:${path("sock")}`;
    super(["ovsdb-server", `--remote=p${remote}`, `--unixctl=${path("ctl")}`, path("db")], path("log"), () =>
      run(["ovsdb-client", "list-dbs", remote]),
    );
    this.remote = remote;
    this.file = path("db");
    this.#schemaPath = `/usr/share/ovn/ovn-${kind}.ovsschema`;
  }

  async create(): Promise<void> {
    await run(["ovsdb-tool", "create", this.file, this.#schemaPath]);
    await this.start();
    await this.ctl("init");
  }

  /** Runs ovn-nbctl or ovn-sbctl. */
  ctl(...args: string[]): Promise<string> {
    return run([`ovn-${this.kind}ctl`, `--db=${this.remote}`, "--timeout=60", ...args]);
  }

  /** The rows of the named tables, or of all, at one moment. An optional value that is absent is `[]`. */
  async dump(...names: string[]): Promise<Record<string, Row[]>> {
    const schema = v.parse(schemaFile, JSON.parse(readFileSync(this.#schemaPath, "utf8")));
    const tables = names.length > 0 ? names : Object.keys(schema.tables);
    const query = [schema.name, ...tables.map((table) => ({ op: "select", table, where: [] }))];
    const answer = await run(["ovsdb-client", "query", this.remote, JSON.stringify(query)]);
    const selected = v.parse(selections, JSON.parse(answer));
    return Object.fromEntries(
      tables.map((table, index) => {
        const rows: Row[] = (selected[index]?.rows ?? []).map(({ _version, ...row }) => row);
        // The protocol writes a set of one as its only member.
        for (const [name, { type }] of Object.entries(schema.tables[table]?.columns ?? {})) {
          if (typeof type === "string" || type.value || (type.max ?? 1) === 1) continue;
          for (const row of rows) {
            const value = row[name];
            if (value !== undefined && typeof value !== "object") row[name] = [value];
          }
        }
        return [table, rows];
      }),
    );
  }
}

export interface ChassisTraits {
  gateway?: boolean;
  physicalNetworks?: string[];
  zones?: string[];
}

export function cmsOptions({ gateway = true, zones = [] }: ChassisTraits): string {
  const zoned = zones.length > 0 ? [`availability-zones=${zones.join(":")}`] : [];
  return [...(gateway ? ["enable-chassis-as-gw"] : []), ...zoned].join(",");
}

export const bridgeMappings = ({ physicalNetworks = ["public"] }: ChassisTraits) =>
  physicalNetworks.map((name) => `${name}:br-${name}`).join(",");

export async function startCentral({ withNorthd = true } = {}) {
  const folder = temporaryFolder("rackwire-ovn-");
  const northbound = new Database("nb", folder.path);
  const southbound = new Database("sb", folder.path);
  const northd = new Daemon(
    [
      ...["ovn-northd", `--ovnnb-db=${northbound.remote}`, `--ovnsb-db=${southbound.remote}`],
      `--unixctl=${join(folder.path, "northd.ctl")}`,
    ],
    join(folder.path, "northd.log"),
  );
  await Promise.all([northbound.create(), southbound.create()]);
  if (withNorthd) await northd.start();
  let chassisCount = 0;
  const nextTunnelAddress = () => `10.98.0.${++chassisCount}`;

  return {
    folder: folder.path,
    northbound,
    southbound,
    northd,
    serveOptions: ["--ovn-nb", northbound.remote, "--ovn-sb", southbound.remote],
    nextTunnelAddress,

    /** A chassis that forwards nothing. It counts as alive, since its `nb_cfg` is never behind. */
    async addChassisRow(name: string, traits: ChassisTraits = {}): Promise<void> {
      await southbound.ctl(
        ...["--id=@encap", "create", "Encap", "type=geneve", `ip=${nextTunnelAddress()}`],
        ...[`chassis_name=${name}`, "--", "--id=@chassis", "create", "Chassis", `name=${name}`],
        ...[`hostname=${name}`, "encaps=@encap", `other_config:ovn-cms-options="${cmsOptions(traits)}"`],
        `other_config:ovn-bridge-mappings="${bridgeMappings(traits)}"`,
        ...["--", "create", "Chassis_Private", `name=${name}`, "chassis=@chassis", "nb_cfg=1000000000"],
      );
    },

    async stop(): Promise<void> {
      await Promise.all([northd.kill(), northbound.kill(), southbound.kill()]);
      await folder.remove();
    },
  };
}

export type Central = Awaited<ReturnType<typeof startCentral>>;
