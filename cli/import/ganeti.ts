import type { Command } from "commander";
import * as v from "valibot";
import type { JsonObject } from "../../src/json.ts";
import { inParts } from "../../src/lists.ts";
import { Rapi } from "./ganeti-rapi.ts";
import { readGaneti, withDisks } from "./ganeti-reading.ts";
import { credentialsFromEnv } from "./openstack.ts";
import type { Run } from "./run.ts";
import { readCa, sourceUrl } from "./source.ts";
import { importSubcommand } from "./subcommand.ts";

/** Each job is a process on Ganeti's master. */
const JOBS_AT_ONCE = 4;

const UNREADABLE =
  "Ganeti's API does not give out private OS parameters or its users, so set those anew. Its jobs and their archive, and its master address, stay behind.";

const GONE = "Ganeti has no such instance. If it is marked as up, Rackwire will start it.";

async function* wholeInstances(run: Run, rapi: Rapi, instances: JsonObject[]): AsyncGenerator<JsonObject> {
  for (const some of inParts(instances, JOBS_AT_ONCE)) {
    const read = await Promise.all(some.map(async (each) => [each, await withDisks(rapi, each)] as const));
    for (const [{ uuid, name }, whole] of read) {
      if (typeof whole !== "string") yield whole;
      else
        run.report.add("instance", {
          id: String(uuid),
          name: String(name),
          outcome: "skipped",
          reason: whole,
        });
    }
  }
}

const cell = v.pipe(
  v.tuple([v.number(), v.string()]),
  v.transform(([, value]) => value),
);
const listing = v.object({ data: v.array(v.tuple([cell, cell])) });

const ownOf = async ({ rackwire }: Run, resource: string) =>
  (await rackwire.read(listing, "GET", `/2/query/${resource}?fields=uuid,name`)).data;

/** An import removes nothing, but a record that Ganeti's no longer bears out must not go unnoticed. */
async function reportLeftovers(run: Run, nodes: JsonObject[], instances: JsonObject[]): Promise<void> {
  const { report } = run;
  // A host that has joined is the node of its name. An instance that was made anew under its name is another.
  const known = new Set([
    ...nodes.flatMap(({ uuid, name }) => [uuid, name]),
    ...instances.map(({ uuid }) => uuid),
  ]);
  for (const [id, name] of await ownOf(run, "node"))
    if (!known.has(id) && !known.has(name))
      report.add("node", { id, name, outcome: "kept", reason: "Ganeti has no such node." });
  for (const [id, name] of await ownOf(run, "instance")) {
    if (!known.has(id)) report.add("instance", { id, name, outcome: "kept", reason: GONE });
    else if (report.wasSkipped("instance", id))
      report.note(
        `Rackwire still has ${name} from an earlier import, and a resume would start or stop it by that old record.`,
      );
  }
}

async function importGaneti(run: Run, rapi: Rapi): Promise<void> {
  const ganeti = await readGaneti(rapi);
  const [cluster] = await run.send("cluster", [ganeti.cluster]);
  if (cluster?.outcome === "skipped") throw new Error(`nothing was imported. ${cluster.reason}`);
  for (const kind of ["network", "group", "node"] as const) await run.send(kind, ganeti[`${kind}s`]);
  await run.send("instance", wholeInstances(run, rapi, ganeti.instances));
  await run.send("filter", ganeti.filters);
  // Any query founds the cluster, which a dry run must not.
  if (!run.report.dryRun || cluster?.outcome !== "created")
    await reportLeftovers(run, ganeti.nodes, ganeti.instances);
  run.report.note(UNREADABLE);
}

export const ganetiCommand = (env: NodeJS.ProcessEnv): Command =>
  importSubcommand(env, {
    source: "ganeti",
    description:
      "copy a running Ganeti into Rackwire, as RACKWIRE_SOURCE_USERNAME with RACKWIRE_SOURCE_PASSWORD",
    from: "the URL of its remote API, as in https://cluster.example.com:5080",
    read(run, { from, caFile }) {
      const url = sourceUrl(from, "--from").replace(/\/2$/, "");
      return importGaneti(run, new Rapi(url, { ca: readCa(caFile), credentials: credentialsFromEnv(env) }));
    },
  });
