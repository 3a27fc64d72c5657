/** The ramdisk's logs: a bridge brings them, and an operator fetches them. */
import * as v from "valibot";
import { keptLogs, loadLogs, receiveLogs } from "../baremetal/interface.ts";
import { authenticateBridge } from "../bridges/credentials.ts";
import { MAX_LOGS_CHARACTERS, RAMDISK_LOGS_PATH } from "../bridges/protocol/commands.ts";
import { parseInput, readJson } from "../http/body.ts";
import { type Call, json, type OpenCall, type Route } from "../http/route.ts";

const PATH = "/rackwire/v1/nodes/:ident/ramdisk-logs";
const policy = "rackwire:ramdisk_logs:get";

const isBase64 = (text: string) => text.length % 4 === 0 && !/[^A-Za-z\d+/=]|=[^=]|===/.test(text);
const upload = v.object({ archive: v.pipe(v.string(), v.check(isBase64, "expected base64")) });

export const ramdiskLogRoutes: Route[] = [
  {
    method: "POST",
    path: `${RAMDISK_LOGS_PATH}/:node`,
    open: "bridge",
    async handle(call: OpenCall) {
      const bridge = await authenticateBridge(call, call.request);
      const { archive } = parseInput(upload, await readJson(call.request, MAX_LOGS_CHARACTERS + 100));
      await receiveLogs(call, bridge, call.param("node"), archive);
      return json({});
    },
  },
  {
    method: "GET",
    path: PATH,
    policy,
    handle: async (call: Call) => json({ ramdisk_logs: await keptLogs(call, call.param("ident")) }),
  },
  {
    method: "GET",
    path: `${PATH}/:archive`,
    policy,
    handle: async (call: Call) =>
      new Response(await loadLogs(call, call.param("ident"), call.param("archive")), {
        headers: { "Content-Type": "application/gzip" },
      }),
  },
];
