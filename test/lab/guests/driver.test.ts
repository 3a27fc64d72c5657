/** The kvm driver against real QEMU. These guests have no OS, and no NIC. */
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { afterAll, afterEach, beforeEach, describe, expect, it } from "vitest";
import { hostConfig } from "../../../agent-bridge/hypervisor/config.ts";
import { KvmDriver } from "../../../agent-bridge/hypervisor/kvm/driver.ts";
import { createLog } from "../../../agent-bridge/log.ts";
import { temporaryFolder, until } from "../ovn/processes.ts";
import { copiesOf } from "./hosts.ts";

const folder = temporaryFolder("rackwire-kvm-");
const [disks, boot] = ["disks", "boot"].map((name) => join(folder.path, name));
for (const each of [disks, boot]) mkdirSync(each);
const { signal } = new AbortController();
const host = {
  config: v.parse(hostConfig, {
    address: "192.0.2.1",
    file_storage_paths: [disks],
    boot_paths: [boot],
    links: ["absent0"],
  }),
  // Longer than a socket's path may be.
  directory: join(folder.path, "state-".repeat(20)),
  log: createLog(() => {}),
};

function newDisk(name = crypto.randomUUID()) {
  const path = join(disks, name);
  writeFileSync(path, Buffer.alloc(2 ** 20));
  return { uuid: crypto.randomUUID(), size: 1, readOnly: false, volume: { type: "file", path } };
}

const iso = join(boot, "empty.iso");
writeFileSync(iso, Buffer.alloc(2 ** 16));

let driver;
let uuid;
const guest = (hvparams = {}, more = {}) => ({
  ...{ uuid, name: "guest", hypervisor: "kvm", memory: 32, vcpus: 1, disks: [], nics: [] },
  hvparams: { kvm_flag: "disabled", ...hvparams },
  ...more,
});
const start = (...args) => driver.start(guest(...args), true, signal);
const qmp = (...args) => driver.find(uuid).execute(...args);
const state = async () => (await driver.list())[0]?.state;
const blocks = async () => (await qmp("query-block")).map(({ inserted }) => inserted);

beforeEach(async () => {
  uuid = crypto.randomUUID();
  driver = await KvmDriver.open(host);
});
afterEach(async () => {
  await driver.stop(uuid, 0, signal);
  await driver.close();
  expect(copiesOf(uuid)).toBe(0);
  expect(readdirSync(join(host.directory, "kvm"))).toEqual([]);
});
afterAll(() => folder.remove());

describe("a guest", () => {
  it("is started once however often it is asked for, and is found again by the next bridge", async () => {
    await Promise.all([start(), start()]);
    expect(await state()).toBe("paused");
    await driver.close();
    driver = await KvmDriver.open(host);
    await driver.start(guest(), false, signal);
    expect(await driver.list()).toEqual([{ uuid, state: "running", memory: 32, vcpus: 1 }]);
    expect(driver.runtime(uuid).machine).toMatch(/^pc-i440fx-\d/);
    expect(copiesOf(uuid)).toBe(1);
  });

  it("is ended when it ignores the power button for the whole timeout", async () => {
    await driver.start(guest(), false, signal);
    const pressed = once(driver.find(uuid).events, "POWERDOWN");
    await driver.stop(uuid, 1, signal);
    await pressed;
    expect(await driver.list()).toEqual([]);
  });

  it("is cleared up after QEMU is killed", async () => {
    await start();
    const { directory } = driver.find(uuid);
    process.kill(Number(readFileSync(join(directory, "qemu.pid"), "utf8")), "SIGKILL");
    await until("its folder is gone", async () => (await state()) === undefined && !existsSync(directory));
  });

  it("comes back from a soft reboot as it ran", async () => {
    await start({}, { disks: [newDisk()] });
    const before = driver.find(uuid);
    await driver.restart(uuid, 0, signal);
    expect([before.isGone(), driver.runtime(uuid), await state()]).toEqual([true, before.runtime, "running"]);
  });

  it("is spared by an eviction that rests on an earlier sighting", async () => {
    const earlier = Date.now() - 1;
    await start();
    await driver.evict(uuid, earlier, signal);
    expect(await state()).toBe("paused");
    await driver.evict(uuid, Date.now(), signal);
    expect(await state()).toBeUndefined();
  });

  it("is not set going while it waits for a migration", async () => {
    await start();
    const runtime = driver.runtime(uuid);
    await driver.stop(uuid, 0, signal);
    await driver.receive(runtime, guest(), signal);
    await expect(driver.start(guest(), false, signal)).rejects.toThrow(/migration/);
    expect(await driver.find(uuid).status()).toBe("inmigrate");
  });

  it("shows its screen, and gives its serial console to whoever came last", async () => {
    await start();
    const screen = await driver.openConsole(uuid, "vnc", signal);
    expect(String(await once(screen, "data"))).toMatch(/^RFB 003/);
    expect(await state()).toBe("running");
    const first = await driver.openConsole(uuid, "serial", signal);
    await driver.openConsole(uuid, "serial", signal);
    expect(first.errored.message).toMatch(/taken the console/);
  });
});

