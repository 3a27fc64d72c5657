/**
 * Sends the common requests at two sizes. A statement is at fault if its plan reads a big table whole, or if it
 * reads more rows at the larger size, which also finds sorts, indexes that select little, and foreign keys.
 */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { HOST_REPORT_PATH } from "../../src/bridges/protocol/hosts.ts";
import { PlatformLimit } from "../../src/limits.ts";
import { creation } from "../support/cluster.ts";
import { Datacenter } from "./datacenter.ts";
import { backgroundSteps, cursorsOf, guestSteps, machineSteps, networkSteps } from "./requests.ts";

/** The smaller has more than any page or sample. */
const SIZES = [
  { nodes: 1100, networks: 100, hosts: 40 },
  { nodes: 4400, networks: 400, hosts: 160 },
];
/** Rows that chance, or what the first round left, may add. */
const SLACK = 40;

const datacenter = new Datacenter();
/** For each size: each step's statements, by its name. */
const rounds = [];
const excused = new Map();
let big;

beforeAll(async () => {
  await datacenter.start({ guestsPerHost: 4 });
  for (const [round, size] of SIZES.entries()) {
    await datacenter.grow(size);
    const cursors = await cursorsOf(datacenter);
    const steps = [machineSteps, networkSteps, guestSteps].flatMap((make) => make(datacenter, round));
    const seen = new Map();
    await datacenter.seen();
    for (const [name, step, tables = []] of [...steps, ...backgroundSteps(datacenter, cursors)]) {
      await step();
      seen.set(name, (await datacenter.seen()).statements);
      excused.set(name, tables);
    }
    rounds.push(seen);
  }
  big = [datacenter.nodes, datacenter.networks, datacenter.hosts].flatMap((model) => model.tables);
});
afterAll(() => datacenter.stop());

const brief = (sql) => sql.replace(/\s+/g, " ").slice(0, 400);

async function plansOf(statements) {
  const asked = statements.map(({ sql, values }) => ({ sql: `explain query plan ${sql}`, values }));
  const results = await datacenter.run(asked);
  return results.map((result) => result.results.map(({ detail }) => detail));
}

/** The big tables that a plan reads from end to end. */
function scanned(sql, plan, partialIndexes) {
  // A page walks the table in its order and stops. The rows that it reads show whether it does.
  const isPage = /\border by [^()]*\blimit\b/i.test(sql);
  return plan.flatMap((line) => {
    const [, how, name, index] = /^(SCAN|SEARCH) (\w+)(?:.* INDEX (\w+))?/.exec(line) ?? [];
    const table = new RegExp(`"(\\w+)" as ${name}\\b`).exec(sql)?.[1] ?? name;
    const isWhole = how === "SCAN" ? !isPage && !partialIndexes.includes(index) : line.includes("AUTOMATIC");
    return isWhole && big.includes(table) ? table : [];
  });
}

async function partialIndexes() {
  const rows = await datacenter.rows(
    "select name from sqlite_master where type = 'index' and sql like '% WHERE %'",
  );
  return rows.map(({ name }) => name);
}

test("no plan scans a big table", async () => {
  const partial = await partialIndexes();
  const distinct = [...new Map([...rounds[1].values()].flat().map((each) => [each.sql, each])).values()];
  const plans = await plansOf(distinct);
  const scans = new Map(distinct.map(({ sql }, at) => [sql, scanned(sql, plans[at], partial)]));
  const faults = [...rounds[1]].flatMap(([name, statements]) =>
    statements.flatMap(({ sql, rows }) =>
      scans
        .get(sql)
        // A part that is switched off keeps its plan, and reads nothing.
        .filter((table) => !excused.get(name).includes(table) && rows > 0)
        .map((table) => `${name} scans ${table}: ${brief(sql)}`),
    ),
  );
  expect(distinct.length).toBeGreaterThan(200);
  expect(faults).toEqual([]);
});

test("no statement reads more rows of a larger datacenter", async () => {
  const [smaller, larger] = rounds;
  const rowsOf = (statements, sql) => statements.filter((each) => each.sql === sql).map(({ rows }) => rows);
  const faults = [];
  for (const [name, statements] of larger) {
    for (const statement of statements) {
      const { sql, rows } = statement;
      // What a request leaves running may be counted with a later one.
      const [before = Math.max(0, ...rowsOf([...smaller.values()].flat(), sql))] = rowsOf(
        smaller.get(name),
        sql,
      );
      if (rows <= before * 1.5 + SLACK || excused.get(name).some((table) => sql.includes(`from "${table}"`)))
        continue;
      const [plan] = await plansOf([statement]);
      faults.push(`${name}: ${before}, then ${rows} rows: ${brief(sql)}\n${plan.join("; ").slice(0, 600)}`);
    }
  }
  expect(faults).toEqual([]);
});

/** The functions that are called with more arguments than D1 is said to take. workerd takes more. */
function overfed(sql) {
  const open = [];
  const found = [];
  for (const [token] of sql.matchAll(/'[^']*'|"[^"]*"|\w*\(|[),]/g)) {
    if (token.endsWith("(")) open.push({ name: token.slice(0, -1), count: 1 });
    else if (token === "," && open.length > 0) open.at(-1).count++;
    else if (token === ")") found.push(open.pop());
  }
  return found.filter(({ name, count }) => name && count > PlatformLimit.functionArguments);
}

