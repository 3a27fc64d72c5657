/** Makes a node's media, and hands them to its BMC. Their URLs stay on the site. */
import { randomUUID } from "node:crypto";
import type { BootFirmware, CommandArgs, Pull } from "../../src/bridges/protocol/commands.ts";
import { CommandFailure, type Handlers, type Run } from "../handler.ts";
import { configDriveImage } from "../images/config-drive.ts";
import { fatImage } from "../images/fat.ts";
import { partOf } from "../images/parts.ts";
import { parseSourceUrl } from "../images/source.ts";
import { BootFiles, type Sources } from "../netboot/boot-files.ts";
import type { BootStages } from "../netboot/stages.ts";
import type { Uplink } from "../uplink.ts";
import { bootIso } from "./boot-iso.ts";
import { findLoaders } from "./loaders.ts";
import type { Content, MediaShelf } from "./shelf.ts";

interface Parts extends Sources {
  shelf: MediaShelf;
  stages: BootStages;
  /** The path of each medium that is on its way to a BMC, by its URL, which then needs no place in the allow-list. */
  inserting: Map<string, string>;
  uplink: Pick<Uplink, "configDrive">;
  /** The boot server, as machines see it. */
  url: string;
}

export type MediaCommandName = "system.cache" | "medium.attach" | "medium.detach" | "medium.forget";
export type Drives = Handlers<"media.insert" | "media.eject" | "http-boot.set">;
type Attachment = CommandArgs<"medium.attach">;

export function mediaHandlers(parts: Parts, drives: Drives): Handlers<MediaCommandName> {
  const { config, allow, shelf, stages, uplink } = parts;

  async function loadersFor(files: BootFiles, { bootMode, arm, bootloader: url }: BootFirmware, pull: Pull) {
    const modes = url && bootMode === "uefi" ? [] : [bootMode];
    const loaders = await findLoaders({ arm, modes, directory: config.loader_directory });
    return { loaders, bootloader: url ? await files.cached(url, "The boot loader", pull) : undefined };
  }

  async function make(
    files: BootFiles,
    { content, agent, token }: Attachment,
    run: Run,
  ): Promise<Content | URL> {
    const agentArguments = `ipa-api-url=${parts.url} boot_method=vmedia${token ? ` ipa-agent-token=${token}` : ""}`;
    switch (content.type) {
      case "iso": {
        const file = await files.iso(content);
        return file instanceof URL ? file : { parts: [partOf(file)], files: [{ file }] };
      }
      case "config-drive": {
        const drive = await uplink.configDrive(run.node, run.signal);
        return { parts: [await configDriveImage(drive, allow, run.signal)], files: [] };
      }
      case "parameters": {
        const words = `${agentArguments} ${files.kernelArguments(content.kernelArguments)}`;
        return {
          parts: fatImage("ir-vfd-dev", { "parameters.txt": [Buffer.from(`${words}\n`)] }),
          files: [],
        };
      }
      case "linux": {
        const { loaders, bootloader } = await loadersFor(files, content.firmware, content.pull);
        const { kernel, ramdisk, kernelArguments } = await files.linux(content);
        const publisher = agent ? randomUUID() : undefined;
        // Ours come first, since the kernel leaves all that follows a `--` to init.
        const own = agent ? `${agentArguments} ir_pub_id=${publisher} ` : "";
        return {
          parts: bootIso({
            kernel: partOf(kernel),
            ramdisk: partOf(ramdisk),
            kernelArguments: (own + kernelArguments).trim(),
            loaders,
            bootloader: bootloader && partOf(bootloader),
            networkData: content.networkData,
            publisher,
          }),
          files: [
            { file: kernel, stage: "kernel" },
            { file: ramdisk, stage: "ramdisk" },
            ...(bootloader ? [{ file: bootloader }] : []),
          ],
        };
      }
    }
  }

  /** A node's own address for the boot server must be allowed, since its BMC is sent there. */
  async function baseUrlOf({ drive, baseUrl }: Attachment): Promise<string> {
    if (baseUrl === undefined) return (drive !== "http" && config.media_url) || parts.url;
    const given = parseSourceUrl(baseUrl, "external_http_url");
    if (![parts.url, config.media_url].some((own) => own && new URL(own).href === given.href))
      await allow.imageAddresses(given);
    return given.href;
  }

  return {
    "system.cache": ({ system, firmware }, run) =>
      BootFiles.use(parts, run.signal, async (files) => {
        if (system.type === "linux" && firmware) await loadersFor(files, firmware, system.pull);
        await (system.type === "iso" ? files.iso(system) : files.linux(system));
        return {};
      }),

    "medium.attach": (args, run) =>
      BootFiles.use(parts, run.signal, async (files) => {
        const { bmc, drive, agent } = args;
        const base = (await baseUrlOf(args)).replace(/\/$/, "");
        const made = await make(files, args, run);
        if (!(made instanceof URL) && made.files.some(({ file }) => file.bytes === 0))
          throw new CommandFailure("refused", "A file to boot is empty. Check its URL.");
        const name =
          made instanceof URL ? undefined : await shelf.add({ node: run.node, drive, agent }, made);
        // BMCs and firmware go by the ending.
        const url =
          made instanceof URL ? made.href : `${base}/media/${name}.${drive === "disk" ? "img" : "iso"}`;
        // First, so that inserts which fail do not pile media up.
        await shelf.remove(run.node, [drive], name);
        stages.forget(run.node);
        if (drive === "http") await drives["http-boot.set"]({ bmc, url }, run);
        else {
          if (name) parts.inserting.set(url, shelf.pathOf(name));
          await drives["media.insert"]({ bmc, type: drive, url, relay: name !== undefined }, run).finally(
            () => parts.inserting.delete(url),
          );
        }
        return {};
      }),

    async "medium.detach"({ bmc, drives: named }, run) {
      const types = named.filter((drive) => drive !== "http");
      try {
        if (named.includes("http")) await drives["http-boot.set"]({ bmc, url: null }, run);
        if (types.length > 0) await drives["media.eject"]({ bmc, types }, run);
      } finally {
        stages.forget(run.node);
        await shelf.remove(run.node, named);
      }
      return {};
    },

    async "medium.forget"(_args, { node }) {
      stages.forget(node);
      await shelf.remove(node, ["cdrom", "disk", "http"]);
      return {};
    },
  };
}
