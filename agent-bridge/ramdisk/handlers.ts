import * as v from "valibot";
import {
  type AgentAccess,
  type CommandName,
  MAX_LOGS_CHARACTERS,
  RAMDISK_LOGS_PATH,
} from "../../src/bridges/protocol/commands.ts";
import { CommandFailure, type Handlers, type Run } from "../handler.ts";
import { configDriveAsGiven } from "../images/config-drive.ts";
import type { Uplink } from "../uplink.ts";
import { AgentClient } from "./agent-client.ts";
import { AgentSession, PATIENCE, type Patience, SetBack } from "./agent-session.ts";
import { erasedDisks } from "./erased-disks.ts";
import { readOfferedSteps } from "./offered-steps.ts";
import { type ImageParts, writeImage } from "./write-image.ts";

export type AgentCommandName = Extract<CommandName, `agent.${string}`>;

type Parts = ImageParts & { uplink: Pick<Uplink, "exchange"> };

const systemLogs = v.object({ system_logs: v.string() });

/** A setback is an answer for a control plane that can act on it. */
async function orSetback<Result>(wanted: boolean | undefined, work: Promise<Result>) {
  try {
    return await work;
  } catch (error) {
    if (wanted && error instanceof SetBack) return { setback: error.setback };
    throw error;
  }
}

export function agentHandlers(parts: Parts, patience: Patience = PATIENCE): Handlers<AgentCommandName> {
  const { allow, uplink } = parts;
  /** By node, the token of the last agent that was found to have ended. */
  const ended = new Map<string, string>();
  const session = (
    agent: AgentAccess,
    run: Run,
    secrets?: string[],
    unreachableMs = patience.unreachableMs,
  ) =>
    new AgentSession(
      new AgentClient(agent, allow, run.signal, secrets),
      run,
      { ...patience, unreachableMs },
      () => ended.get(run.node) === agent.token,
    );

  async function withConfigDrive(node: Record<string, unknown>, run: Run) {
    const configdrive = await configDriveAsGiven(
      await uplink.configDrive(run.node, run.signal),
      allow,
      run.signal,
    );
    return {
      ...node,
      instance_info: { ...v.parse(v.record(v.string(), v.unknown()), node.instance_info), configdrive },
    };
  }

  return {
    async "agent.get-steps"({ agent, kind, node, ports }, run) {
      const result = await session(agent, run).ask(`${kind}.get_${kind}_steps`, `list its ${kind} steps`, {
        node,
        ports,
      });
      return readOfferedSteps(kind, result);
    },

    async "agent.run-step"({ agent, kind, step, node, ports, versions, ...options }, run) {
      if (!agent) return { setback: run.resumed ? "restarted" : "absent" };
      const label = `run the ${kind} step ${step.interface}.${step.step}`;
      const unreachableMs = Math.max(patience.unreachableMs, (options.patienceSeconds ?? 0) * 1000);
      const ran = session(agent, run, options.secrets, unreachableMs)
        .runOnce(`${kind}.execute_${kind}_step`, label, async () => ({
          params: {
            step,
            node: options.configDrive ? await withConfigDrive(node, run) : node,
            ports,
            [`${kind}_version`]: versions,
          },
        }))
        .then((whole) => {
          if (!v.is(v.record(v.string(), v.unknown()), whole)) return {};
          const result = whole[`${kind}_result`];
          if (options.wantsResult) return { result };
          return options.wantsDisks
            ? { erased: erasedDisks(result, [agent.token, ...(options.secrets ?? [])]) }
            : {};
        });
      return orSetback(options.reportsSetbacks, ran);
    },

    "agent.write-image": (args, run) =>
      orSetback(args.reportsSetbacks, writeImage(parts, session(args.agent, run), args, run, patience)),

    "agent.install-bootloader"({ agent, bootMode, reportsSetbacks }, run) {
      // With no root UUID the agent installs no GRUB: it registers the image's own EFI loader.
      const ran = session(agent, run).runOnce(
        "image.install_bootloader",
        "install the boot loader",
        async () => ({
          params: { root_uuid: null, target_boot_mode: bootMode },
        }),
      );
      return orSetback(
        reportsSetbacks,
        ran.then(() => ({})),
      );
    },

    async "agent.probe"({ agent }, { node, signal }) {
      const alive = await new AgentClient(agent, allow, signal).answers();
      if (!alive) ended.set(node, agent.token);
      return { alive };
    },

    // One try: the work has failed, perhaps because the agent is dead or stuck, and the node waits for this.
    async "agent.collect-logs"({ agent }, { node, signal }) {
      const client = new AgentClient(agent, allow, signal);
      if (!(await client.answers()))
        throw new CommandFailure("unreachable", `The agent at ${client.origin} does not answer.`);
      const command = await client.start("log.collect_system_logs", {});
      if (!v.is(systemLogs, command.command_result))
        throw new CommandFailure("failed", `The agent gave no logs: ${client.errorOf(command)}.`);
      const archive = command.command_result.system_logs;
      if (archive.length > MAX_LOGS_CHARACTERS)
        throw new CommandFailure(
          "failed",
          `They are larger than the limit of ${(MAX_LOGS_CHARACTERS * 3) / 4} bytes.`,
        );
      return uplink.exchange(`${RAMDISK_LOGS_PATH}/${node}`, { archive }, v.object({}), signal);
    },

    async "agent.rescue"({ agent, passwordHash }, run) {
      const params = { rescue_password: passwordHash, hashed: true };
      await session(agent, run, [passwordHash]).runLast(
        "rescue.finalize_rescue",
        "set the rescue password",
        params,
      );
      return {};
    },

    async "agent.lock-down"({ agent }, run) {
      await session(agent, run).runLast("system.lockdown", "lock itself down", {});
      return {};
    },

    async "agent.sync"({ agent }, run) {
      await session(agent, run).ask("standby.sync", "flush its disks", {});
      return {};
    },
  };
}
