/** What happens to running work when one end of the tunnel goes away. These mostly wait, so they run together. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { WebSocket } from "ws";
import { CloseCode, PROTOCOL_VERSION } from "../../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";
import { BRIDGE_NAME, ownSite, until } from "../support/site.ts";

const settings = { automated_clean: false };
const isArrival = ({ type }) => type === "rackwire.bridge.connect";
const options = { concurrent: true, timeout: 120_000 };

test("after a crash the alarm alone resumes the work", options, async (context) => {
  const site = await ownSite(context, { settings });
  const machine = await site.prepare([]);
  site.wiretap.losesReports = true;
  const hold = site.hold(machine, "outcome:power.set");
  await site.rackwire.ok("PUT", `/v1/nodes/${machine.name}/states/power`, { target: "power on" });
  await hold.reached();
  await site.rackwire.kill();
  hold.release();

  // The sweep at the start passes over work this fresh, and `settled` gives up before the next one.
  await site.rackwire.start();
  context.expect(await site.rackwire.settled(machine.name)).toMatchObject({ power_state: "power on" });
  context.expect(machine.events.filter((type) => type.startsWith("power"))).toEqual(["power-on"]);
});

test.for(["bridge", "rackwire"])(
  "a deadline stands still while %s is down",
  options,
  async (victim, context) => {
    const seconds = 12;
    const site = await ownSite(context, {
      settings: { ...settings, ramdisk_callback_timeout_seconds: seconds },
    });
    const machine = await site.prepare();
    const hold = site.hold(machine, "boot-script");
    await site.begin(machine, "active");
    await until(async () => (await site.node(machine)).provision_state === "wait call-back");
    await site[victim].kill();
    await sleep(seconds * 1000 + 500);

    // A change wakes the node, which looks at its deadline: during the outage, and again just after it.
    const wake = () => site.rackwire.ok("DELETE", `/v1/nodes/${machine.name}/maintenance`);
    if (victim === "bridge") await wake();
    await site[victim].start();
    await until(async () => (await site.rackwire.changes()).filter(isArrival).length === 2);
    await wake();
    hold.release();
    const node = await site.rackwire.settled(machine.name);
    context.expect(node).toMatchObject({ provision_state: "active", last_error: null });
  },
);

test(
  "revoking a bridge fails its work with the cause, and another can take over",
  options,
  async (context) => {
    const site = await ownSite(context, { settings });
    const machine = await site.prepare();
    const hold = site.hold(machine, "command-done:write_image");
    await site.begin(machine, "active");
    await hold.reached();
    await site.rackwire.ok("DELETE", `/rackwire/v1/bridges/${BRIDGE_NAME}`);
    context.expect(await site.rackwire.settled(machine.name)).toMatchObject({
      provision_state: "deploy failed",
      last_error: context.expect.stringMatching(
        /deploy\.write_image: .* has been revoked\. Check the machine/,
      ),
    });
    await site.bridge.process.waitFor(/revoked/);

    await site.bridge.kill();
    site.bridge.config.token = (
      await site.rackwire.ok("POST", "/rackwire/v1/bridges", { name: "next" })
    ).token;
    await site.bridge.start();
    context
      .expect(await site.rackwire.provision(machine.name, "active"))
      .toMatchObject({ provision_state: "active" });
  },
);

test("a replaced connection is closed, and what it still says does not count", options, async (context) => {
  const site = await ownSite(context, { settings });
  const machine = await site.prepare([]);
  await site.bridge.kill();
  const headers = { Authorization: `Bearer ${site.bridge.config.token}` };
  const stale = new WebSocket(site.rackwire.url + UplinkPath.tunnel, { headers });
  context.onTestFinished(() => stale.terminate());
  await once(stale, "open");
  stale.send(
    JSON.stringify({ type: "hello", protocol: PROTOCOL_VERSION, software: "0", hardwareTypes: ["redfish"] }),
  );
  await once(stale, "message");
  const [[command]] = await Promise.all([
    once(stale, "message"),
    site.rackwire.ok("PUT", `/v1/nodes/${machine.name}/states/power`, { target: "power on" }),
  ]);

  // It does not notice that it was replaced, and answers while its successor is at work.
  stale.pause();
  const hold = site.hold(machine, "power-on");
  await site.bridge.start();
  await hold.reached();
  const outcome = { status: "failed", kind: "failed", message: "A stale answer." };
  stale.send(JSON.stringify({ type: "result", id: JSON.parse(command).id, outcome }));
  stale.resume();
  const [code] = await once(stale, "close");
  hold.release();

  context.expect(code).toBe(CloseCode.replaced);
  const node = await site.rackwire.settled(machine.name);
  context.expect(node).toMatchObject({ power_state: "power on", last_error: null });
});
