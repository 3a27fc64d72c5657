/** What the bridge must manage on any BMC, judged by the machine's own state. */
import { expect } from "vitest";
import { GIB, ISO, MAC } from "./simulated.ts";

const MIRROR = { controller: "RAID1", raidType: "RAID1", drives: ["Disk0", "Disk1"], bytes: 100 * GIB };

/** As the control plane does, it restarts the machine for a change that is only staged. */
async function complete({ send, power }, { restart, task }) {
  if (restart || task) await power("reboot");
  if (task) await send("task.await", { task });
}

export const workouts = {
  async boot({ send, power, machine }) {
    for (const device of ["pxe", "cdrom"]) {
      await send("boot-device.set", { device, persistent: true, bootMode: "uefi" });
      await power("reboot");
      await power("reboot");
    }
    expect(machine).toMatchObject({ booted: ["pxe", "pxe", "cdrom", "cdrom"], boot: { mode: "uefi" } });
    await send("boot-mode.set", { mode: "bios" });
    expect(machine.boot.mode).toBe("bios");
  },

  async installedDisk({ send, power, machine }) {
    await send("boot-device.set", { device: "pxe", persistent: true });
    await send("boot-device.set", { device: "disk", persistent: true, installed: true });
    await power("on");
    expect(machine.booted).toEqual(["none"]);
  },

  async settings({ send, machine, state }) {
    await send("secure-boot.set", { enabled: true });
    await send("indicator.set", { component: "disk", name: "RAID1:Disk0", state: "blinking" });
    expect(machine).toMatchObject({ power: "off", boot: { secureBoot: true } });
    expect(Object.values(state.lights)).toEqual(["Blinking"]);
  },

  async media({ send, machine }) {
    await send("media.eject");
    for (const url of [`${ISO}?first`, ISO]) await send("media.insert", { type: "cdrom", url });
    expect(machine.boot.cdImage).toBe(ISO);
    expect((await send("media.get")).slots.filter(({ inserted }) => inserted)).toMatchObject([
      { image: ISO },
    ]);
    await send("media.eject", { types: ["cdrom"] });
    expect(machine.boot.cdImage).toBeUndefined();
  },

  async liveRamdisk({ send, power, machine }) {
    await send("media.insert", { type: "cdrom", url: ISO });
    await power("on");
    await send("media.eject", { powerOff: true });
    expect(machine.boot.cdImage).toBeUndefined();
    expect(await send("system.get")).toMatchObject({ health: "OK" });
  },

  async bios(site) {
    const attributes = { LogicalProc: "Disabled" };
    await complete(site, await site.send("bios.set", { attributes }));
    await site.send("bios.await", { attributes });
    expect(site.state.bios).toEqual(attributes);
    await complete(site, await site.send("bios.reset"));
    expect(site.state.bios).toEqual({});
  },

  async raid(site) {
    await complete(site, await site.send("volume.create", MIRROR));
    const [{ volumes }] = (await site.send("storage.get")).controllers;
    expect(volumes).toMatchObject([{ raidType: "RAID1", bytes: 100 * GIB, drives: MIRROR.drives }]);
    await complete(site, await site.send("volume.delete", { controller: "RAID1", volume: volumes[0].id }));
    expect(site.state.volumes).toEqual({});
  },

  async firmware(site) {
    for (const component of ["bmc", "bios"]) {
      await complete(site, await site.send("firmware.update", site.firmware(component, "2.0")));
      const check = { component, previous: "1.0.0", settleSeconds: 10 };
      expect(await site.send("firmware.await", check)).toEqual({ changed: true });
    }
    expect(site.state.firmware).toMatchObject({ bmc: "2.0", bios: "2.0" });
  },

  async inventory({ send }) {
    const { controllers, ...rest } = await send("inventory.get");
    expect(rest).toMatchObject({
      vendor: { serial: "TAG1" },
      bootMode: "uefi",
      cpu: { count: 8, architecture: "x86_64" },
      memoryMib: 16_384,
      nics: [{ mac: MAC, linkUp: true }],
    });
    expect(controllers[0].drives).toHaveLength(6);
    expect((await send("firmware.get")).components.map(({ component }) => component)).toEqual([
      "bios",
      "bmc",
      "nic:1",
    ]);
  },

  async errors({ send }) {
    await expect(send("bios.set", { attributes: { BootDelaySeconds: 61 } })).rejects.toThrow(
      /PropertyValueNotInList 61 is not an allowed value/,
    );
  },

  async bareMinimum({ send }) {
    expect(await send("system.get")).toMatchObject({ power: "off", secureBoot: null });
    expect(await send("bios.get")).toEqual({ settings: null });
    expect(await send("firmware.get")).toEqual({ components: [] });
    expect(await send("inventory.get")).toMatchObject({ memoryMib: null, controllers: [], nics: [] });
    await expect(send("media.insert", { type: "cdrom", url: ISO })).rejects.toMatchObject({
      kind: "refused",
    });
  },
};
