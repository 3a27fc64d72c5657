/** The write_image deploy step: choose a disk, download, verify, and store the config drive. */
import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import * as v from "valibot";
import { CHECKSUM_ALGORITHMS } from "../../../src/bridges/protocol/commands.ts";
import { callLoopback, keepTrying } from "../loopback-client.ts";
import type { AgentNode, ControlPlane } from "./control-plane.ts";
import { AgentError } from "./errors.ts";
import type { AgentHost } from "./host.ts";
import { pickRootDevice } from "./root-device.ts";

/** About as long as the real agent's retries last. */
const DOWNLOAD_PATIENCE_MS = 120_000;

const ALGORITHM_BY_DIGEST_LENGTH: Record<number, string> = { 32: "md5", 64: "sha256", 128: "sha512" };

const stepArguments = v.object({
  image_info: v.object({
    id: v.string(),
    urls: v.looseTuple([v.string()]),
    checksum: v.nullish(v.string()),
    os_hash_algo: v.nullish(v.picklist(CHECKSUM_ALGORITHMS)),
    os_hash_value: v.nullish(v.string()),
  }),
  configdrive: v.nullish(v.string()),
});

export async function writeImage(host: AgentHost, api: ControlPlane, node: AgentNode, args: unknown) {
  const parsed = v.safeParse(stepArguments, args);
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]);
    throw new AgentError("InvalidCommandParamsError", `'${field}' is missing or wrong.`);
  }
  const { image_info: info, configdrive } = parsed.output;
  const expected = info.os_hash_value ?? info.checksum;
  const algorithm = info.os_hash_algo ?? ALGORITHM_BY_DIGEST_LENGTH[expected?.length ?? 0];
  if (!expected || !algorithm) {
    throw new AgentError("InvalidCommandParamsError", "Image checksum is not available.");
  }

  // With no hints at hand, the real agent asks for the node again.
  const hints = hintsOf(node) ?? hintsOf((await api.lookUp(node.uuid)).node);
  const device = pickRootDevice(hints ?? {}, host.hardware.raid !== undefined);

  const image = await download(info.urls[0], info.id, host.signal);
  const digest = (using: string) => createHash(using).update(image).digest("hex");
  if (digest(algorithm) !== expected) {
    throw new AgentError(
      "ImageChecksumError",
      `Image failed to verify against checksum. location: ${device}; image ID: ${info.id}; ` +
        `image checksum: ${expected}; verification checksum: ${digest(algorithm)}`,
    );
  }

  const configDrive = configdrive ? await unpackConfigDrive(configdrive, host.signal) : undefined;
  host.change({ disk: { state: "written", device, sha256: digest("sha256"), configDrive } });
  return { result: `prepare_image: image (${info.id}) written to device ${device} root_uuid=None` };
}

function hintsOf({ instance_info, properties }: AgentNode) {
  return [instance_info.root_device, properties.root_device].find((hints) => Object.keys(hints ?? {}).length);
}

async function download(url: string, id: string, signal: AbortSignal): Promise<Buffer> {
  const deadline = Date.now() + DOWNLOAD_PATIENCE_MS;
  const answer = await keepTrying(signal, async () =>
    Date.now() < deadline ? callLoopback(url, { signal }) : null,
  );
  if (answer?.status === 200) return answer.body;
  const cause = answer ? `Received status code ${answer.status}, expected 200` : "The server did not answer";
  throw new AgentError("ImageDownloadError", `Download of image ${id} failed: ${cause}`);
}

/** Base64 of a gzipped image, or the URL of one, with or without the base64. */
async function unpackConfigDrive(given: string, signal: AbortSignal): Promise<Buffer> {
  const data = /^https?:/.test(given) ? await download(given, "configdrive", signal) : Buffer.from(given);
  const isGzip = data[0] === 0x1f && data[1] === 0x8b;
  try {
    return gunzipSync(isGzip ? data : Buffer.from(data.toString(), "base64"));
  } catch {
    throw new AgentError("DeploymentError", "The config drive is not base64 of a gzipped image.");
  }
}
