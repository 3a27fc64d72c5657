import { execFile } from "node:child_process";
import { withoutControls } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";

/** A service's own PATH may lack the folders of the system's tools. */
export const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const TIMEOUT_MS = 300_000;

/**
 * Runs a storage tool with no shell, and gives its output. A cancelled command waits for it, so that the
 * clean-up never overtakes it. A failure quotes no argument, since DRBD's secret is one.
 */
export function runTool(program: string, ...args: (string | number)[]): Promise<string> {
  const options = {
    env: { ...process.env, PATH, LC_ALL: "C", LVM_SUPPRESS_FD_WARNINGS: "1" },
    timeout: TIMEOUT_MS,
    maxBuffer: 64 * 2 ** 20,
  };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args.map(String), options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const said = withoutControls(stderr.replace(/\b[0-9a-f]{32,}\b/g, "***"));
      const cause = said.slice(-1000) || (error.signal ?? `status ${error.code}`);
      const message =
        error.code === "ENOENT" ? `${program} is not installed.` : `${program} failed: ${cause}`;
      reject(new CommandFailure("failed", message));
    });
    child.stdin?.end();
  });
}
