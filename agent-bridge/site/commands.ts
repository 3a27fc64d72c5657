/** The subcommands of `rackwire-bridge`, for an operator on its host. They ask the running bridge. */
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { Argument, Command } from "commander";
import { SITE_POWER_TARGETS } from "../../src/bridges/protocol/roster.ts";
import { attachTerminal, waitOption } from "../console/terminal.ts";
import { errorCode } from "../error-text.ts";
import { readLine, type SiteRequest, siteAnswer, siteDirectory, socketIn } from "./socket.ts";

async function reach(stateDir: string): Promise<Socket> {
  try {
    const { path, release } = await socketIn(siteDirectory(stateDir));
    const socket = connect(path);
    await once(socket, "connect").finally(release);
    return socket.on("error", () => {});
  } catch (error) {
    const code = errorCode(error);
    const advice =
      code === "EACCES" ? "Run this as the bridge's user." : "Start it; it needs no WAN for that.";
    throw new Error(`Cannot reach a running bridge in ${stateDir} (${code}). ${advice}`);
  }
}

/** `stateDir` reads the config, which the program's own option names. */
export function siteCommands(stateDir: () => string, env: NodeJS.ProcessEnv): Command[] {
  const operator = (env.SUDO_USER || env.USER || env.LOGNAME || "an operator").slice(0, 255);

  async function ask(request: SiteRequest): Promise<{ text: string; socket: Socket }> {
    const socket = await reach(stateDir());
    socket.write(`${JSON.stringify(request)}\n`);
    const answer = await readLine(socket, siteAnswer);
    if (answer && "text" in answer) return { ...answer, socket };
    socket.destroy();
    throw new Error(answer?.error ?? "The bridge stopped before it answered. Check the machine's state.");
  }

  async function print(request: SiteRequest): Promise<void> {
    const { text, socket } = await ask(request);
    socket.destroy();
    console.log(text);
  }

  return [
    new Command("nodes")
      .description("list the nodes that this bridge knows")
      .action(() => print({ ask: "nodes" })),
    new Command("power")
      .description("read or change a machine's power, even while the WAN is down")
      .argument("<node>", "a name or a UUID")
      .addArgument(new Argument("[action]").choices(["status", ...SITE_POWER_TARGETS]).default("status"))
      .action((node: string, action: string) => {
        const target = SITE_POWER_TARGETS.find((each) => each === action);
        return print(target ? { ask: "power", node, target, operator } : { ask: "status", node });
      }),
    new Command("console")
      .description("open a machine's serial console, even while the WAN is down; Ctrl-] leaves")
      .argument("<node>", "a name or a UUID")
      .addOption(waitOption())
      .action(async (node: string, { wait }: { wait: number }) =>
        attachTerminal((await ask({ ask: "console", node, operator })).socket, wait),
      ),
  ];
}
