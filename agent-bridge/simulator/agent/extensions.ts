/** The commands and steps that the agent offers, under the real agent's names and priorities. */
import * as v from "valibot";
import { BOOT_MODES } from "../../../src/bridges/protocol/commands.ts";
import { agentNode, type ControlPlane } from "./control-plane.ts";
import { AgentError } from "./errors.ts";
import type { AgentHost } from "./host.ts";
import { writeImage } from "./write-image.ts";

/** A command whose parameters have been checked. */
export interface Work {
  /** What its events are called: the step's name, or else the command's. */
  label: string;
  /** A synchronous command is answered only when it has ended, whatever the caller asked. */
  synchronous: boolean;
  run(): Promise<object | null>;
}

export type Extensions = Record<string, (params: unknown) => Work>;

const offered = (step: string, more?: object) => ({
  step,
  priority: 0,
  interface: "deploy",
  reboot_requested: false,
  ...more,
});

const STEPS = {
  clean: [
    offered("erase_devices", { priority: 10 }),
    offered("erase_devices_metadata", { priority: 99 }),
    ...["erase_devices_express", "erase_pstore", "clean_uefi_nvram"].map((step) => offered(step)),
    ...["delete_configuration", "create_configuration"].map((step) => offered(step, { interface: "raid" })),
    ...["cpu", "gpu", "disk", "memory", "network"].map((part) => offered(`burnin_${part}`)),
  ].map((step) => ({ ...step, abortable: true })),
  deploy: [
    offered("erase_devices_metadata"),
    offered("apply_configuration", { interface: "raid" }),
    ...["clean_uefi_nvram", "write_image", "inject_files", "execute_bootc_install"].map((step) =>
      offered(step),
    ),
  ],
};

const machine = v.object({ node: agentNode, ports: v.array(v.unknown()) });
const stepOnMachine = v.object({
  ...machine.entries,
  step: v.looseObject({ step: v.string(), args: v.optional(v.unknown()) }),
});
const bootloader = v.object({
  root_uuid: v.nullable(v.string()),
  target_boot_mode: v.optional(v.picklist(BOOT_MODES)),
});

export function createExtensions(host: AgentHost, api: ControlPlane): Extensions {
  const getSteps = (kind: keyof typeof STEPS) => (params: unknown) => {
    check(machine, params);
    const run = async () => ({
      [`${kind}_steps`]: { GenericHardwareManager: STEPS[kind] },
      hardware_manager_version: { generic_hardware_manager: "1.2" },
    });
    return { label: `get_${kind}_steps`, synchronous: true, run };
  };

  const executeStep = (kind: keyof typeof STEPS) => (params: unknown) => {
    const { node, step } = check(stepOnMachine, params);
    const run = async () => {
      if (!STEPS[kind].some((each) => each.step === step.step)) {
        throw new AgentError("HardwareManagerMethodNotFound", `Could not find method: ${step.step}`);
      }
      await host.pace();
      if (step.step.startsWith("erase_devices")) host.setDisk({ state: "erased" });
      const result = step.step === "write_image" ? await writeImage(host, api, node, step.args) : null;
      return { [`${kind}_result`]: result, [`${kind}_step`]: step };
    };
    return { label: step.step, synchronous: false, run };
  };

  return {
    "clean.get_clean_steps": getSteps("clean"),
    "clean.execute_clean_step": executeStep("clean"),
    "deploy.get_deploy_steps": getSteps("deploy"),
    "deploy.execute_deploy_step": executeStep("deploy"),
    "image.install_bootloader": (params) => {
      check(bootloader, params);
      return { label: "install_bootloader", synchronous: false, run: () => host.pace().then(() => null) };
    },
    "standby.sync": () => ({ label: "sync", synchronous: true, run: async () => null }),
  };
}

function check<Output>(schema: v.GenericSchema<unknown, Output>, params: unknown): Output {
  const parsed = v.safeParse(schema, params);
  if (parsed.success) return parsed.output;
  throw new AgentError(
    "InvalidCommandParamsError",
    `'${v.getDotPath(parsed.issues[0])}' is missing or wrong.`,
  );
}
