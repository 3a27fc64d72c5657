/** Has the agent write an image from the bridge's cache, and the node's config drive after it. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { CommandArgs } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure, type Run } from "../handler.ts";
import type { ImageCache } from "../images/cache.ts";
import { encodeConfigDrive } from "../images/config-drive.ts";
import type { FileStore } from "../images/store.ts";
import type { Log } from "../log.ts";
import type { Uplink } from "../uplink.ts";
import type { AgentSession, Patience } from "./agent-session.ts";

export interface ImageParts {
  allow: AllowList;
  cache: ImageCache;
  store: FileStore;
  fileUrl(name: string): string;
  uplink: Pick<Uplink, "configDrive">;
  log: Log;
}

/** A deployment outlasts any outage of the control plane, and the rotation of our token. */
async function fetchConfigDrive({ uplink, log }: ImageParts, { node, signal }: Run, patience: Patience) {
  for (let tries = 0; ; tries++) {
    try {
      return await uplink.configDrive(node, signal);
    } catch (error) {
      if (!(error instanceof CommandFailure) || !["unreachable", "denied"].includes(error.kind)) throw error;
      if (tries === 0)
        log.warn("waiting for the control plane, for a config drive", { node, because: error.message });
      await sleep(patience.pauseMs * Math.min(tries + 1, 5), undefined, { signal });
    }
  }
}

export async function writeImage(
  parts: ImageParts,
  session: AgentSession,
  { image, configDrive, node, ports }: CommandArgs<"agent.write-image">,
  run: Run,
  patience: Patience,
) {
  const { allow, cache, store } = parts;
  // The agent may still be downloading what an earlier run gave it.
  const holds = run.resumed ? [store.hold(String(run.resumed.sha256))] : [];
  try {
    await session.runOnce("deploy.execute_deploy_step", "write the image", async () => {
      const { file, format, release } = await cache.diskImage(image, run.signal);
      holds.push(release);
      const configdrive = configDrive
        ? await encodeConfigDrive(await fetchConfigDrive(parts, run, patience), allow, run.signal)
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
}
