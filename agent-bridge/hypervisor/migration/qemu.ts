/** Both ends of QEMU's own migration, over TLS with a pre-shared key. */
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import {
  type Channel,
  MIGRATION_CAPABILITIES,
  type Tuning,
} from "../../../src/bridges/protocol/migration.ts";
import { CommandFailure, type Run } from "../../handler.ts";
import { withBrackets } from "../../networks.ts";
import type { QemuProcess } from "../kvm/process.ts";

const CREDENTIALS = "migration-tls";
/** QEMU's name for it, and its default user. It reads the file at the handshake. */
const KEYS = { file: "keys.psk", user: "qemu" };
const ENDED = [undefined, "none", "completed", "failed", "cancelled"];
const SETTLE_MS = 60_000;

const progress = v.object({
  status: v.optional(v.string()),
  "error-desc": v.optional(v.string()),
  "socket-address": v.optional(v.array(v.unknown())),
});

const progressOf = (qemu: QemuProcess) => qemu.execute("query-migrate", {}, progress);
const hasEnded = async (qemu: QemuProcess) => ENDED.includes((await progressOf(qemu)).status);
const uriOf = ({ address, port }: Channel) => `tcp:${withBrackets(address)}:${port}`;
const forgetKey = (qemu: QemuProcess) => rm(join(qemu.directory, KEYS.file), { force: true });

async function secure(qemu: QemuProcess, endpoint: "client" | "server", { key }: Channel): Promise<void> {
  await writeFile(join(qemu.directory, KEYS.file), `${KEYS.user}:${key}\n`, { mode: 0o600 });
  const objects = await qemu.execute(
    "qom-list",
    { path: "/objects" },
    v.array(v.object({ name: v.string() })),
  );
  if (objects.some(({ name }) => name === CREDENTIALS)) await qemu.execute("object-del", { id: CREDENTIALS });
  await qemu.execute("object-add", { "qom-type": "tls-creds-psk", id: CREDENTIALS, endpoint, dir: "." });
  await qemu.execute("migrate-set-parameters", { "tls-creds": CREDENTIALS });
}

/** With a return path, the source completes only once the target has loaded everything. */
function setCapabilities(qemu: QemuProcess, wanted: Record<string, boolean>) {
  const all = Object.entries({ ...wanted, "return-path": true });
  return qemu.execute("migrate-set-capabilities", {
    capabilities: all.map(([capability, state]) => ({ capability, state })),
  });
}

export async function listen(qemu: QemuProcess, channel: Channel, runs: boolean): Promise<void> {
  if ((await progressOf(qemu))["socket-address"]?.length) return;
  await secure(qemu, "server", channel);
  // The source can take its disks back until the target resumes. QEMU cannot move on a guest that never took them.
  await setCapabilities(qemu, { "late-block-activate": runs });
  await qemu.execute("migrate-incoming", { uri: uriOf(channel) });
}

async function begin(qemu: QemuProcess, channel: Channel, tuning: Tuning, run: Run): Promise<void> {
  if ((await qemu.status()) === "postmigrate")
    throw new CommandFailure(
      "refused",
      "An earlier migration has left the guest paused. Migrate with cleanup.",
    );
  await secure(qemu, "client", channel);
  const chosen = MIGRATION_CAPABILITIES.map((name) => [name, tuning.capabilities.includes(name)]);
  await setCapabilities(qemu, Object.fromEntries(chosen));
  await qemu.execute("migrate-set-parameters", {
    "max-bandwidth": tuning.bandwidth * 2 ** 20,
    "downtime-limit": tuning.downtime,
  });
  await run.checkpoint({ begun: true });
  if (!tuning.live) await qemu.execute("stop");
  await qemu.execute("migrate", { uri: uriOf(channel) });
}

/** QEMU goes on by itself while the bridge restarts. */
export async function send(qemu: QemuProcess, channel: Channel, tuning: Tuning, run: Run): Promise<void> {
  if (!run.resumed) await begin(qemu, channel, tuning, run);
  await qemu.until(() => hasEnded(qemu), Number.POSITIVE_INFINITY, run.signal);
  const { status, "error-desc": cause } = await progressOf(qemu);
  // `completed` may also be left from the migration that brought the guest here.
  const isSent = status === "completed" && ["finish-migrate", "postmigrate"].includes(await qemu.status());
  await forgetKey(qemu);
  if (!isSent)
    throw new CommandFailure(
      "failed",
      `Could not migrate to ${uriOf(channel)}: ${cause ?? "the transfer was broken off"}. Check the target, and the network between the secondary addresses.`,
    );
}

/** Whether the target has the whole guest. */
export async function hasArrived(qemu: QemuProcess, signal: AbortSignal): Promise<boolean> {
  await forgetKey(qemu);
  return qemu.until(async () => (await qemu.status()) !== "inmigrate", SETTLE_MS, signal);
}

/** Tells the switches where the guest is now. QEMU's own announcements came while it was paused. */
export const announce = (qemu: QemuProcess) =>
  qemu.execute("announce-self", { initial: 50, max: 550, rounds: 5, step: 100 });

export async function cancel(qemu: QemuProcess, signal: AbortSignal): Promise<void> {
  await qemu.execute("migrate_cancel");
  const isStill = async () => (await hasEnded(qemu)) && (await qemu.status()) !== "finish-migrate";
  if (!(await qemu.until(isStill, SETTLE_MS, signal)))
    throw new CommandFailure("failed", "QEMU does not end the migration. Migrate with cleanup later.");
  await forgetKey(qemu);
}
