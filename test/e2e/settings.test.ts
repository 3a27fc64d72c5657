import { expect, test } from "vitest";
import { until, useSite } from "../support/site.ts";

const site = useSite({
  size: 8,
  settings: {
    automated_clean: false,
    clean_step_priorities: { "deploy.erase_devices": 0, "deploy.erase_pstore": 100, "deploy.burnin_cpu": 5 },
    deploy_step_priorities: { "deploy.erase_devices_metadata": 90 },
    disk_erasure: { ata_secure_erase: false },
    collect_ramdisk_logs: "always",
    default_boot_mode: "bios",
  },
});

test("automated_clean off skips cleaning for a node that does not say otherwise", async () => {
  const machine = await site.prepare();
  expect(await site.node(machine)).toMatchObject({ provision_state: "available" });
  expect(machine.events).toEqual([]);
});

test("clean_step_priorities turns steps on and off, and orders them", async () => {
  const machine = await site.prepare(["provide"], { automated_clean: true });
  expect(machine.events.flatMap((type) => /^command:(.*)/.exec(type)?.[1] ?? [])).toEqual([
    "get_clean_steps",
    "erase_pstore",
    "erase_devices_metadata",
    "burnin_cpu",
    "collect_system_logs",
    "sync",
  ]);
});

test("default_boot_mode is set on a machine whose own mode has never been read", async () => {
  const machine = site.takeMachine("uefi");
  const { name, driverInfo, mac } = machine;
  // Before version 1.11 a new node is available at once, with no verification.
  const fields = { name, driver: "redfish", driver_info: driverInfo, instance_info: site.image() };
  const { uuid } = await site.rackwire.enrol(fields, { version: "1.10" });
  await site.rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: mac });

  expect(await site.rackwire.provision(name, "active")).toMatchObject({ provision_state: "active" });
  await until(() => machine.booted);
  expect(machine.bootMode).toBe("bios");
  expect(machine.events).not.toContain("command:install_bootloader");
});

test("a machine whose BMC reports its mode keeps it, whatever default_boot_mode says", async () => {
  const machine = await site.prepare(["provide", "active"], {}, site.takeMachine("uefi"));
  expect(machine.bootMode).toBe("uefi");
  expect(machine.events).toContain("command:install_bootloader");
});

test("deploy_step_priorities turns on a step of the agent's", async () => {
  const { events } = await site.prepare(["provide", "active"]);
  expect(events.filter((type) => /^command:(erase|write)/.test(type))).toEqual([
    "command:erase_devices_metadata",
    "command:write_image",
  ]);
});

test("disk_erasure reaches the agent", async () => {
  const machine = await site.prepare([]);
  await site.rackwire.provision(machine.name, "clean", {
    clean_steps: [{ interface: "deploy", step: "erase_devices" }],
  });
  expect(machine.hardware.erasure).toBe("overwritten");
});
