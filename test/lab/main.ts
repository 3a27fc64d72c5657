/** `npm run lab`: prepares the host, then runs site.ts in namespaces of its own until it is interrupted. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { buildImages } from "./images.ts";
import { exitOnError, LabError } from "./lab-error.ts";
import { CHECKOUT, type Layout, labLayout, PROGRAMS } from "./layout.ts";
import { PARTS, prepareHost } from "./packages.ts";

async function main(): Promise<void> {
  const layout = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);
  prepareHost([...PARTS.deploy.quick, ...PARTS.deploy.qemu]);
  await claim(layout);
  const { ramdisk, disk } = buildImages(layout.images);
  execFileSync(process.execPath, ["scripts/build.js", PROGRAMS], { cwd: CHECKOUT, stdio: "inherit" });

  const netns = (verb: string) => execFileSync("ip", ["netns", verb, layout.namespace]);
  if (existsSync(`/run/netns/${layout.namespace}`)) netns("delete");
  netns("add");

  // The site is the first process of a PID namespace, so the kernel ends every guest and daemon with it.
  // It ends in turn when this process does, even by SIGKILL.
  const site = spawn(
    "setpriv",
    [
      ...["--pdeathsig", "KILL", "nsenter", `--net=/run/netns/${layout.namespace}`],
      ...["unshare", "--pid", "--mount-proc", "--kill-child"],
      ...[
        process.execPath,
        "--import",
        "tsx",
        join(CHECKOUT, "test/lab/site.ts"),
        layout.root,
        ramdisk,
        disk,
      ],
    ],
    {
      cwd: CHECKOUT,
      env: { PATH: process.env.PATH },
      stdio: ["ignore", "inherit", "inherit"],
      detached: true,
    },
  );
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => site.kill("SIGKILL"));
  const [status] = await once(site, "exit");
  netns("delete");
  console.log(`The lab has stopped. Its logs are in ${layout.run}.`);
  process.exitCode = site.killed ? 0 : (status ?? 1);
}

/** An abstract socket is a lock that no crash leaves behind. */
async function claim({ namespace, root }: Layout): Promise<void> {
  await once(createServer().listen(`\0${namespace}`).unref(), "listening").catch(() => {
    throw new LabError(
      `A lab is already running in ${root}. Stop it, or set RACKWIRE_LAB_DIR to another directory.`,
    );
  });
}

main().catch(exitOnError);
