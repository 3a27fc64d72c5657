/** Hosts that are QEMU guests: each has Debian's kernel, LVM on two disks, DRBD, and a real `rackwire-bridge`. */
import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { stringify } from "smol-toml";
import { buildImage } from "../images.ts";
import { CHECKOUT, labLayout } from "../layout.ts";
import { Namespace } from "../ovn/namespace.ts";
import { Daemon, run, temporaryFolder, until } from "../ovn/processes.ts";

const RECIPES = fileURLToPath(new URL(".", import.meta.url));
const GATEWAY = "10.97.0.254";
const BOOT_WITHIN_MS = 20 * 60_000;

export const FILES = "/tmp/files";

/** The bridge in one file, since the hosts have no packages. */
export function bundleBridge(outfile: string): void {
  buildSync({
    entryPoints: [join(CHECKOUT, "agent-bridge/main.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  });
}

/** Adds this machine's Node, with its own loader and libraries, and the bridge. Gives the loader's name. */
function addPrograms(initrd: string, folder: string): string {
  const programs = join(folder, "root/opt");
  mkdirSync(programs, { recursive: true });
  const libraries = execFileSync("ldd", [process.execPath], { encoding: "utf8" }).match(/\/\S+/g) ?? [];
  const names = libraries.map((path) => path.replace(/.*\//, ""));
  for (const [index, path] of libraries.entries()) copyFileSync(path, join(programs, names[index] ?? ""));
  copyFileSync(process.execPath, join(programs, "node"));
  bundleBridge(join(programs, "rackwire-bridge.mjs"));
  const options = { cwd: join(folder, "root"), maxBuffer: 2 ** 30 };
  appendFileSync(initrd, execFileSync("sh", ["-c", "find . | cpio --quiet -o -H newc"], options));
  return names.find((name) => name.startsWith("ld-")) ?? "";
}

export class StorageHost {
  constructor(
    readonly name: string,
    readonly address: string,
    /** Killing it is a power cut. What is on its two disks stays. */
    readonly machine: Daemon,
    private readonly network: Pick<Namespace, "enter">,
    private readonly loader: string,
  ) {}

  /** Runs one line of shell in the guest, and gives what it printed. */
  async shell(line: string): Promise<string> {
    const script = 'printf "%s\\n" "$0" | busybox nc -w 600 "$1" 23';
    const output = await run(this.network.enter(["sh", "-c", script, line, this.address]));
    const [, printed = "", status] = /^(.*)status (\d+)$/s.exec(output) ?? [];
    if (status !== "0") throw new Error(`${this.name}: ${line}: ${output}`);
    return printed.trim();
  }

  async boot(token: string): Promise<void> {
    await this.machine.start();
    await until(`${this.name} has booted`, () => this.shell("echo up"), BOOT_WITHIN_MS);
    await this.startBridge(token);
  }

  async startBridge(token: string): Promise<void> {
    const hypervisor = {
      name: this.name,
      address: this.address,
      hypervisors: ["fake"],
      memory_mb: 8192,
      volume_groups: ["guests"],
      file_storage_paths: [FILES],
      built_in_oses: ["noop"],
      export_dir: "/tmp/exports",
    };
    const config = stringify({ url: "http://127.0.0.1:8787", token, state_dir: "/tmp/bridge", hypervisor });
    await this.shell(`echo ${Buffer.from(config).toString("base64")} | base64 -d >/tmp/bridge.toml`);
    const node = `/opt/${this.loader} --library-path /opt /opt/node`;
    await this.shell(
      `setsid ${node} /opt/rackwire-bridge.mjs --config /tmp/bridge.toml </dev/null >>/tmp/bridge.log 2>&1 &`,
    );
  }
}

/** They are not booted yet. Their network has no way out but to Rackwire's port on this machine's loopback. */
export async function prepareHosts(names: string[], rackwirePort: string) {
  const { images } = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);
  const folder = temporaryFolder("rackwire-storage-");
  cpSync(buildImage(images, RECIPES, "storage-host", []), folder.path, { recursive: true });
  const path = (name: string) => join(folder.path, name);
  const loader = addPrograms(path("initrd"), folder.path);

  const network = await Namespace.create();
  await network.ip("link add hosts up type bridge", `address add ${GATEWAY}/24 dev hosts`);
  const toRackwire = [
    "nsenter",
    `--net=/proc/${process.pid}/ns/net`,
    "busybox",
    "nc",
    "127.0.0.1",
    rackwirePort,
  ];
  const relay = new Daemon(
    network.enter(["busybox", "nc", "-ll", "-p", "8787", "-e", ...toRackwire]),
    path("relay.log"),
  );
  await relay.start();

  const hosts: StorageHost[] = [];
  for (const [index, name] of names.entries()) {
    const address = `10.97.0.${index + 1}`;
    await network.ip(`tuntap add ${name} mode tap`, `link set ${name} master hosts up`);
    const drives = ["a", "b"].flatMap((letter) => {
      const file = path(`${name}.${letter}.raw`);
      writeFileSync(file, "");
      execFileSync("truncate", ["--size=512M", file]);
      return ["-drive", `if=virtio,format=raw,cache=unsafe,file=${file}`];
    });
    const qemu = [
      ..."qemu-system-x86_64 -accel tcg -m 640 -nodefaults -display none".split(" "),
      ...["-kernel", path("vmlinuz"), "-initrd", path("initrd"), "-serial", "stdio", "-no-reboot"],
      ...[
        "-append",
        `console=ttyS0 quiet no_timer_check mitigations=off address=${address} gateway=${GATEWAY}`,
      ],
      ...["-netdev", `tap,id=net,ifname=${name},script=no,downscript=no`],
      ...["-device", `virtio-net-pci,netdev=net,romfile=,mac=52:54:00:97:00:0${index + 1}`, ...drives],
    ];
    hosts.push(
      new StorageHost(name, address, new Daemon(network.enter(qemu), path(`${name}.log`)), network, loader),
    );
  }
  return {
    hosts,
    async remove() {
      await Promise.all([relay, ...hosts.map(({ machine }) => machine)].map((daemon) => daemon.kill()));
      await network.remove();
      await folder.remove();
    },
  };
}
