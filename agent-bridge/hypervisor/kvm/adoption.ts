/**
 * Takes over the guests that Ganeti started, as they run. Each gets a folder like any other guest's, with links to
 * Ganeti's sockets. Ganeti's own files are only read, since it may still be at work.
 */
import { once } from "node:events";
import { mkdir, readdir, readFile, rm, symlink } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import * as v from "valibot";
import { type Runtime, runtime } from "../../../src/bridges/protocol/guests.ts";
import { replaceFile } from "../../durable-file.ts";
import { errorCode } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { guestsFolder } from "./lifetime.ts";
import { FILES, type GuestRecord, QemuProcess } from "./process.ts";

export interface Found {
  pid: number;
  guest: Runtime["guest"];
}

const ganetiPath = ({ config }: HostBasics, ...parts: string[]) =>
  join(config.ganeti_run_dir, "kvm-hypervisor", ...parts);

/** A guest that is overlooked could be started a second time, so only what is not there may be passed over. */
const ifGone = (path: string) => (error: unknown) => {
  const code = errorCode(error);
  if (code === "ENOENT" || code === "ESRCH") return undefined;
  throw new CommandFailure("failed", `Cannot read ${path} (${code}), so Ganeti's guests cannot be found.`);
};

const read = async (path: string) => (await readFile(path, "utf8").catch(ifGone(path))) ?? "";

/** A pid file may be stale, so the process must bear the file's name, as Ganeti itself demands. */
async function findOne(host: HostBasics, name: string): Promise<Found[]> {
  const pid = Number(await read(ganetiPath(host, "pid", name)));
  if (!Number.isSafeInteger(pid) || pid <= 0) return [];
  const args = (await read(`/proc/${pid}/cmdline`)).split("\0");
  const option = (flag: string) =>
    (args.includes(flag) ? (args[args.indexOf(flag) + 1] ?? "") : "").split(",");
  if (option("-name")[0] !== name) return [];
  const { success, output: guest } = v.safeParse(runtime.entries.guest, {
    uuid: option("-uuid")[0],
    name,
    hypervisor: "kvm",
    memory: Number.parseInt(option("-m")[0] ?? "", 10) || 0,
    vcpus: Number.parseInt(option("-smp")[0] ?? "", 10) || 1,
    hvparams: {
      acpi: !args.includes("-no-acpi") && !option("-machine").includes("acpi=off"),
      serial_console: option("-serial")[0] !== "none",
    },
    disks: [],
    nics: [],
  });
  return success ? [{ pid, guest }] : [];
}

export async function findGanetis(host: HostBasics): Promise<Found[]> {
  const folder = ganetiPath(host, "pid");
  const names = (await readdir(folder).catch(ifGone(folder))) ?? [];
  return (await Promise.all(names.map((name) => findOne(host, name)))).flat();
}

export async function adoptGanetis(
  host: HostBasics,
  { pid, guest }: Found,
): Promise<QemuProcess | undefined> {
  const directory = join(guestsFolder(host), guest.uuid);
  await rm(directory, { recursive: true, force: true });
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await symlink(ganetiPath(host, "ctrl", `${guest.name}.qmp`), join(directory, FILES.monitor));
  await symlink(ganetiPath(host, "ctrl", `${guest.name}.serial`), join(directory, FILES.serial));
  const record: GuestRecord = {
    // Only a migration would need the true machine.
    runtime: { guest, machine: "unknown", accelerator: "kvm", places: {} },
    since: Date.now(),
    isReady: true,
    isGanetis: true,
  };
  await replaceFile(join(directory, FILES.record), JSON.stringify(record));
  await replaceFile(join(directory, FILES.pid), String(pid));
  host.log.info("Adopted a guest that Ganeti started", { guest: guest.name, pid });
  return QemuProcess.adopt(directory, guest.uuid, host.log);
}

/** Ganeti names and lays out devices in its own way. */
export function refuseIfGanetis({ record }: QemuProcess, action: string): void {
  if (record.isGanetis)
    throw new CommandFailure(
      "refused",
      `Ganeti started this guest, so it cannot ${action} until it is rebooted.`,
    );
}

const vncServer = v.object({
  host: v.optional(v.string()),
  service: v.optional(v.string()),
  family: v.optional(v.string()),
});

const LOOPBACK: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Where QEMU itself says that it listens, on this host. A running QEMU cannot be given a VNC server. */
export async function openScreen(qemu: QemuProcess): Promise<Socket> {
  const { host = "", service, family } = await qemu.execute("query-vnc", {}, vncServer);
  if (!service)
    throw new CommandFailure(
      "refused",
      "Ganeti started this guest with no VNC. It has it once it is rebooted.",
    );
  const socket = family === "unix" ? connect(service) : connect(Number(service), LOOPBACK[host] ?? host);
  await once(socket, "connect");
  return socket;
}
