/** Hosts that are real bridges with the `fake` hypervisor, each with its own folders, and OS definitions for them. */
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { BridgeProcess } from "./bridge-process.ts";
import { Wiretap } from "./wiretap.ts";

const SCRIPTS = ["create", "export", "import", "rename", "verify"];
const LISTS = { ganeti_api_version: "20\n", "parameters.list": "" };

/** Each script keeps its environment in `<script>.env`, and then runs its text in `files`. Null leaves a file out. */
export function writeDefinition(folder, files = {}) {
  mkdirSync(folder, { recursive: true });
  const all = { ...LISTS, ...Object.fromEntries(SCRIPTS.map((name) => [name, ""])), ...files };
  for (const [name, text] of Object.entries(all).filter(([, text]) => text !== null)) {
    const script = `#!/bin/sh -e\ncat /proc/$$/environ >${name}.env\n${text}\n`;
    writeFileSync(join(folder, name), SCRIPTS.includes(name) ? script : text, { mode: 0o755 });
  }
}

class OsHost {
  wiretap = new Wiretap();
  bridge;

  constructor(root, name) {
    this.name = name;
    this.path = (...parts) => join(root, name, ...parts);
  }

  async start(rackwire, address, definitions, allow) {
    for (const [name, files] of Object.entries(definitions)) writeDefinition(this.path("os", name), files);
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: this.name });
    await this.wiretap.start(rackwire.url);
    const hypervisor = {
      name: this.name,
      address,
      hypervisors: ["fake"],
      memory_mb: 65536,
      cpus: 64,
      file_storage_paths: [{ path: "/srv/files", kept_in: this.path("files") }],
      os_search_path: [this.path("os")],
      built_in_oses: ["cloud-image", "noop"],
      export_dir: this.path("exports"),
    };
    this.bridge = new BridgeProcess({ url: this.wiretap.url, token, allow, hypervisor });
    await this.bridge.start();
    const hasJoined = async () =>
      (await rackwire.request("GET", `/2/nodes/${this.name}/role`)).status === 200;
    await vi.waitUntil(hasJoined, { timeout: 30_000 });
  }

  /** The files of an instance's disks, in order. */
  disksOf(instance) {
    return readdirSync(this.path("files", instance))
      .sort((one, other) => one.at(-1).localeCompare(other.at(-1)))
      .map((file) => this.path("files", instance, file));
  }

  /** Of that script's last run. */
  environmentOf(os, script) {
    const variables = readFileSync(this.path("os", os, `${script}.env`), "utf8")
      .split("\0")
      .slice(0, -1);
    return Object.fromEntries(variables.map((each) => /^(.*?)=(.*)$/s.exec(each).slice(1)));
  }

  /** The arguments of each command of that name so far. */
  sent(name) {
    return [...this.wiretap.commands.values()].filter((each) => each.name === name).map(({ args }) => args);
  }

  /** All that the bridge has logged or keeps in its state folder. */
  get traces() {
    const files = readdirSync(this.bridge.state, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
    return [this.bridge.process.output(), ...files].join("\n");
  }
}

/** `definitions` has each host's, by the host's name. `images` is a folder that they may read images from. */
export function useOsHosts(rackwire, definitions, imageSources = () => []) {
  const root = mkdtempSync(join(tmpdir(), "os-hosts-"));
  const hosts = Object.keys(definitions).map((name) => new OsHost(root, name));
  const images = join(root, "images");
  beforeAll(async () => {
    mkdirSync(images);
    const allow = { image_sources: [`file://${images}/`, ...imageSources()] };
    for (const [index, host] of hosts.entries())
      await host.start(rackwire, `127.0.0.${index + 1}`, definitions[host.name], allow);
  });
  afterAll(async () => {
    for (const host of hosts) {
      await host.bridge?.stop();
      host.wiretap.stop();
    }
    rmSync(root, { recursive: true, force: true });
  });
  return { hosts, images };
}

/** The text that a disk's file begins with. */
export const textIn = (path) => readFileSync(path, "utf8").replace(/\0.*/s, "");
