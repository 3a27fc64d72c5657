/** A network namespace without a name: it lasts as long as the processes in it, which end with ours. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { end, run } from "./processes.ts";

export class Namespace {
  private constructor(private readonly holder: ChildProcess) {}

  static async create(): Promise<Namespace> {
    const holder = spawn("unshare", ["--net", "sh", "-c", "echo; read -r _"], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const [first] = await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
    if (!Buffer.isBuffer(first)) throw new Error("Could not make a network namespace. The lab needs root.");
    const namespace = new Namespace(holder);
    await namespace.ip("link set lo up");
    return namespace;
  }

  /** The command, made to run inside. */
  enter(command: string[]): string[] {
    return ["nsenter", `--net=/proc/${this.holder.pid}/ns/net`, ...command];
  }

  run(...command: string[]): Promise<string> {
    return run(this.enter(command));
  }

  /** Runs `ip` once for each line of words. */
  async ip(...lines: string[]): Promise<void> {
    for (const words of lines) await this.run("ip", ...words.split(" "));
  }

  /** Joins an interface here to one there. The userspace datapath needs checksums filled in, or TCP hangs. */
  async cable(name: string, other: Namespace, otherName: string, otherMac?: string): Promise<void> {
    const address = otherMac ? ` address ${otherMac}` : "";
    await this.ip(`link add ${name} type veth peer name ${otherName}${address} netns ${other.holder.pid}`);
    await Promise.all([this.#raise(name), other.#raise(otherName)]);
  }

  async #raise(name: string): Promise<void> {
    await this.run("ethtool", "-K", name, "tx", "off");
    await this.ip(`link set ${name} up`);
  }

  remove(): Promise<void> {
    return end(this.holder);
  }
}
