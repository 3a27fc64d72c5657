import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { AgentAccess, CommandName } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure, type Handlers, type Run } from "../handler.ts";
import type { ImageCache } from "../images/cache.ts";
import { encodeConfigDrive } from "../images/config-drive.ts";
import type { FileStore } from "../images/store.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import { AgentClient } from "./agent-client.ts";
import { AgentSession, PATIENCE, type Patience } from "./agent-session.ts";

export type AgentCommandName = Extract<CommandName, `agent.${string}`>;

interface Parts {
  allow: AllowList;
  cache: ImageCache;
  store: FileStore;
  fileUrl(name: string): string;
  uplink: Pick<Uplink, "configDrive">;
  log: Log;
}

const offeredStep = v.object({
  interface: v.string(),
  step: v.string(),
  priority: v.nullish(v.number(), 0),
  reboot_requested: v.nullish(v.boolean(), false),
  abortable: v.nullish(v.boolean(), false),
});
/** Steps come grouped by the hardware manager that offers them. */
const stepsByManager = v.optional(v.record(v.string(), v.array(offeredStep)));
const offeredSteps = v.object({ clean_steps: stepsByManager, deploy_steps: stepsByManager });

export function agentHandlers(parts: Parts, patience: Patience = PATIENCE): Handlers<AgentCommandName> {
  const { allow, cache, store, uplink, log } = parts;
  const session = (agent: AgentAccess, run: Run) =>
    new AgentSession(new AgentClient(agent, allow, run.signal), run, patience);

  /** A deployment outlasts any outage of the control plane, and the rotation of our token. */
  async function fetchConfigDrive({ node, signal }: Run) {
    for (let tries = 0; ; tries++) {
      try {
        return await uplink.configDrive(node, signal);
      } catch (error) {
        if (!(error instanceof CommandFailure) || !["unreachable", "denied"].includes(error.kind))
          throw error;
        if (tries === 0)
          log.warn("waiting for the control plane, for a config drive", { node, because: error.message });
        await sleep(patience.pauseMs * Math.min(tries + 1, 5), undefined, { signal });
      }
    }
  }

  return {
    async "agent.get-steps"({ agent, kind, node, ports }, run) {
      const result = await session(agent, run).ask(`${kind}.get_${kind}_steps`, `list its ${kind} steps`, {
        node,
        ports,
      });
      const parsed = v.safeParse(offeredSteps, result);
      const offered = parsed.success ? parsed.output[`${kind}_steps`] : undefined;
      if (!offered) {
        throw new CommandFailure(
          "failed",
          `The agent's ${kind} steps are malformed. Check its hardware managers.`,
        );
      }
      const steps = Object.values(offered).flat();
      return {
        steps: steps.map(({ reboot_requested, ...step }) => ({ ...step, rebootRequested: reboot_requested })),
      };
    },

    async "agent.run-step"({ agent, kind, step, node, ports }, run) {
      const label = `run the ${kind} step ${step.interface}.${step.step}`;
      await session(agent, run).runOnce(`${kind}.execute_${kind}_step`, label, async () => ({
        params: { step, node, ports },
      }));
      return {};
    },

    async "agent.write-image"({ agent, image, configDrive, node, ports }, run) {
      // The agent may still be downloading what an earlier run gave it.
      const holds = run.resumed ? [store.hold(String(run.resumed.sha256))] : [];
      try {
        await session(agent, run).runOnce("deploy.execute_deploy_step", "write the image", async () => {
          const { file, format, release } = await cache.diskImage(image, run.signal);
          holds.push(release);
          const configdrive = configDrive
            ? await encodeConfigDrive(await fetchConfigDrive(run), allow, run.signal)
            : null;
          const image_info = {
            // The agent skips the write for an id that it has seen, even if the disk was erased since.
            id: randomUUID(),
            urls: [parts.fileUrl(file.name)],
            node_uuid: run.node,
            image_type: "whole-disk",
            disk_format: format,
            stream_raw_images: true,
            os_hash_algo: "sha256",
            os_hash_value: file.sha256,
          };
          const step = { interface: "deploy", step: "write_image", args: { image_info, configdrive } };
          // The agent takes root device hints from the node's instance_info or properties.
          return { params: { step, node, ports }, note: { sha256: file.sha256 } };
        });
        return {};
      } finally {
        for (const release of holds) release();
      }
    },

    async "agent.install-bootloader"({ agent, bootMode }, run) {
      // With no root UUID the agent installs no GRUB: it registers the image's own EFI loader.
      await session(agent, run).runOnce("image.install_bootloader", "install the boot loader", async () => ({
        params: { root_uuid: null, target_boot_mode: bootMode },
      }));
      return {};
    },

    async "agent.sync"({ agent }, run) {
      await session(agent, run).ask("standby.sync", "flush its disks", {});
      return {};
    },
  };
}
