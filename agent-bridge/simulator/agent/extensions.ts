/** The commands that the agent takes. */
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { BOOT_MODES } from "../../../src/bridges/protocol/commands.ts";
import { agentNode, type ControlPlane } from "./control-plane.ts";
import { AgentError } from "./errors.ts";
import { ACTIONS } from "./hardware-steps.ts";
import type { AgentHost } from "./host.ts";
import { managerVersions, type StepKind, stepsByManager } from "./offered-steps.ts";
import { systemLogs } from "./system-logs.ts";

/** A command whose parameters have been checked. */
export interface Work {
  /** What its events are called: the step's name, or else the command's. */
  label: string;
  /** A synchronous command is answered only when it has ended, whatever the caller asked. */
  synchronous: boolean;
  run(): Promise<object | null>;
}

export type Extensions = Record<string, (params: unknown) => Work>;

const machine = v.object({ node: agentNode, ports: v.array(v.unknown()) });
const stepOnMachine = v.looseObject({
  ...machine.entries,
  step: v.looseObject({ step: v.string(), args: v.optional(v.unknown()) }),
});
const bootloader = v.object({
  root_uuid: v.nullable(v.string()),
  target_boot_mode: v.optional(v.picklist(BOOT_MODES)),
});

const rescue = v.object({ rescue_password: v.string(), hashed: v.literal(true) });

export function createExtensions(host: AgentHost, api: ControlPlane): Extensions {
  const getSteps = (kind: StepKind) => (params: unknown) => {
    check(machine, params);
    const run = async () => ({
      [`${kind}_steps`]: stepsByManager(kind, host.hardware.vendorVersion),
      hardware_manager_version: managerVersions(host.hardware.vendorVersion),
    });
    return { label: `get_${kind}_steps`, synchronous: true, run };
  };

  const executeStep = (kind: StepKind) => (params: unknown) => {
    const { node, step, ...rest } = check(stepOnMachine, params);
    const run = async () => {
      const { vendorVersion } = host.hardware;
      const expected = rest[`${kind}_version`];
      if (expected && !isDeepStrictEqual(expected, managerVersions(vendorVersion)))
        throw new AgentError(
          "VersionMismatch",
          "The hardware managers have changed since the steps were listed.",
        );
      if (
        !Object.values(stepsByManager(kind, vendorVersion))
          .flat()
          .some((each) => each.step === step.step)
      ) {
        throw new AgentError("HardwareManagerMethodNotFound", `Could not find method: ${step.step}`);
      }
      await host.pace();
      const result = (await ACTIONS[step.step]?.(host, node, step.args, api)) ?? null;
      return { [`${kind}_result`]: result, [`${kind}_step`]: step };
    };
    return { label: step.step, synchronous: false, run };
  };

  return {
    "clean.get_clean_steps": getSteps("clean"),
    "clean.execute_clean_step": executeStep("clean"),
    "deploy.get_deploy_steps": getSteps("deploy"),
    "deploy.execute_deploy_step": executeStep("deploy"),
    "service.get_service_steps": getSteps("service"),
    "service.execute_service_step": executeStep("service"),
    "log.collect_system_logs": () =>
      atOnce("collect_system_logs", () => ({
        system_logs: systemLogs(
          host.memory.commands.map(({ result }) =>
            JSON.stringify([result.command_name, result.command_error]),
          ),
        ),
      })),
    "rescue.finalize_rescue": (params) => {
      const { rescue_password } = check(rescue, params);
      return atOnce("finalize_rescue", () =>
        host.remember({ rescuePassword: rescue_password, silent: true }),
      );
    },
    "system.lockdown": () => atOnce("lockdown", () => host.remember({ silent: true })),
    "image.install_bootloader": (params) => {
      check(bootloader, params);
      return { label: "install_bootloader", synchronous: false, run: () => host.pace().then(() => null) };
    },
    "standby.sync": () => atOnce("sync", () => undefined),
  };
}

function atOnce(label: string, act: () => unknown): Work {
  return { label, synchronous: true, run: async () => act() ?? null };
}

function check<Output>(schema: v.GenericSchema<unknown, Output>, params: unknown): Output {
  const parsed = v.safeParse(schema, params);
  if (parsed.success) return parsed.output;
  throw new AgentError(
    "InvalidCommandParamsError",
    `'${v.getDotPath(parsed.issues[0])}' is missing or wrong.`,
  );
}
