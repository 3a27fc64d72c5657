import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatIni, parseIni } from "../../../../src/cluster/backups/ini.ts";
import { readManifest } from "../../../../src/cluster/backups/manifest.ts";
import { hypervisorOverrides } from "../../../../src/cluster/parameters/checking.ts";

/** As Ganeti 3.1 writes it. */
const GANETIS = readFileSync(new URL("ganeti-config.ini", import.meta.url), "utf8");

test("Ganeti's own export is read, with hypervisor parameters that kvm takes", () => {
  const { hvparams, ...manifest } = readManifest(GANETIS);
  expect(manifest).toEqual({
    name: "web.example.com",
    os: "debootstrap+default",
    hypervisor: "kvm",
    tags: ["blue"],
    disks: [{ size: "1024", dump: "0c7e4f0a-91d2-4b7c-a3a5-6f1e2d3c4b5a" }],
    nics: [{ mac: "aa:00:00:12:34:56", mode: "bridged", link: "xen-br0" }],
    beparams: {
      always_failover: "False",
      auto_balance: "True",
      maxmem: "128",
      minmem: "128",
      spindle_use: "1",
      vcpus: "1",
    },
    osparams: { filesystem: "ext4" },
    privateParameters: { password: "pässword" },
  });
  expect(hypervisorOverrides("kvm", {}, hvparams, "instance")).toMatchObject({
    acpi: true,
    serial_speed: 38400,
  });
});

test.for([
  ["saved on Windows", `\uFEFF${GANETIS.replaceAll("\n", "\r\n")}`],
  ["with colons and capitals", GANETIS.replace(/^(\w+) =/gm, (_, key) => `${key.toUpperCase()}:`)],
  ["with comments", GANETIS.replaceAll("[", "# one\n; two\n[")],
])("it reads the same %s", ([, text]) => expect(readManifest(text)).toEqual(readManifest(GANETIS)));

test.for([
  ["", "lacks [export]"],
  [GANETIS.replace("version = 0", "version = 1"), "Wrong export version 1"],
  [GANETIS.replace("disk0_dump = ", "disk0_dump = ../"), "the name of a file beside it"],
  [GANETIS.replace("disk_count = 1", "disk_count = 2"), "describes 1 of 2 disks"],
  [GANETIS.replace("timestamp", "version"), "line 3 repeats a key"],
  [`title\n${GANETIS}`, "line 1 is neither"],
])("a damaged one is refused: %#", ([text, message]) => expect(() => readManifest(text)).toThrow(message));

test("no value can add a key or a section", () => {
  const note = "100%\n[instance]\nname = other";
  expect(parseIni(formatIni({ os: { note } }))).toEqual(new Map([["os", new Map([["note", note]])]]));
});
