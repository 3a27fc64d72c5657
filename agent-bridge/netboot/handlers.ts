import { isIPv4 } from "node:net";
import type { CommandArgs } from "../../src/bridges/protocol/commands.ts";
import { CommandFailure, type Handlers, type Run } from "../handler.ts";
import type { StoredFile } from "../images/store.ts";
import { splitListen } from "../listening.ts";
import { BootFiles, type Sources } from "./boot-files.ts";
import type { Booted, BootTargets } from "./boot-targets.ts";
import type { Dhcp } from "./dhcp.ts";
import { ARCHITECTURE } from "./ipxe-binaries.ts";
import { normalizeMac } from "./mac.ts";
import { checkScriptUrl, checkVolumes } from "./san-scripts.ts";
import type { BootStages } from "./stages.ts";

interface Parts extends Sources {
  targets: BootTargets;
  stages: BootStages;
  dhcp: Dhcp | undefined;
  scriptUrl: string;
}

export type NetbootCommandName = "netboot.set" | "netboot.set-instance" | "netboot.locate" | "netboot.clear";
type Instance = CommandArgs<"netboot.set-instance">;

const named = ({ name, sha256 }: StoredFile) => ({ name, sha256 });

async function linuxOf(files: BootFiles, system: Parameters<BootFiles["linux"]>[0]) {
  const { kernel, ramdisk, kernelArguments } = await files.linux(system);
  return { kernel: named(kernel), ramdisk: named(ramdisk), kernelArguments };
}

async function instanceOf(files: BootFiles, system: Instance["system"]): Promise<Booted> {
  if (system.type === "linux") return { ...(await linuxOf(files, system)), instance: true };
  if (system.type === "volumes") return { volumes: checkVolumes(system) };
  const iso = await files.iso(system);
  return iso instanceof URL ? { isoUrl: checkScriptUrl(iso) } : { iso: named(iso) };
}

export function netbootHandlers(parts: Parts): Handlers<NetbootCommandName> {
  const { config, targets, stages, dhcp, scriptUrl } = parts;
  /** Each node's latest command. One that is overtaken while it downloads must not take effect. */
  const latest = new Map<string, object>();

  async function set(
    args: Omit<Instance, "system">,
    run: Run,
    gather: (files: BootFiles) => Promise<Booted>,
  ) {
    const macs = args.macs.flatMap((mac) => normalizeMac(mac) ?? []);
    if (macs.length === 0)
      throw new CommandFailure(
        "refused",
        "The node has no Ethernet address to boot from. Create a port for it.",
      );
    latest.set(run.node, run);
    await BootFiles.use(parts, run.signal, async (files) => {
      const booted = await gather(files);
      if (latest.get(run.node) !== run) {
        throw new CommandFailure("failed", "A later command changed how this node boots from the network.");
      }
      stages.forget(run.node);
      await targets.set(run.node, { macs, dhcp: args.dhcp, ...booted });
    }).finally(() => latest.get(run.node) === run && latest.delete(run.node));
    await dhcp?.refresh();
    return {};
  }

  return {
    "netboot.set": (args, run) =>
      set(args, run, async (files) => ({
        ...(await linuxOf(files, args)),
        reportsStages: args.reportsStages,
      })),
    "netboot.set-instance": (args, run) => set(args, run, (files) => instanceOf(files, args.system)),

    async "netboot.locate"({ bootMode, arm }) {
      const address = [new URL(scriptUrl).hostname, splitListen(config.listen).host].find(
        (host) => isIPv4(host) && host !== "0.0.0.0",
      );
      const architecture =
        bootMode === "bios" ? ARCHITECTURE.bios : arm ? ARCHITECTURE.arm : ARCHITECTURE.uefi;
      const file = dhcp?.binaries.find(({ architectures }) => architectures.includes(architecture))?.file;
      return { scriptUrl, tftp: address && file ? { address, file } : undefined };
    },

    async "netboot.clear"(_args, run) {
      latest.delete(run.node);
      stages.forget(run.node);
      await targets.clear(run.node);
      await dhcp?.refresh();
      return {};
    },
  };
}
