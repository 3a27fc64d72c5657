import { expect, onTestFinished, test } from "vitest";
import { Transport } from "../../../agent-bridge/bmc/redfish/transport.ts";
import { allowing } from "../core-fixtures.ts";
import { serve } from "../provisioning-site.ts";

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
