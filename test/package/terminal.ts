/** A user's shell, which knows nothing of the checkout or of the npm script that runs these tests. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";

const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(OS_|RACKWIRE_|VITEST|NODE_(ENV|PATH)$|npm_(?!config_(registry|cache)$))/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(delimiter),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  // So that npx never fetches a command that the install failed to provide.
  npm_config_yes: "false",
};

const running = new Set();

export function type(cwd, script) {
  const shell = spawn("bash", ["-ec", script], {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [shell.stdout, shell.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const ended = once(shell, "close").then(([code]) => {
    running.delete(command);
    return code;
  });
  const command = {
    async succeeded() {
      if ((await ended) !== 0) throw new Error(`\`${script}\` failed:\n${output}`);
      return output;
    },
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const check = () => pattern.test(output) && resolve(pattern.exec(output));
        shell.stdout.on("data", check);
        ended.then(() => reject(new Error(`\`${script}\` ended before printing ${pattern}:\n${output}`)));
        check();
      }),
    /** As Ctrl-C does, it signals the whole job. */
    async interrupt() {
      if (running.has(command)) process.kill(-shell.pid, "SIGINT");
      await ended;
    },
  };
  running.add(command);
  return command;
}

export const run = (cwd, script) => type(cwd, script).succeeded();
export const interruptAll = () => Promise.all([...running].map((command) => command.interrupt()));
