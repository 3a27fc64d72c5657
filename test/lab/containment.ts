/** Runs a script so that nothing that it starts can outlive it, or meet another run. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { LabError } from "./lab-error.ts";
import { CHECKOUT } from "./layout.ts";

/**
 * The script is the first process of a PID namespace, so the kernel ends every guest and daemon with it.
 * It ends in turn when this process does, even by SIGKILL. Gives its status, or undefined if interrupted.
 */
export async function runContained(
  enterNetwork: string[],
  script: string,
  args: string[],
): Promise<number | undefined> {
  const child = spawn(
    "setpriv",
    [
      ...["--pdeathsig", "KILL", ...enterNetwork],
      ...["unshare", "--pid", "--mount-proc", "--kill-child"],
      ...[process.execPath, "--import", "tsx", script, ...args],
    ],
    {
      cwd: CHECKOUT,
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "inherit", "inherit"],
      detached: true,
    },
  );
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGKILL"));
  const [status] = await once(child, "exit");
  return child.killed ? undefined : (status ?? 1);
}

/** An abstract socket is a lock that no crash leaves behind. */
export async function claim(name: string, ifTaken: string): Promise<void> {
  await once(createServer().listen(`\0${name}`).unref(), "listening").catch(() => {
    throw new LabError(ifTaken);
  });
}
