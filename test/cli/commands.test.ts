import { describe, expect, test } from "vitest";
import { BRIDGE_NAME, until, useSite } from "../support/site.ts";

const site = useSite({ size: 4 });
const run = (...args) => site.rackwire.command(...args);
const failure = (message) => ({ code: 1, output: expect.stringMatching(message) });

describe("rackwire provision", () => {
  test("takes a node from enroll to active with the given image, and shows its steps", async () => {
    const machine = await site.enrol(undefined, { instance_info: {} });
    const { url, sha256 } = site.rack.images.disk;
    const hold = site.hold(machine, "command-done:write_image");
    const provision = site.rackwire.launch("provision", machine.name, "--image", url, "--checksum", sha256);
    await provision.waitFor(/\d s {2}wait call-back +write_image\n/);
    hold.release();
    expect(await provision.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/sim-1 is active\.\n$/),
    });
    expect(machine.events).toContain("command-done:erase_devices");
    expect((await until(() => machine.booted)).sha256).toBe(sha256);

    expect(await run("provision", machine.name)).toMatchObject({ code: 0, stdout: "sim-1 is active.\n" });
    expect(await run("provision", machine.name, "--image", url)).toMatchObject(failure(/active already/));
  });

  test("fails with the node's error, and goes on from there when run again", async () => {
    const machine = await site.enrol(undefined, { automated_clean: false });
    const withChecksum = (checksum) => run("provision", machine.name, "--checksum", checksum);
    expect(await withChecksum("0".repeat(64))).toMatchObject(
      failure(/rackwire: Deployment failed .*checksum/),
    );
    expect(await withChecksum(site.rack.images.disk.sha256)).toMatchObject({ code: 0 });
  });

  test("names a node that does not exist", async () => {
    expect(await run("provision", "absent")).toMatchObject(
      failure(/^rackwire: Node absent could not be found/),
    );
  });

  test("says at once that the node's bridge is away", async () => {
    const machine = await site.enrol();
    await site.bridge.kill();
    await until(async () => (await site.node(machine)).conductor === null);
    const result = await run("provision", machine.name);
    await site.bridge.start();
    expect(result).toMatchObject(failure(/no bridge that serves this node is connected/));
  });
});

describe("rackwire bridge", () => {
  const accepts = async (token) => {
    const auth = { Authorization: `Bearer ${token}` };
    return (
      (await site.rackwire.request("GET", "/rackwire/v1/uplink/machines", undefined, { auth })).status === 200
    );
  };

  test("creates, lists, rotates and revokes, and prints only a token on standard output", async () => {
    const first = (await run("bridge", "create", "site-b", "--conductor-group", "hall-2")).stdout;
    expect(first).toMatch(/^\S+\n$/);
    expect(await accepts(first.trim())).toBe(true);
    const { stdout: table } = await run("bridge", "list");
    expect(table).toMatch(/site-a.*true.*redfish, idrac, ipmi/);
    expect(table).toMatch(/site-b.*hall-2.*false/);

    const second = (await run("bridge", "rotate", "site-b")).stdout;
    expect([await accepts(first.trim()), await accepts(second.trim())]).toEqual([false, true]);
    expect(await run("bridge", "revoke", "site-b")).toMatchObject({ code: 0 });
    expect(await accepts(second.trim())).toBe(false);
  });

  test.each([
    ["create", BRIDGE_NAME, /already exists/],
    ["create", "no spaces", /expected letters, digits/],
    ["rotate", "absent", /Bridge absent could not be found/],
    ["revoke", "absent", /Bridge absent could not be found/],
  ])("%s %s says why it cannot", async (action, name, message) => {
    expect(await run("bridge", action, name)).toMatchObject({ ...failure(message), stdout: "" });
  });
});

describe("rackwire settings", () => {
  const settings = async (...args) => JSON.parse((await run("settings", ...args)).stdout);

  test("takes JSON and plain text, and null for the default", async () => {
    await settings(
      "default_boot_mode=bios",
      "automated_clean=false",
      'clean_step_priorities={"deploy.x": 1}',
    );
    expect(await settings()).toMatchObject({
      default_boot_mode: "bios",
      automated_clean: false,
      clean_step_priorities: { "deploy.x": 1 },
    });
    expect(await settings("default_boot_mode=null")).toMatchObject({
      default_boot_mode: "uefi",
      automated_clean: false,
    });
  });

  test.each([
    ["colour=red", /no setting colour\. They are: .*automated_clean/],
    ["power_timeout_seconds=soon", /power_timeout_seconds/],
    ["automated_clean", /not of the form name=value/],
  ])("refuses %s, and changes nothing else", async (assignment, message) => {
    expect(await run("settings", "download_timeout_seconds=7", assignment)).toMatchObject(failure(message));
    expect((await site.rackwire.ok("GET", "/rackwire/v1/settings")).download_timeout_seconds).not.toBe(7);
  });
});
