import type { Plug } from "../../src/bridges/protocol/switch-commands.ts";
import { CommandFailure, type Handlers } from "../handler.ts";
import type { SwitchesConfig } from "./config.ts";
import { runHook } from "./hook.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;

export const switchHandlers = (config: SwitchesConfig): Handlers<"switches.apply"> => ({
  async "switches.apply"({ unbind, bind }, { node, signal }) {
    if (!config.hook) return {};
    const hook = { command: config.hook, timeoutSeconds: config.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS };
    const run = async (action: "bind" | "unbind", plug: Plug) => {
      const problem = await runHook(hook, { action, node_uuid: node, ...plug }, signal);
      return problem === undefined
        ? undefined
        : new CommandFailure(
            "failed",
            `The switch hook, asked to ${action} port ${plug.port_id}, ${problem}`,
          );
    };

    // One switch that is down must not keep the machine on the networks of the others.
    const failures: (CommandFailure | undefined)[] = [];
    for (const plug of unbind) failures.push(await run("unbind", plug));
    const first = failures.find(Boolean);
    if (first) throw first;
    for (const plug of bind) {
      const failure = await run("bind", plug);
      if (failure) throw failure;
    }
    return {};
  },
});
