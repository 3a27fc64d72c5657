import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Precedence } from "../../../agent-bridge/power-sync/precedence.ts";
import { startSiteServer } from "../../../agent-bridge/site/server.ts";
import { readLine, siteAnswer, socketIn } from "../../../agent-bridge/site/socket.ts";
import { control } from "../bmc/control.ts";
import { mockRedfish } from "../bmc/mock-redfish.ts";
import { NODE, scratchDirectory } from "../core-fixtures.ts";

test.for([
  [false, "reboot", ["ForceOff", "On"]],
  [true, "reboot", ["ForceRestart"]],
  [true, "off", []],
  [true, "soft-off", []],
  [true, "soft-reboot", []],
])("with disable_power_off %s, an operator's %s sends %j", async ([keepPower, target, resets]) => {
  const mock = await mockRedfish(({ body }) => (body.includes("Restart") ? { status: 204 } : undefined));
  mock.machine.PowerState = "On";
  const { send } = control(mock.bmc);
  const directory = scratchDirectory();
  const server = await startSiteServer(directory, {
    roster: { get: () => ({ uuid: NODE, bmc: mock.bmc, keepPower }) },
    actions: { keep: (_intent, act) => act() },
    bmcs: { handlers: { "power.set": (args) => send("power.set", args) } },
    precedence: new Precedence(),
  });
  onTestFinished(() => server.stop());
  const { path, release } = await socketIn(directory);
  onTestFinished(release);

  const socket = connect(path);
  socket.write(`${JSON.stringify({ ask: "power", node: NODE, target, operator: "alice" })}\n`);
  expect(await readLine(socket, siteAnswer)).toEqual(
    resets.length > 0 ? { text: "power on" } : { error: expect.stringContaining("has disable_power_off") },
  );
  expect(mock.resets()).toEqual(resets);
});
