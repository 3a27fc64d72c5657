/** The built control plane and bridge, started as an operator would start them. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "smol-toml";
import * as v from "valibot";
import { callLoopback, keepTrying } from "../../agent-bridge/simulator/loopback-client.ts";
import { startDaemon } from "./daemon.ts";
import { LabError } from "./lab-error.ts";
import {
  API_URL,
  BOOT_SERVER,
  IMAGES_URL,
  KERNEL_ARGUMENTS,
  type Layout,
  NETWORK,
  PROGRAMS,
} from "./layout.ts";

const START_TIMEOUT_MS = 120_000;

const newBridge = v.object({ token: v.string() });
const conductors = v.object({ conductors: v.array(v.object({ alive: v.boolean() })) });

export async function startRackwire(
  layout: Layout,
  password: string,
  ramdisk: string,
  ovn: Record<string, string> | undefined,
): Promise<void> {
  const headers = {
    Authorization: `Basic ${Buffer.from(`admin:${password}`).toString("base64")}`,
    "Content-Type": "application/json",
    "X-OpenStack-Ironic-API-Version": "latest",
  };
  const signal = AbortSignal.timeout(START_TIMEOUT_MS);
  const ask = async (path: string, request?: RequestInit) => {
    const answer = await callLoopback(API_URL + path, { ...request, headers, signal });
    return answer && answer.status < 300 ? answer.body.toString() : undefined;
  };
  const waitFor = (program: string, isReady: () => Promise<boolean>) =>
    keepTrying(signal, async () => (await isReady()) || undefined).catch(() => {
      throw new LabError(`${program} did not become ready. See ${layout.log(program)}.`);
    });

  const options = ["--no-bridge", "--state", join(layout.run, "control-plane"), "--tls-port", "0"];
  startDaemon(
    [process.execPath, join(PROGRAMS, "rackwire.js"), "serve", "--port", new URL(API_URL).port, ...options],
    layout.log("rackwire"),
    { RACKWIRE_ADMIN_PASSWORD: password },
  );
  await waitFor("rackwire", async () => (await ask("/healthcheck")) !== undefined);

  const created = await ask("/rackwire/v1/bridges", {
    method: "POST",
    body: JSON.stringify({ name: "lab" }),
  });
  if (!created) throw new LabError(`Rackwire did not register the bridge. See ${layout.log("rackwire")}.`);
  const config = join(layout.run, "bridge.toml");
  const { token } = v.parse(newBridge, JSON.parse(created));
  writeFileSync(config, stringify({ ...bridgeConfig(token, ramdisk), ovn }), { mode: 0o600 });
  startDaemon(
    [process.execPath, join(PROGRAMS, "rackwire-bridge.js"), "--config", config],
    layout.log("rackwire-bridge"),
  );
  await waitFor("rackwire-bridge", async () => {
    const listed = await ask("/v1/conductors");
    return (
      listed !== undefined && v.parse(conductors, JSON.parse(listed)).conductors.some(({ alive }) => alive)
    );
  });
}

function bridgeConfig(token: string, ramdisk: string) {
  const agentFiles = `${pathToFileURL(ramdisk)}/`;
  return {
    url: API_URL,
    token,
    state_dir: "bridge",
    allow: {
      bmc_networks: ["127.0.0.1/32"],
      machine_networks: [NETWORK.cidr],
      image_sources: [`${IMAGES_URL}/`, agentFiles],
    },
    netboot: {
      listen: BOOT_SERVER,
      kernel: `${agentFiles}ipa.kernel`,
      ramdisk: `${agentFiles}ipa.initramfs`,
      // The agent would wait half a minute for a disk of 4 GiB to appear.
      kernel_arguments: `${KERNEL_ARGUMENTS} ipa-disk-wait-attempts=0`,
      subnets: [{ cidr: NETWORK.cidr, interface: NETWORK.interface, dhcp: "own", range: NETWORK.range }],
    },
  };
}