describe("disks", () => {
  it("are raw, whatever their names and contents say, and grow", async () => {
    const disk = newDisk('a,driver=qcow2 "b"');
    writeFileSync(disk.volume.path, "QFI\xfb\0\0\0\x03", { encoding: "latin1", flag: "r+" });
    await start({}, { disks: [disk] });
    truncateSync(disk.volume.path, 3 * 2 ** 20);
    await driver.resizeDisk(uuid, { ...disk, size: 3 });
    expect(await blocks()).toMatchObject([
      { drv: "raw", file: disk.volume.path, image: { "virtual-size": 3 * 2 ** 20 } },
    ]);
  });

  it("are plugged in and out, and one that is refused leaves nothing", async () => {
    await start({ disk_type: "scsi", scsi_controller_type: "virtio-scsi-pci" });
    const disk = newDisk();
    for (const _twice of [1, 2]) await driver.plug(uuid, { disk }, signal);
    const outside = { ...newDisk(), volume: { type: "file", path: iso } };
    await expect(driver.plug(uuid, { disk: outside }, signal)).rejects.toThrow(/not acceptable/);
    expect([(await blocks()).length, driver.runtime(uuid).guest.disks]).toEqual([1, [disk]]);
    for (const _twice of [1, 2]) await driver.unplug(uuid, disk.uuid, signal);
    expect([await qmp("query-named-block-nodes"), driver.runtime(uuid).places]).toEqual([[], {}]);
  });

  it("include cloud-init's seed, which the runtime does not show", async () => {
    await start({}, { seed: { "user-data": "#cloud-config secret" } });
    expect(await blocks()).toMatchObject([{ ro: true, file: "seed.iso" }]);
    expect(readFileSync(join(driver.find(uuid).directory, "seed.iso"), "latin1")).toMatch(
      /cidata.*#cloud-config secret/s,
    );
    expect(JSON.stringify(driver.runtime(uuid))).not.toContain("secret");
  });
});

describe("parameters", () => {
  const images = { cdrom_image_path: iso, cdrom2_image_path: iso };
  it.each([
    [{ ...images, disk_type: "ide", vga: "cirrus", acpi: false }, ["ide-hd", "ide-cd", "cirrus-vga"]],
    [
      { ...images, disk_type: "scsi", boot_order: "cdrom", usb_mouse: "tablet" },
      ["lsi53c895a", "scsi-cd", "ide-cd", "usb-tablet"],
    ],
    [
      { disk_type: "scsi-hd", scsi_controller_type: "megasas", vga: "vmware", keymap: "de" },
      ["megasas", "scsi-hd", "vmware-svga"],
    ],
    [
      { ...images, machine_version: "q35", cdrom_disk_type: "ide", use_guest_agent: true },
      ["ich9-ahci", "ide-cd", "virtserialport"],
    ],
    [
      {
        cpu_type: "qemu64,+aes",
        cpu_cores: 2,
        disk_cache: "writethrough",
        disk_discard: "unmap",
        use_localtime: true,
        vga: "virtio",
      },
      ["virtio-blk-pci", "virtio-vga"],
    ],
  ])("%j give QEMU these devices", async (hvparams, devices) => {
    await start(hvparams, { disks: [newDisk()], vcpus: 2 });
    const tree = await qmp("human-monitor-command", { "command-line": "info qtree" });
    for (const device of devices) expect(tree).toContain(`dev: ${device},`);
  });

  symlinkSync(join(disks, "secret"), join(boot, "link"));
  writeFileSync(join(disks, "secret"), "");
  const nic = {
    uuid: crypto.randomUUID(),
    mac: "aa:00:00:00:00:01",
    ip: null,
    mode: "bridged",
    link: "br0",
    vlan: "",
  };
  it.each([
    [{ kvm_extra: "-snapshot" }, {}, /kvm_extra.*does not support/],
    [{ cpu_type: "-snapshot" }, {}, /cpu_type/],
    [{ machine_version: "pc,dumpdtb=out" }, {}, /machine_version/],
    [{ kernel_path: join(disks, "secret") }, {}, /Check boot_paths/],
    [{ cdrom_image_path: join(boot, "link") }, {}, /Check boot_paths/],
    [{ cdrom_image_path: `${boot}/../disks/secret` }, {}, /normalized/],
    [{ boot_order: "cdrom" }, {}, /without an ISO/],
    [{}, { nics: [nic] }, /Check links/],
    [{ cpu_type: "none-such" }, {}, /QEMU did not start.*none-such/],
  ])("%j %j are refused, and leave nothing", async (hvparams, more, message) => {
    await expect(start(hvparams, more)).rejects.toThrow(message);
    expect(await driver.list()).toEqual([]);
  });

  it("are checked against the host without a start", async () => {
    await driver.check(guest({ cdrom_image_path: iso }));
    await expect(driver.check(guest({ kernel_path: join(boot, "none") }))).rejects.toThrow(
      /Check boot_paths/,
    );
    await expect(driver.check(guest({}, { nics: [{ ...nic, link: "absent0" }] }))).rejects.toThrow(
      /does not exist/,
    );
  });
});
