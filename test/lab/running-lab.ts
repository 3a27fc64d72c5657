/** `npm run lab`, started and used by a test just as by a person. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { CHECKOUT, type Layout, READY } from "./layout.ts";

export interface RunningLab {
  /** Runs the client, and gives what it printed. */
  openstack(...args: string[]): Promise<string>;
  baremetal(...args: string[]): Promise<string>;
  /** Runs a program in the lab's network, and gives what it printed. */
  run(command: string[], options?: { env?: NodeJS.ProcessEnv; input?: string }): Promise<string>;
  stop(): Promise<void>;
}

export async function startLab(layout: Layout, ...options: string[]): Promise<RunningLab> {
  const command = [
    "--pdeathsig",
    "TERM",
    process.execPath,
    "--import",
    "tsx",
    "test/lab/main.ts",
    ...options,
  ];
  const lab = spawn("setpriv", command, { cwd: CHECKOUT, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(lab, "close");
  await new Promise<void>((resolve, reject) => {
    createInterface(lab.stdout).on("line", (line) => line.startsWith(READY) && resolve());
    ended.then(() => reject(new Error("The lab did not start. Its reason is above.")), reject);
  });

  const openstack = async (...args: string[]) =>
    (await promisify(execFile)(layout.openstack, args)).stdout.trim();
  return {
    openstack,
    baremetal: (...args) => openstack("baremetal", ...args),
    async run(command, { env, input } = {}) {
      const running = promisify(execFile)("nsenter", [`--net=/run/netns/${layout.namespace}`, ...command], {
        env: { PATH: process.env.PATH, ...env },
      });
      running.child.stdin?.end(input);
      return (await running).stdout.trim();
    },
    async stop() {
      lab.kill();
      await ended;
    },
  };
}