test("no function has too many arguments for D1", () => {
  const all = new Set([...rounds[1].values()].flat().map(({ sql }) => sql));
  expect([...all].flatMap(overfed)).toEqual([]);
  expect(overfed(`select f('(', g(1, 2)${", 1".repeat(31)})`)).toEqual([{ name: "f", count: 33 }]);
});

test("a delete finds the rows that refer to its own through an index", async () => {
  const parents = [...new Set(big)];
  const deletes = parents.map((table) => ({ sql: `delete from "${table}" where rowid = 1` }));
  const scans = (await plansOf(deletes)).flatMap((plan, at) =>
    plan.filter((line) => line.startsWith("SCAN")).map((line) => `${parents[at]}: ${line}`),
  );
  expect(scans).toEqual([]);
});

test("the reading of plans finds a scan", async () => {
  const sql = `select 1 from "nodes" as own where description = 'a'`;
  expect(scanned(sql, (await plansOf([{ sql }]))[0], await partialIndexes())).toEqual(["nodes"]);
});

describe("what spares a large datacenter a long read gives the right answer", () => {
  const { rows, rackwire } = datacenter;
  const one = async (sql) => Object.values((await rows(sql))[0])[0];

  test("pages in the order of an index have each node once, named or not", async () => {
    const { ok } = datacenter.callers.admin;
    for (const name of [null, "b", null, "a"])
      await ok("POST", "/v1/nodes", { name, driver: "redfish", shard: "sorted" });
    const list = (query) => ok("GET", `/v1/nodes?shard=sorted&${query}`);
    for (const order of ["name", "name&sort_dir=desc", "provision_state&sort_dir=desc"]) {
      const { nodes } = await list(`sort_key=${order}`);
      const paged = [];
      for (const { uuid } of nodes)
        paged.push(...(await list(`sort_key=${order}&limit=1&marker=${uuid}`)).nodes);
      expect(paged).toEqual(nodes.slice(1));
      expect(paged).toHaveLength(3);
    }
  });

  test("a quota is exact, with a tally and once its row is gone", async () => {
    const { admin, large } = datacenter.callers;
    const limit = (port) => admin.network.ok("PUT", `quotas/${large.project}`, { quota: { port } });
    const create = () =>
      large.network.refusal("POST", "ports", { port: { network_id: datacenter.networks.network.id } });
    const tally = "network_quota_tallies where resource = 'port'";
    const used = await one(`select count(*) from network_ports where project_id = '${large.project}'`);
    expect(await one(`select counted from ${tally}`)).toBeGreaterThan(used - 100);
    await limit(used + 1);
    expect([await create(), await create()]).toEqual([
      [201, undefined],
      [409, "OverQuota"],
    ]);
    // As if its row had been deleted, and its id given to another.
    await rows("update network_quota_tallies set counted = 0, last_uuid = 'gone'");
    expect(await create()).toEqual([409, "OverQuota"]);
  });

  test("a large network's last free address is found", async () => {
    const { cluster } = datacenter;
    const uuid = await cluster
      .run("POST", "/2/networks", { network_name: "full", network: "10.201.0.0/22" })
      .then(() => one("select uuid from cluster_networks where name = 'full'"));
    await cluster.run("PUT", "/2/networks/full/connect", {
      group_name: "default",
      network_mode: "bridged",
      network_link: "br1",
    });
    await rows(`with recursive each(i) as (select 1 union all select i + 1 from each where i < 1022)
      insert into cluster_claims select 'ip/${uuid}', printf('10.201.%d.%d', i / 256, i % 256), 'other' from each where i != 700`);
    await cluster.create("last", {
      pnode: "first",
      forthcoming: true,
      nics: [{ network: "full", ip: "pool" }],
    });
    expect((await cluster.get("/2/instances/last"))["nic.ips"]).toEqual(["10.201.2.188"]);
  });

  test("a host's free space is recorded with no entry in the change log, and other facts with one", async () => {
    const report = await datacenter.hostReport();
    async function send(facts) {
      const before = await one("select count(*) from change_log where type = 'cluster.node.report'");
      await rackwire.ok(
        "POST",
        HOST_REPORT_PATH,
        { ...report, facts: { ...report.facts, ...facts } },
        { auth: datacenter.hostAuth },
      );
      const { pools, cpus } = (await datacenter.hostReport()).facts;
      return [
        pools[0].free,
        cpus,
        (await one("select count(*) from change_log where type = 'cluster.node.report'")) - before,
      ];
    }
    await datacenter.stopHost();
    const withFree = (free) => ({ pools: report.facts.pools.map((pool) => ({ ...pool, free })) });
    const { cpus } = report.facts;
    expect(await send(withFree(1000))).toEqual([1000, cpus, 0]);
    expect(await send(withFree(1001))).toEqual([1000, cpus, 0]);
    expect(await send({ ...withFree(1001), cpus: 2 })).toEqual([1001, 2, 1]);
  });

  test("the allocator finds the one node that has room, in or out of its sample", async () => {
    const roomy = await one("select uuid from cluster_nodes where name = 'copy77'");
    await rows(
      `update cluster_hosts set facts = json_set(facts, '$.memory.total', 1100) where node != '${roomy}'`,
    );
    const place = () =>
      datacenter.cluster.run(
        "POST",
        "/2/instances?dry-run=1",
        creation("big", { beparams: { memory: 2048 } }),
      );
    expect([await place(), await place(), await place()]).toEqual([[roomy], [roomy], [roomy]]);
  });
});
