import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { inject } from "vitest";

/** A built command, running as a user would run it. Nothing of the caller's OpenStack setup leaks in. */
export function launch(
  command,
  args,
  { env = {}, nodeArgs = [], cwd = undefined, buildDirectory = inject("buildDirectory") } = {},
) {
  const script = join(buildDirectory, `${command}.js`);
  const child = spawn(process.execPath, [...nodeArgs, script, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
  const seen = { stdout: "", output: "" };
  child.stdout.on("data", (chunk) => {
    seen.stdout += chunk;
    seen.output += chunk;
  });
  child.stderr.on("data", (chunk) => {
    seen.output += chunk;
  });
  const ended = once(child, "close").then(([code]) => ({ code, ...seen }));

  return {
    pid: child.pid,
    stdin: child.stdin,
    stdout: child.stdout,
    ended,
    output: () => seen.output,
    /** Resolves with the match, or rejects if the command ends first. */
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const check = () => {
          const match = pattern.exec(seen.output);
          if (!match) return;
          child.stdout.off("data", check);
          resolve(match);
        };
        child.stdout.on("data", check);
        ended.then(() => reject(new Error(`${command} ended before printing ${pattern}:\n${seen.output}`)));
        check();
      }),
    async kill(signal = "SIGTERM") {
      child.kill(signal);
      await ended;
    },
  };
}
