import { originOf } from "../../context.ts";
import { unwrap } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { route } from "../conventions/route.ts";
import { filterRoutes } from "../filters/routes.ts";
import { clusterObject } from "./cluster-object.ts";
import { jobNumbered } from "./store.ts";
import { showJob } from "./view.ts";
import { waitForChange } from "./watching.ts";

function jobNumber(call: Call): number {
  if (!/^\d{1,15}$/.test(call.param("id"))) throw noSuchResource();
  return Number(call.param("id"));
}

export const jobRoutes: Route[] = [
  route("GET", "/2/jobs/:id", async (call) => {
    const job = await call.db.get(jobNumbered(jobNumber(call)));
    if (!job) throw noSuchResource();
    return showJob(job);
  }),
  route("GET", "/2/jobs/:id/wait", (call, body) => waitForChange(call, jobNumber(call), body), "write"),
  route("DELETE", "/2/jobs/:id", async (call) =>
    unwrap(await clusterObject(call.env).cancel(originOf(call), jobNumber(call))),
  ),
  ...filterRoutes,
];
