/** Serves `GET /metrics`, and nothing else, to whoever can reach its address. */
import { createServer, type ServerResponse } from "node:http";
import { ConfigError } from "../config-file.ts";
import { errorCode } from "../error-text.ts";
import { closeServer, listenOn, splitListen } from "../listening.ts";
import type { Log } from "../log.ts";
import { withBrackets } from "../networks.ts";
import type { MetricsConfig } from "./config.ts";
import { createPrometheusMeter } from "./prometheus.ts";

const refuse = (response: ServerResponse, status: number, text: string) =>
  response.writeHead(status, { "content-type": "text/plain" }).end(`${text}\n`);

export async function startMetrics({ listen }: MetricsConfig, log: Log) {
  const { meter, scrape, contentType } = await createPrometheusMeter();
  const server = createServer(async ({ method, url = "" }, response) => {
    if (url.split("?")[0] !== "/metrics") return refuse(response, 404, "The metrics are at /metrics.");
    if (method !== "GET" && method !== "HEAD")
      return refuse(response.setHeader("allow", "GET, HEAD"), 405, "Use GET.");
    try {
      const text = await scrape();
      return response.writeHead(200, { "content-type": contentType }).end(text);
    } catch (error) {
      log.error("The metrics could not be read", { code: errorCode(error) });
      return refuse(response, 500, "The metrics could not be read. Check the bridge's log.");
    }
  });
  const { host, port } = splitListen(listen);
  const bound = await listenOn(server, host, port).catch((error) => {
    throw new ConfigError(
      `metrics.listen: cannot listen on ${listen} (${errorCode(error)}); choose an address of this host, and a port that nothing else uses`,
    );
  });
  log.info("Serving metrics", { url: `http://${withBrackets(host)}:${bound}/metrics` });
  return {
    meter,
    stop: () => closeServer(server),
  };
}
