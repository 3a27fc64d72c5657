/** Reads the ISO with other people's tools. The lab boots it. */
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { readParts } from "../../../agent-bridge/images/parts.ts";
import { bootIso } from "../../../agent-bridge/media/boot-iso.ts";
import { findLoaders } from "../../../agent-bridge/media/loaders.ts";
import { writeSimulatedLoaders } from "../../../agent-bridge/simulator/loaders.ts";
import { failure, temporaryDirectory } from "../../agent-bridge/provisioning-site.ts";

const SECTOR = 2048;
const CONTENT = { kernel: randomBytes(5000), ramdisk: randomBytes(70_001) };

async function build(more = {}) {
  const directory = writeSimulatedLoaders(temporaryDirectory());
  const file = (name, content) => {
    writeFileSync(join(directory, name), content);
    return { path: join(directory, name), length: content.length };
  };
  const parts = bootIso({
    kernel: file("kernel", CONTENT.kernel),
    ramdisk: file("ramdisk", CONTENT.ramdisk),
    kernelArguments: `quiet key="a 'b"`,
    loaders: await findLoaders({ arm: false, modes: ["bios", "uefi"], directory }),
    ...more,
  });
  const image = await buffer(readParts(parts));
  const { path } = file("boot.iso", image);
  return { parts, image, path, isoinfo: (...args) => execFileSync("isoinfo", ["-i", path, ...args]) };
}

test("isolinux and systemd-boot find the same kernel, ramdisk and arguments", async () => {
  const { image, path, isoinfo } = await build({ networkData: "{}" });
  expect(isoinfo("-d").toString()).toMatch(/Volume id: config-2[\s\S]*El Torito[\s\S]*Bootid 88/);
  expect(isoinfo("-R", "-x", "/initrd").equals(CONTENT.ramdisk)).toBe(true);
  expect(isoinfo("-R", "-x", "/isolinux/isolinux.cfg").toString()).toContain(`append quiet key="a 'b"\n`);
  expect(isoinfo("-R", "-x", "/openstack/latest/network_data.json").toString()).toBe("{}");

  const catalog = image.readUInt32LE(17 * SECTOR + 71) * SECTOR;
  const partition = `${path}@@${image.readUInt32LE(catalog + 96 + 8) * SECTOR}`;
  const read = (name) => execFileSync("mtype", ["-i", partition, `::${name}`]);
  expect(read("/vmlinuz").equals(CONTENT.kernel)).toBe(true);
  expect(read("/initrd").equals(CONTENT.ramdisk)).toBe(true);
  expect(read("/EFI/BOOT/BOOTX64.EFI").toString()).toContain("simulated boot loader");
  expect(read("/loader/entries/boot.conf").toString()).toContain(`options quiet key="a 'b"\n`);
});

test("GRUB gets each argument as one quoted word", async () => {
  const { isoinfo } = await build({ bootloader: Buffer.alloc(SECTOR) });
  expect(isoinfo("-R", "-x", "/EFI/BOOT/grub.cfg").toString()).toContain(`/vmlinuz 'quiet' 'key=a '\\''b'\n`);
});

test("any range is the same bytes as the whole has there", async () => {
  const { parts, image } = await build();
  for (let start = 0; start < 400_000; start += 33_331) {
    const range = await buffer(readParts(parts, start, start + 40_000));
    expect(range.equals(image.subarray(start, start + 40_000))).toBe(true);
  }
});

test("a missing loader is named with its package", async () => {
  const wanted = { arm: false, modes: ["bios"], directory: temporaryDirectory() };
  await expect(findLoaders(wanted)).rejects.toMatchObject(failure("refused", /isolinux syslinux-common/));
});
