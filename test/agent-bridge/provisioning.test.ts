/** A simulated machine boots through the boot server, and its agent is driven over TLS. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createCertificate } from "../../agent-bridge/simulator/certificate.ts";
import { startRack } from "../../agent-bridge/simulator/rack.ts";
import { digest, failure, NODE, newRun, sha256Of, startSite } from "./provisioning-site.ts";

const CONFIG_DRIVE = `/rackwire/v1/uplink/config-drives/${NODE}`;
const DRIVE = JSON.stringify({ type: "files", files: { "openstack/latest/user_data": "drive-secret" } });
const node = { uuid: NODE, properties: {}, instance_info: {} };

async function bootAgent(onEvent?) {
  const site = await startSite();
  const token = "agent-secret".repeat(4);
  let agent = null;
  Object.assign(site.plane.routes, {
    "/": JSON.stringify({ default_version: { version: "1.68" } }),
    "/v1/lookup": JSON.stringify({ node, config: { heartbeat_timeout: 300, agent_token: token } }),
    [`/v1/heartbeat/${NODE}`]: (response, { body }) => {
      const { callback_url: url, agent_verify_ca: ca } = JSON.parse(body);
      agent = { url, ca, token };
      response.writeHead(202).end();
    },
    [CONFIG_DRIVE]: DRIVE,
  });
  site.origin.routes["/os/disk"] = "a disk";
  const rack = await startRack({ size: 1, onEvent });
  onTestFinished(() => rack.stop());
  const [machine] = rack.machines;
  rack.setBootUrl(site.url);
  await site.command("netboot.set", { macs: [machine.mac] });
  await machine.setPower("on");
  await vi.waitUntil(() => agent, 20_000);
  const image = { url: `${site.origin.url}/os/disk`, checksum: sha256Of("a disk") };
  return { site, machine, args: { agent, node, ports: [], image, configDrive: true } };
}

test("cleans a machine and writes its image and config drive, with no secret on disk or in the log", async () => {
  const { site, machine, args } = await bootAgent();
  const { steps } = await site.command("agent.get-steps", { ...args, kind: "clean" });
  const step = { interface: "deploy", step: "erase_devices_metadata" };
  expect(steps).toContainEqual({
    ...step,
    priority: 99,
    arguments: [],
    rebootRequested: false,
    abortable: true,
  });
  await site.command("agent.run-step", { ...args, kind: "clean", step: { ...step, args: {} } });
  expect(machine.disk.state).toBe("erased");

  const hinted = { ...node, instance_info: { root_device: { rotational: true } } };
  expect(await site.command("agent.write-image", { ...args, node: hinted })).toEqual({});
  await site.command("agent.install-bootloader", { ...args, bootMode: "uefi" });
  await site.command("agent.sync", args);
  expect(machine.disk).toMatchObject({ device: "/dev/sdb", sha256: digest("a disk") });
  expect(machine.disk.configDrive.includes("drive-secret")).toBe(true);
  expect(machine.events).toEqual(
    expect.arrayContaining(["command-done:install_bootloader", "command-done:sync"]),
  );

  const files = readdirSync(site.state, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const kept = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  expect([...kept, ...site.lines].join()).not.toMatch(/secret|H4sI/);
});

test("a write that was cut short is joined after a restart, with no need of its sources", async () => {
  const crash = new AbortController();
  const { site, machine, args } = await bootAgent(
    ({ type }) => void (type === "command:write_image" && crash.abort()),
  );
  const run = newRun({ signal: crash.signal });
  await expect(site.command("agent.write-image", args, run)).rejects.toThrow(/abort/);
  await site.restart();
  site.origin.stop();
  site.plane.routes[CONFIG_DRIVE] = undefined;
  await site.command("agent.write-image", args, newRun({ resumed: run.checkpoints.at(-1) }));
  expect(machine.disk.state).toBe("written");
  expect(machine.events.filter((type) => type === "command:write_image")).toHaveLength(1);
});

test("waits for the control plane to give the config drive", async () => {
  const { site, machine, args } = await bootAgent();
  site.plane.routes[CONFIG_DRIVE] = (response) => {
    site.plane.routes[CONFIG_DRIVE] = DRIVE;
    response.destroy();
  };
  await site.command("agent.write-image", args);
  expect(machine.disk.configDrive.includes("drive-secret")).toBe(true);
});

test("fails with the agent's own words, and does not talk to an agent with another certificate", async () => {
  const { site, machine, args } = await bootAgent();
  const hinted = { ...node, properties: { root_device: { serial: "absent" } } };
  await expect(site.command("agent.write-image", { ...args, node: hinted })).rejects.toThrow(
    /No suitable device/,
  );
  const agent = { ...args.agent, ca: (await createCertificate("another")).cert };
  await expect(site.command("agent.sync", { agent })).rejects.toMatchObject(
    failure("failed", /TLS certificate/),
  );
  expect(machine.events).not.toContain("command:sync");
});
