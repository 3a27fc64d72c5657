/** What `rackwire ramdisk build` refuses before it starts. The lab runs the build itself. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ramdiskCommand } from "../../cli/ramdisk-command.ts";

const folder = mkdtempSync(join(tmpdir(), "rackwire-ramdisk-"));
const target = join(folder, "out");
afterAll(() => rmSync(folder, { recursive: true }));

const KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHJhY2t3aXJlIHRlc3Qga2V5LCBtYWRlIHVwLi4u ops@example.com";
const LACKS_PROGRAMS = /apt install mmdebstrap cpio zstd util-linux$/;

/** With no program on its PATH, a build that passes the checks goes no further. */
async function refusalOf(directory: string, ...options: string[]): Promise<string> {
  const command = ramdiskCommand({ PATH: folder });
  for (const each of command.commands) each.exitOverride().configureOutput({ writeErr() {} });
  const failure = await command
    .parseAsync(["build", directory, ...options], { from: "user" })
    .catch((e) => e);
  expect(existsSync(target)).toBe(false);
  return failure.message;
}

function withKeys(text: string): Promise<string> {
  writeFileSync(join(folder, "keys"), text);
  return refusalOf(target, "--ssh-key", join(folder, "keys"));
}

test("names the packages that the host lacks", async () => {
  expect(await refusalOf(target, "--packages", "lldpd,g++", "--suite", "sid")).toMatch(LACKS_PROGRAMS);
});

test.each([
  [["--suite", "trixie; true"], /a name such as trixie/],
  [["--packages", "vim,$(id)"], /Debian package names/],
  [["--packages", "vim,"], /Debian package names/],
  [["--architecture", "riscv64"], /amd64, arm64/],
  [["--vm-only", "--firmware"], /cannot be used with/],
  [["--mirror", "deb http://127.0.0.1/ trixie main"], /--mirror must be an http: or https: URL/],
  [["--api-url", "http://127.0.0.1:6386 init=/bin/sh"], /--api-url must be/],
  [["--kernel-arguments", "quiet\nlabel other"], /one line/],
  [["--kernel-arguments", "ipa-api-url=http://127.0.0.1"], /--api-url/],
])("refuses %j", async (options, message) => {
  expect(await refusalOf(target, ...options)).toMatch(message);
});

test("does not repeat the password in a URL that it refuses", async () => {
  const message = await refusalOf(target, "--mirror", "http://ops:hunter2@127.0.0.1/debian");
  expect(message).toMatch(/no credentials/);
  expect(message).not.toContain("hunter2");
});

test("replaces no ramdisk", async () => {
  const used = join(folder, "used");
  mkdirSync(used);
  writeFileSync(join(used, "ipa.kernel"), "");
  for (const path of [used, join(used, "ipa.kernel")])
    expect(await refusalOf(path)).toMatch(/is not an empty directory/);
  expect(readdirSync(used)).toEqual(["ipa.kernel"]);
});

test("takes public keys as Windows saves them, with comments and options", async () => {
  expect(await withKeys(`\ufeff# ops\r\n\r\n${KEY}\r\nfrom="10.0.0.0/8" ${KEY}`)).toMatch(LACKS_PROGRAMS);
});

test.each([
  ["an empty file", ""],
  ["a private key", "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjE=\n"],
  ["a key that an editor has wrapped", KEY.replace("IHJh", "IHJh\n")],
])("refuses %s for --ssh-key, and does not quote it", async (_name, text) => {
  expect(await withKeys(text)).toMatch(/keys: It must hold OpenSSH public keys[^\n]* does\.$/);
});
