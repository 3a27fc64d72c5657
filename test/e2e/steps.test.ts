/** Chosen steps on a machine with a BMC and an agent. Each test has its own machine, so they run together. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { FIRMWARE_PASSWORD } from "../../agent-bridge/simulator/agent/hardware-steps.ts";
import { until, useSite } from "../support/site.ts";
import { MIRROR, step } from "../support/steps.ts";

const site = useSite({ size: 28, settings: { automated_clean: false } });
const { rackwire } = site;

const ran = ({ events }) =>
  events.flatMap((type) => /^command:(?!get_|sync|collect)(.*)/.exec(type)?.[1] ?? []);
const boots = ({ events }) => events.filter((type) => type === "lookup").length;
const clean = ({ name }, clean_steps, more = {}) =>
  rackwire.provision(name, "clean", { clean_steps, ...more });
const service = ({ name }, service_steps) => rackwire.provision(name, "service", { service_steps });
const update = (password = FIRMWARE_PASSWORD) => step("deploy.update_firmware", { args: { password } });
const CLEANED = { provision_state: "manageable", last_error: null, clean_step: {} };

async function withVendorSteps(verbs = [], fields = {}) {
  const machine = await site.prepare(verbs, fields);
  machine.hardware.vendorVersion = 1;
  return machine;
}

async function stuckAt(machine, name, target, more) {
  const hold = site.hold(machine, `command:${name}`);
  await site.begin(machine, target, more);
  await hold.reached();
  return hold;
}

describe.concurrent("manual cleaning", () => {
  test("runs the agent's steps in the order given, with their arguments, and holds in the ramdisk", async ({
    expect,
  }) => {
    const machine = await site.prepare([]);
    const args = { match_patterns: ["^old"] };
    const steps = [
      step("deploy.clean_uefi_nvram", { args }),
      step("deploy.hold"),
      step("deploy.erase_devices"),
    ];
    const held = await clean(machine, steps);
    expect(held).toMatchObject({
      provision_state: "clean hold",
      driver_internal_info: { clean_steps: steps, clean_step_index: 1 },
    });
    expect(machine.agent.commands.at(-1).params.step.args).toEqual(args);

    expect(await rackwire.provision(machine.name, "unhold")).toMatchObject(CLEANED);
    expect(ran(machine)).toEqual(["clean_uefi_nvram", "erase_devices"]);
    expect(machine).toMatchObject({ power: "off", hardware: { erasure: "secure" } });
  });

  test.for([
    [step("deploy.polish"), "does not support this clean step: deploy.polish"],
    [step("deploy.erase_devices", { args: { fast: true } }), "unexpected arguments: fast"],
    [step("deploy.update_firmware"), "missing these required arguments: password"],
  ])("runs none if the agent refuses %j", async ([wrong, cause], { expect }) => {
    const machine = await withVendorSteps();
    expect(await clean(machine, [step("deploy.erase_pstore"), wrong])).toMatchObject({
      provision_state: "clean failed",
      maintenance: false,
      last_error: expect.stringContaining(cause),
    });
    expect([ran(machine), machine.power]).toEqual([[], "off"]);
  });

  test("with disable_ramdisk boots no agent, and refuses a step that needs one", async ({ expect }) => {
    const machine = await site.prepare([]);
    expect(await clean(machine, [step("power.power_on")], { disable_ramdisk: true })).toMatchObject(CLEANED);
    const failed = await clean(machine, [step("deploy.erase_devices")], { disable_ramdisk: true });
    expect(failed.last_error).toContain("deploy.erase_devices requires booting a ramdisk");
    expect([machine.power, boots(machine)]).toEqual(["on", 0]);
  });

  test("brings the agent back after power steps", async ({ expect }) => {
    const machine = await site.prepare([]);
    const titles = ["power.reboot", "deploy.erase_pstore", "power.power_off", "deploy.burnin_cpu"];
    expect(
      await clean(
        machine,
        titles.map((title) => step(title)),
      ),
    ).toMatchObject(CLEANED);
    expect([ran(machine), boots(machine)]).toEqual([["erase_pstore", "burnin_cpu"], 3]);
  });

  test("mixes the BMC's steps, which restart the machine, with the agent's", async ({ expect }) => {
    const machine = await site.prepare([]);
    const steps = [step("deploy.erase_pstore"), step("bios.factory_reset"), step("deploy.erase_devices")];
    expect(await clean(machine, steps)).toMatchObject(CLEANED);
    expect([ran(machine), boots(machine)]).toEqual([["erase_pstore", "erase_devices"], 2]);
  });

  test("lets a step that is not abortable end, with its reboot, before an abort", async ({ expect }) => {
    const machine = await withVendorSteps();
    const hold = await stuckAt(machine, "update_firmware", "clean", {
      clean_steps: [update(), step("deploy.erase_devices")],
    });
    await site.begin(machine, "abort");
    expect(await site.node(machine)).toMatchObject({
      provision_state: "clean wait",
      clean_step: { abort_after: true },
    });
    hold.release();
    expect((await rackwire.settled(machine.name)).provision_state).toBe("clean failed");
    expect([ran(machine), boots(machine)]).toEqual([["update_firmware"], 2]);
  });

  test("keeps a step's secret out of every answer, log and file, even when the agent quotes it", async ({
    expect,
  }) => {
    const secret = "a-wrong-firmware-password";
    const machine = await withVendorSteps();
    const hold = await stuckAt(machine, "update_firmware", "clean", { clean_steps: [update(secret)] });
    const during = await site.node(machine);
    hold.release();
    const after = await rackwire.settled(machine.name);
    expect(during.clean_step.args).toEqual({ password: "******" });
    expect(after.last_error).toContain("flashtool --password *** exited");

    const files = [join(rackwire.state, "data"), site.bridge.state].flatMap((folder) =>
      readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && /(sqlite|wal|jsonl)$/.test(entry.name))
        .map((entry) => join(entry.parentPath, entry.name))
        .filter((path) => /d1|journal/i.test(path))
        .map((path) => readFileSync(path, "latin1")),
    );
    expect(files.filter((text) => text.includes("flashtool")).length).toBeGreaterThanOrEqual(2);
    const history = await rackwire.ok("GET", `/v1/nodes/${machine.name}/history?detail=true`);
    const outputs = [rackwire.process.output(), site.bridge.process.output()];
    const seen = [during, after, history, await rackwire.changes(machine.uuid), outputs, files];
    expect(seen.map((each) => JSON.stringify(each).includes(secret))).toEqual(seen.map(() => false));
  });
});

describe.concurrent("a restart in mid-step", () => {
  test("that a vendor's step makes ends that step, and the next runs under the new hardware manager", async ({
    expect,
  }) => {
    const machine = await withVendorSteps();
    expect(
      await clean(machine, [step("deploy.flash_and_restart"), step("deploy.erase_devices")]),
    ).toMatchObject(CLEANED);
    // The agent refuses the first try, since its version has changed.
    expect(ran(machine)).toEqual(["flash_and_restart", "erase_devices", "erase_devices"]);
    expect(machine.hardware).toMatchObject({ vendorVersion: 2, erasure: "secure" });
  });

  test.for([
    ["erase_devices", "clean", [], { clean_steps: [step("deploy.erase_devices")] }, "manageable"],
    ["write_image", "active", ["provide"], {}, "active"],
  ])("that cuts %s short repeats it", async ([name, target, verbs, more, provision_state], { expect }) => {
    const machine = await site.prepare(verbs);
    const hold = await stuckAt(machine, name, target, more);
    await machine.restart();
    hold.release();
    expect(await rackwire.settled(machine.name)).toMatchObject({ provision_state, last_error: null });
    expect(ran(machine).filter((each) => each === name)).toHaveLength(2);
  });

  test("is not believed while the agent still answers", async ({ expect }) => {
    const machine = await site.prepare([]);
    await clean(machine, [step("deploy.hold")]);
    const { config } = await (
      await fetch(`${site.bootUrl}/v1/lookup?addresses=${machine.mac}`, {
        headers: { "X-OpenStack-Ironic-API-Version": "1.62" },
      })
    ).json();
    expect(config.agent_token).toBe("******");
    expect(await rackwire.provision(machine.name, "unhold")).toMatchObject(CLEANED);
  });

  test("that changes the hardware managers starts automated cleaning over", async ({ expect }) => {
    const machine = await withVendorSteps([], { automated_clean: true });
    const hold = site.hold(machine, "command-done:erase_devices_metadata");
    await site.begin(machine, "provide");
    await hold.reached();
    machine.hardware.vendorVersion++;
    hold.release();
    expect((await rackwire.settled(machine.name)).provision_state).toBe("available");
    expect(ran(machine)).toEqual([
      "erase_devices_metadata",
      "erase_devices",
      "erase_devices_metadata",
      "erase_devices",
    ]);
  });
});

describe.concurrent("software RAID", () => {
  const fields = { raid_interface: "agent", properties: { capabilities: "boot_mode:uefi" } };
  const target = ({ name }, config) => rackwire.ok("PUT", `/v1/nodes/${name}/states/raid`, config);

  test("is built by cleaning, takes the image, and is deleted again", async ({ expect }) => {
    const machine = await site.prepare([], fields);
    await target(machine, {
      logical_disks: [...MIRROR.logical_disks, { size_gb: "MAX", raid_level: "0", controller: "software" }],
    });
    expect(
      await clean(machine, [step("raid.create_configuration", { args: { create_nonroot_volumes: false } })]),
    ).toMatchObject({
      ...CLEANED,
      raid_config: MIRROR,
      properties: { local_gb: 100, capabilities: "boot_mode:uefi,raid_level:1" },
    });
    expect(machine.hardware.raid).toEqual(["1"]);

    for (const verb of ["provide", "active"]) await rackwire.provision(machine.name, verb);
    expect(machine.disk.device).toBe("/dev/md0");
    await site.patch(machine, "/properties/root_device", { name: "/dev/md0" });
    const { raid_config, properties } = await service(machine, [step("raid.delete_configuration")]);
    expect([raid_config, properties.root_device, machine.hardware.raid]).toEqual([{}, undefined, undefined]);
  });

  test("fails with no target before the machine is touched, and with one that the agent passes over", async ({
    expect,
  }) => {
    const machine = await site.prepare([], fields);
    const create = () => clean(machine, [step("raid.create_configuration")]);
    expect((await create()).last_error).toContain("no target RAID configuration");
    expect(machine.events).toEqual([]);
    await rackwire.provision(machine.name, "manage");
    await target(machine, { logical_disks: [{ size_gb: 10, raid_level: "1" }] });
    expect((await create()).last_error).toContain("The agent built no RAID");
  });

  test("is built by a deploy template, among the request's steps and the core ones by priority", async ({
    expect,
  }) => {
    const name = "CUSTOM_MIRRORED";
    const steps = [step("raid.apply_configuration", { args: { raid_config: MIRROR }, priority: 90 })];
    await rackwire.ok("POST", "/v1/deploy_templates", { name, steps });
    const machine = await site.prepare(["provide"], {
      ...fields,
      instance_info: { ...site.image(), traits: [name] },
    });
    await rackwire.ok("PUT", `/v1/nodes/${machine.name}/traits/${name}`);
    const deploy_steps = [step("deploy.inject_files", { args: { files: [] }, priority: 70 })];
    expect(await rackwire.provision(machine.name, "active", { deploy_steps })).toMatchObject({
      provision_state: "active",
      raid_config: MIRROR,
    });
    expect(ran(machine)).toEqual([
      "apply_configuration",
      "write_image",
      "inject_files",
      "install_bootloader",
    ]);
  });
});

test.concurrent("a deploy step of the agent's is refused at a priority where no agent runs", async ({
  expect,
}) => {
  const machine = await site.prepare();
  for (const priority of [40, 101]) {
    const deploy_steps = [step("deploy.inject_files", { args: {}, priority })];
    expect((await rackwire.provision(machine.name, "active", { deploy_steps })).last_error).toContain(
      "from 41 to 99",
    );
  }
  expect(machine.events).toEqual([]);
});

describe.concurrent("servicing", () => {
  test("runs a runbook in the ramdisk, and boots the instance again", async ({ expect }) => {
    const runbook = await rackwire.ok("POST", "/v1/runbooks", {
      name: "burn",
      steps: [step("deploy.burnin_cpu", { order: 1 })],
    });
    await rackwire.ok("PUT", `/v1/runbooks/${runbook.uuid}/traits/CUSTOM_HOT`);
    const machine = await site.prepare(["provide", "active"]);
    await rackwire.ok("PUT", `/v1/nodes/${machine.name}/traits/CUSTOM_HOT`);
    expect(await rackwire.provision(machine.name, "service", { runbook: "burn" })).toMatchObject({
      provision_state: "active",
      last_error: null,
    });
    expect(ran(machine).at(-1)).toBe("burnin_cpu");
    await until(() => machine.booted);
  });

  test("that fails in a step stays in the ramdisk until it is aborted", async ({ expect }) => {
    const machine = await withVendorSteps(["provide", "active"]);
    expect(await service(machine, [update("wrong")])).toMatchObject({
      provision_state: "service failed",
      fault: "service failure",
    });
    expect(machine.running).toBe("agent");
    await rackwire.ok("DELETE", `/v1/nodes/${machine.name}/maintenance`);
    expect((await rackwire.provision(machine.name, "abort")).provision_state).toBe("active");
    await until(() => machine.booted);
  });

  test("that holds in the ramdisk can be replaced by one that needs none", async ({ expect }) => {
    const machine = await site.prepare(["provide", "active"]);
    await service(machine, [step("deploy.burnin_cpu"), step("deploy.hold")]);
    expect((await service(machine, [step("deploy.wait")])).provision_state).toBe("active");
    await until(() => machine.booted);
  });

  test("that names a step which the agent lacks boots the instance again at once", async ({ expect }) => {
    const machine = await site.prepare(["provide", "active"]);
    expect(await service(machine, [step("deploy.erase_devices")])).toMatchObject({
      provision_state: "service failed",
      maintenance: false,
    });
    await until(() => machine.booted);
  });
});
