/** A hypervisor host: the real bridge beside a chassis, in a PID namespace that its guests end with. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, openSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { inject } from "vitest";
import { buildImage } from "../images.ts";
import { labLayout } from "../layout.ts";
import { end, tiedToUs, until } from "../ovn/processes.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));

/** Like a service manager, it starts the bridge anew at each line of input, and leaves the guests alone. */
const INIT = `
  socat TCP-LISTEN:8787,bind=127.0.0.1,reuseaddr,fork UNIX-CONNECT:uplink.sock 2>/dev/null &
  while :; do "$@" </dev/null & read -r _ || exit; kill -KILL $!; wait $!; done`;

/** Builds the guest, and puts its OS definition `tiny` in the folder. Gives where its kernel and initrd are. */
export function prepareGuest(folder) {
  const { images } = labLayout(process.env.RACKWIRE_LAB_DIR);
  mkdirSync(images, { recursive: true });
  const built = buildImage(images, HERE, "guest", []);
  cpSync(join(HERE, "os"), join(folder, "tiny"), { recursive: true });
  symlinkSync(join(built, "root"), join(folder, "tiny/root"));
  return built;
}

/** How many QEMUs on this machine have the instance. */
export function copiesOf(uuid) {
  const has = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(`-uuid\0${uuid}`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name) && has(name)).length;
}

export class Host {
  #cloud;
  #links = new Set();
  #isCutOff = false;
  #uplink;
  #init;

  constructor(cloud, name) {
    this.#cloud = cloud;
    this.name = name;
    this.chassis = cloud.hosts[name];
    this.folder = join(cloud.central.folder, name);
    this.log = join(this.folder, "bridge.log");
  }

  /** These are tables of its config. */
  async join(hypervisor, allow = {}) {
    const { rackwire } = this.#cloud;
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: this.name });
    const config = { url: "http://127.0.0.1:8787", token, state_dir: "state", hardware_types: [] };
    const own = { name: this.name, export_dir: join(this.folder, "exports"), ...hypervisor };
    writeFileSync(join(this.folder, "bridge.toml"), stringify({ ...config, allow, hypervisor: own }));
    this.#uplink = createServer((link) => {
      if (this.#isCutOff) return link.destroy();
      this.#links.add(link);
      const server = connect(Number(new URL(rackwire.url).port), "127.0.0.1");
      pipeline(link, server, link, () => this.#links.delete(link));
    });
    await once(this.#uplink.listen(join(this.folder, "uplink.sock")), "listening");
    await this.powerOn();
    await until(`${this.name} is a node`, () => rackwire.ok("GET", `/2/nodes/${this.name}`));
  }

  #becomes(connected) {
    const { rackwire } = this.#cloud;
    return until(
      `${this.name} is ${connected ? "connected" : "away"}`,
      async () => (await rackwire.ok("GET", `/rackwire/v1/bridges/${this.name}`)).connected === connected,
    );
  }

  powerOn() {
    const bridge = [
      process.execPath,
      join(inject("buildDirectory"), "rackwire-bridge.js"),
      "--config",
      "bridge.toml",
    ];
    const contained = [
      "unshare",
      "--pid",
      "--mount-proc",
      "--kill-child",
      "sh",
      "-c",
      INIT,
      "init",
      ...bridge,
    ];
    const [program, ...args] = tiedToUs(this.chassis.namespace.enter(contained));
    const log = openSync(this.log, "a");
    const env = { PATH: process.env.PATH, OVS_RUNDIR: this.folder };
    this.#init = spawn(program, args, { cwd: this.folder, env, stdio: ["pipe", log, log] });
    return this.#becomes(true);
  }

  /** The bridge and every guest die at once. */
  async powerOff() {
    await end(this.#init);
    await this.#becomes(false);
  }

  async restartBridge() {
    const starts = () => readFileSync(this.log, "utf8").split("Connected to the control plane").length;
    const before = starts();
    this.#init.stdin.write("\n");
    await until(`the bridge of ${this.name} is back`, () => starts() > before);
  }

  /** From the control plane only. */
  cutOff() {
    this.#isCutOff = true;
    for (const link of this.#links) link.destroy();
    return this.#becomes(false);
  }

  reconnect() {
    this.#isCutOff = false;
    return this.#becomes(true);
  }

  async stop() {
    await end(this.#init);
    this.#uplink?.close();
  }
}
