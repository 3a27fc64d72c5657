import { and, eq } from "drizzle-orm";
import { CONSOLES } from "../../bridges/protocol/guests.ts";
import { openStream } from "../../bridges/streams.ts";
import { ApiError, conflict, invalid, unavailable } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import { webSocket } from "../../openapi/operation.ts";
import { byHostName, recordEntry } from "../conventions/record.ts";
import { route } from "../conventions/route.ts";
import { lineTo } from "../hosts/calling.ts";
import { sightings, sightingsWhere } from "../hosts/store.ts";
import { type Instance, instances } from "../instances/store.ts";
import { describeConsole } from "./console.ts";

async function namedInstance({ db, param }: Call): Promise<Instance> {
  const instance = await db.get(byHostName(instances, param("name")));
  if (instance) return instance;
  throw new ApiError(404, `Instance name ${param("name")} not found`);
}

async function isRunning({ db }: Call, { uuid, primary_node }: Instance): Promise<boolean> {
  const own = and(eq(sightings.node, primary_node), eq(sightings.instance, uuid));
  const [seen] = own ? await db.get(sightingsWhere(own)) : [];
  return seen !== undefined && seen.state !== "stopped";
}

export const consoleRoute = route(
  "GET",
  "/2/instances/:name/console",
  async (call) => {
    const instance = await namedInstance(call);
    const { node, bridge } = await lineTo(call, instance.primary_node);
    if (node.offline || !bridge?.connected || !(await isRunning(call, instance)))
      throw new ApiError(503, "Instance console unavailable");
    return describeConsole(instance);
  },
  "read",
);

/** In Rackwire's own API. A session ends with its guest, so also when that migrates. */
export const consoleStreamRoute: Route = {
  method: "GET",
  path: "/rackwire/v1/cluster/instances/:name/console/:kind",
  policy: "rackwire:cluster_instance:console",
  describe: () => webSocket("Open an instance's console", `The kind is ${CONSOLES.join(" or ")}.`),
  async handle(call) {
    const instance = await namedInstance(call);
    const console = CONSOLES.find((kind) => kind === call.param("kind"));
    if (!console) throw new ApiError(404, `An instance's consoles are ${CONSOLES.join(" and ")}.`);
    if (instance.hypervisor === "fake") throw invalid(describeConsole(instance).message);
    if (!(await isRunning(call, instance))) throw conflict(`Instance ${instance.name} is not running.`);
    return openStream(call, async () => {
      const { node, bridge } = await lineTo(call, instance.primary_node);
      if (!bridge?.connected) throw unavailable(`The bridge of node ${node.name} is not connected.`);
      const args = { host: node.name, uuid: instance.uuid, console };
      return { bridge, kind: "guest-console", args, entry: recordEntry("instance", console, instance) };
    });
  },
};
