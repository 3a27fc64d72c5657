import { expect, test } from "vitest";
import { parseConfig } from "../../../agent-bridge/config.ts";
import { startMetrics } from "../../../agent-bridge/metrics/server.ts";
import { recordedLog, serve } from "../core-fixtures.ts";

const BASE = 'url = "https://rackwire.example.com"\ntoken = "s3cret"\nstate_dir = "state"\n[metrics]\n';

test.each([
  ["", "metrics.listen: is missing"],
  ["listen = 9608", "metrics.listen: must be an IP address and a port"],
  ['listen = "127.0.0.1:70000"', "metrics.listen: must be an IP address and a port"],
  [
    'listen = "127.0.0.1:9608"\npath = "/m"',
    "metrics.path: is not a setting; remove it, or use one of listen",
  ],
])("refuses the table %j", (lines, message) => {
  expect(() => parseConfig(BASE + lines, "/srv")).toThrow(message);
});

test("says so if its port is taken", async () => {
  const { port } = await serve(() => ({}));
  await expect(startMetrics({ listen: `127.0.0.1:${port}` }, recordedLog())).rejects.toThrow(
    `metrics.listen: cannot listen on 127.0.0.1:${port} (EADDRINUSE)`,
  );
});
