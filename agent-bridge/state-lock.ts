/**
 * One bridge for each state directory. The lock is a listening Unix socket, which the kernel closes
 * however its holder dies; a process id could be reused, or belong to another container.
 *
 * A bridge listens on a socket of its own and only then looks for others, so two cannot both win.
 */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { open, readdir, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { ConfigError } from "./config-file.ts";
import { errorCode } from "./error-text.ts";

const MAX_SOCKET_PATH_BYTES = 103;
const LOCK_NAME = /^lock-[0-9a-f]{8}$/;

/** Returns the function that releases the lock. */
export async function lockStateDirectory(
  directory: string,
  whenTaken = `state_dir: another bridge is using ${directory}; stop it, or give each bridge its own directory`,
): Promise<() => Promise<void>> {
  const own = `lock-${randomBytes(4).toString("hex")}`;
  const tooLong = Buffer.byteLength(join(directory, own)) > MAX_SOCKET_PATH_BYTES;
  if (tooLong && process.platform !== "linux") {
    throw new ConfigError(`state_dir: ${directory} is too long to hold a socket; choose a shorter path`);
  }
  const handle = await open(directory);
  const base = tooLong ? `/proc/self/fd/${handle.fd}` : directory;
  const server = createServer((socket) => socket.destroy());
  const release = async () => {
    await new Promise((resolve) => server.close(resolve));
    await handle.close();
  };
  try {
    await once(server.listen(join(base, own)), "listening");
    for (const name of await readdir(directory)) {
      if (name === own || !LOCK_NAME.test(name)) continue;
      if (await isListening(join(base, name))) {
        throw new ConfigError(whenTaken);
      }
      await rm(join(directory, name), { force: true });
    }
    return release;
  } catch (error) {
    await release();
    throw error;
  }
}

/** Only looks: taking the lock for a moment could turn away a bridge that is starting. */
export async function isLocked(directory: string): Promise<boolean> {
  const handle = await open(directory);
  try {
    const base = process.platform === "linux" ? `/proc/self/fd/${handle.fd}` : directory;
    const locks = (await readdir(directory)).filter((name) => LOCK_NAME.test(name));
    return (await Promise.all(locks.map((name) => isListening(join(base, name))))).includes(true);
  } finally {
    await handle.close();
  }
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    return !["ECONNREFUSED", "ENOENT"].includes(errorCode(error));
  } finally {
    socket.destroy();
  }
}
