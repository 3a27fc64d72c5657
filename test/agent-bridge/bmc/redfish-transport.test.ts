import { expect, onTestFinished, test } from "vitest";
import { Transport } from "../../../agent-bridge/bmc/redfish/transport.ts";
import { allowing } from "../core-fixtures.ts";
import { serve } from "../provisioning-site.ts";
import { control } from "./control.ts";
import { mockRedfish } from "./mock-redfish.ts";

test("gives up on a BMC whose answer drips for ever, which would hold up all its other commands", async () => {
  const { url } = await serve({
    "/redfish/v1/": (response) => {
      const drip = setInterval(() => response.write(" "), 20);
      onTestFinished(() => clearInterval(drip));
    },
  });
  const allow = allowing({ bmc_networks: ["127.0.0.1"] });
  const transport = new Transport({
    origin: url,
    verify: true,
    password: undefined,
    allow,
    retryDelaysMs: [],
  });
  const call = { method: "GET", path: "/redfish/v1/", signal: new AbortController().signal, timeoutMs: 500 };
  await expect(transport.send(call)).rejects.toMatchObject({
    kind: "unreachable",
    message: expect.stringContaining("did not answer in time"),
  });
});

test("signs in and reads over one connection, which it closes, and gives each later call its own", async () => {
  const { bmc, server, requests } = await mockRedfish();
  const connections = [];
  server.on("connection", (socket) => connections.push(socket));
  const { send } = control(bmc);
  await send("boot-device.get");
  expect([requests.length, connections.length]).toEqual([3, 1]);
  await expect.poll(() => connections[0].closed).toBe(true);
  await send("boot-device.get");
  expect([requests.length, connections.length]).toEqual([4, 2]);
});
