import { isIPv4 } from "node:net";
import { CommandFailure, type Handlers } from "../handler.ts";
import type { ImageCache, Lease } from "../images/cache.ts";
import type { BootTargets } from "./boot-targets.ts";
import { type NetbootConfig, splitListen } from "./config.ts";
import type { Dhcp } from "./dhcp.ts";
import { ARCHITECTURE } from "./ipxe-binaries.ts";
import { kernelArgumentsProblem } from "./kernel-arguments.ts";
import { normalizeMac } from "./mac.ts";

interface Parts {
  config: NetbootConfig;
  cache: ImageCache;
  targets: BootTargets;
  dhcp: Dhcp | undefined;
  scriptUrl: string;
}

export function netbootHandlers({
  config,
  cache,
  targets,
  dhcp,
  scriptUrl,
}: Parts): Handlers<"netboot.set" | "netboot.locate" | "netboot.clear"> {
  /** Each node's latest `netboot.set`. One that is overtaken while it downloads must not take effect. */
  const latest = new Map<string, object>();
  return {
    async "netboot.set"(args, run) {
      const macs = args.macs.flatMap((mac) => normalizeMac(mac) ?? []);
      const { kernel = config.kernel, ramdisk = config.ramdisk } = args;
      const kernelArguments = (args.kernelArguments ?? "%default%")
        .split("%default%")
        .join(config.kernel_arguments);
      const problem = kernelArgumentsProblem(kernelArguments);
      if (problem) throw refused(`The kernel arguments ${problem}. Check kernel_append_params.`);
      if (macs.length === 0)
        throw refused("The node has no Ethernet address to boot from. Create a port for it.");
      if (!kernel || !ramdisk) {
        throw refused(
          "There is no agent to boot. Set deploy_kernel and deploy_ramdisk in the node's driver_info, " +
            "or netboot.kernel and netboot.ramdisk in the bridge's config.",
        );
      }

      latest.set(run.node, run);
      const leases: Lease[] = [];
      const cached = async (url: string, subject: string) => {
        const lease = await cache.bootFile(url, subject, run.signal);
        leases.push(lease);
        return { name: lease.file.name, sha256: lease.file.sha256 };
      };
      try {
        const files = {
          kernel: await cached(kernel, "The kernel"),
          ramdisk: await cached(ramdisk, "The ramdisk"),
        };
        if (latest.get(run.node) !== run) {
          throw new CommandFailure("failed", "A later command changed how this node boots from the network.");
        }
        await targets.set(run.node, { macs, dhcp: args.dhcp, ...files, kernelArguments });
      } finally {
        if (latest.get(run.node) === run) latest.delete(run.node);
        for (const lease of leases) lease.release();
      }
      await dhcp?.refresh();
      return {};
    },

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
      await targets.clear(run.node);
      await dhcp?.refresh();
      return {};
    },
  };
}

const refused = (message: string) => new CommandFailure("refused", message);
