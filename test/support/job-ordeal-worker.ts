/** The real Worker, with every step of a cluster job wrapped so that it obeys the orders in that job's reason. */
import { sql } from "drizzle-orm";
import { execFailed } from "../../src/cluster/conventions/errors.ts";
import { diskFeature } from "../../src/cluster/disks/feature.ts";
import { guestFeature } from "../../src/cluster/guests/feature.ts";
import { instanceFeature } from "../../src/cluster/instances/feature.ts";
import { jobs } from "../../src/cluster/jobs/store.ts";
import { wakeJobs } from "../../src/cluster/jobs/waking.ts";
import { moveFeature } from "../../src/cluster/moves/feature.ts";
import { osFeature } from "../../src/cluster/os/feature.ts";
import { NotYet } from "../../src/work/driver.ts";
import { commandId } from "../../src/work/plan.ts";
import worker from "../../src/worker.ts";

export * from "../../src/worker.ts";

/** A step that was entered before this goes on. The clock stands still until a request comes. */
let releasedAt;

/** `fail` and `stop` name points, such as `2 before` and `2 after` for the third step. */
async function obey({ fail, stop }, { number, work }, run) {
  const reach = (side) => {
    const point = `${work.at} ${side}`;
    const say = (what) =>
      console.log(`ordeal ${what} ${number} ${point} ${work.steps[work.at].name} ${commandId(work)};`);
    say("reached");
    if (fail === point) throw execFailed("The step was made to fail");
    if (stop !== point || work.stepStartedAt < releasedAt) return;
    say("stopped");
    throw new NotYet();
  };
  reach("before");
  const result = await run();
  reach("after");
  return result;
}

const features = [diskFeature, guestFeature, instanceFeature, moveFeature, osFeature];
for (const { step } of features.flatMap((feature) => feature.steps)) {
  const { run } = step;
  step.run = async (context, args) => {
    releasedAt ??= Date.now();
    const [[source, orders]] = (await context.params()).reason;
    if (source !== "gnt:user") return run(context, args);
    const job = await context.db.get(jobs.one(sql`origin ->> 'requestId' = ${context.requestId}`));
    return obey(JSON.parse(orders), job, () => run(context, args));
  };
}

async function wholeRecord({ DB }) {
  const [tables] = await DB.batch([
    DB.prepare("select name from sqlite_master where type = 'table' and name not glob '_cf*'").bind(),
  ]);
  const names = tables.results.map(({ name }) => name);
  const contents = await DB.batch(names.map((name) => DB.prepare(`select * from "${name}"`).bind()));
  return Object.fromEntries(names.map((name, at) => [name, contents[at].results]));
}

export default {
  ...worker,
  async fetch(request, env, execution) {
    releasedAt ??= Date.now();
    const { pathname } = new URL(request.url);
    if (pathname === "/ordeal/record") return Response.json(await wholeRecord(env));
    if (pathname !== "/ordeal/release") return worker.fetch(request, env, execution);
    releasedAt = Date.now();
    await wakeJobs({ env });
    return Response.json({});
  },
};
