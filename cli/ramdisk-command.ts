/** `rackwire ramdisk build`: the options, and their checks. */
import { Command, InvalidArgumentError, Option } from "commander";
import { kernelArgumentsProblem } from "../src/bridges/protocol/kernel-arguments.ts";
import { readOperatorFile } from "./operator-file.ts";
import { buildRamdisk, type Ramdisk } from "./ramdisk/build.ts";

const PACKAGE = /^[a-z0-9][a-z0-9+.-]+$/;
/** A line of `authorized_keys`, which may begin with options. */
const PUBLIC_KEY = /(^|\s)(ssh|ecdsa|sk)-\S+\s+AAAA[A-Za-z0-9+/]+=*(\s|$)/;

function accept(text: string, problem: string | undefined | false): string {
  if (problem) throw new InvalidArgumentError(`It ${problem}.`);
  return text;
}

const suite = (text: string) => accept(text, !/^[a-z]+$/.test(text) && "must be a name such as trixie");

const packages = (text: string, before: string[] = []) => [
  ...before,
  ...text
    .split(",")
    .map((name) => accept(name, !PACKAGE.test(name) && "must be Debian package names, with commas between")),
];

/** Not left to the option's parser, whose message would repeat a password. */
function checkUrl(option: string, text: string | undefined): void {
  if (text !== undefined && !(/^https?:\/\/[\w.:[\]-]+(\/[\w.~%+:/-]*)?$/.test(text) && URL.canParse(text)))
    throw new Error(`${option} must be an http: or https: URL, with no credentials and no query.`);
}

function publicKeys(text: string): string {
  const keys = text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (keys.length === 0 || !keys.every((line) => PUBLIC_KEY.test(line)))
    throw new Error("It must hold OpenSSH public keys, one on each line, as id_ed25519.pub does.");
  return keys.join("\n");
}

type Options = Omit<Ramdisk, "sshKeys"> & { sshKey?: string; apiUrl?: string };

export function ramdiskCommand(env: NodeJS.ProcessEnv): Command {
  const ramdisk = new Command("ramdisk").description("build the agent's ramdisk");
  ramdisk
    .command("build")
    .description("build the agent's kernel, ramdisk and ISO from Debian packages, as root")
    .argument("<directory>", "where they go: a new or empty directory")
    .option("--suite <name>", "Debian's release", suite, "trixie")
    .option("--mirror <url>", "the only source of packages (default: Debian's, with security updates)")
    .addOption(
      new Option("--architecture <name>", "the machines'")
        .choices(["amd64", "arm64"])
        .default(process.arch === "arm64" ? "arm64" : "amd64"),
    )
    .option("--packages <names>", "more Debian packages, with commas between", packages)
    .option("--firmware", "add the non-free firmware of NICs and storage controllers")
    .addOption(new Option("--vm-only", "only the drivers and tools for QEMU machines").conflicts("firmware"))
    .option("--ssh-key <file>", "public keys that may log in as root")
    .option("--api-url <url>", "for the ISO: the bridge's boot server")
    .option("--kernel-arguments <text>", "for the ISO", "")
    .action(async (directory: string, { sshKey, apiUrl, kernelArguments, ...options }: Options) => {
      checkUrl("--mirror", options.mirror);
      checkUrl("--api-url", apiUrl);
      if (/(^| )ipa[-_]api[-_]url=/.test(kernelArguments))
        throw new Error("Give the agent's URL as --api-url, not in --kernel-arguments.");
      const problem = kernelArgumentsProblem(kernelArguments);
      if (problem) throw new Error(`--kernel-arguments ${problem}.`);
      const files = await buildRamdisk(directory, env, {
        ...options,
        sshKeys: sshKey === undefined ? "" : readOperatorFile(sshKey, publicKeys),
        kernelArguments: ["boot_method=vmedia", apiUrl && `ipa-api-url=${apiUrl}`, kernelArguments]
          .filter(Boolean)
          .join(" "),
      });
      console.log(files.join("\n"));
    });
  return ramdisk;
}
