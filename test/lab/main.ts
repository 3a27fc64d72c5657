/** `npm run lab`: prepares the host, then runs site.ts in namespaces of its own until it is interrupted. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Command } from "commander";
import { claim, runContained } from "./containment.ts";
import { buildImages } from "./images.ts";
import { exitOnError } from "./lab-error.ts";
import { CHECKOUT, labLayout, PROGRAMS } from "./layout.ts";
import { PARTS, prepareHost } from "./packages.ts";

async function main(): Promise<void> {
  const layout = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);
  const options = new Command("npm run lab --")
    .option("--ovn", "also run OVN, with a chassis on the machines' network")
    .option("--debian", "also serve a Debian image with cloud-init, and give the machines larger disks")
    .parse()
    .opts<{ ovn?: true; debian?: true }>();
  const part = PARTS[options.ovn ? "provider-network" : "deploy"];
  prepareHost([...part.quick, ...part.qemu, ...(options.debian ? PARTS.lifecycle.qemu : [])]);
  await claim(
    layout.namespace,
    `A lab is already running in ${layout.root}. Stop it, or set RACKWIRE_LAB_DIR to another directory.`,
  );
  execFileSync(process.execPath, ["scripts/build.js", PROGRAMS], { cwd: CHECKOUT, stdio: "inherit" });
  const images = buildImages(layout.images, options.debian ?? false);

  const netns = (verb: string) => execFileSync("ip", ["netns", verb, layout.namespace]);
  if (existsSync(`/run/netns/${layout.namespace}`)) netns("delete");
  netns("add");

  const enterNetwork = ["nsenter", `--net=/run/netns/${layout.namespace}`];
  const plan = JSON.stringify({ root: layout.root, ...images, ...options });
  process.exitCode = (await runContained(enterNetwork, "test/lab/site.ts", [plan])) ?? 0;
  netns("delete");
  console.log(`The lab has stopped. Its logs are in ${layout.run}.`);
}

main().catch(exitOnError);
