/** A rack of one machine, with a stand-in for the bridge's boot server and the API behind it. */
import { onTestFinished, vi } from "vitest";
import { serveOnLoopback } from "../../../agent-bridge/simulator/loopback-server.ts";
import { type RackOptions, startRack } from "../../../agent-bridge/simulator/rack.ts";
import { basic, call } from "./call.ts";

export const NODE = { uuid: "11111111-2222-3333-4444-555555555555", properties: {}, instance_info: {} };
export const TOKEN = "t".repeat(43);

export const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 });

export async function startBench({ port, ...options }: Partial<RackOptions> & { port?: number } = {}) {
  const rack = await startRack({ size: 1, ...options });
  const [machine] = rack.machines;
  const site = { away: false, netboot: true, token: TOKEN, requests: [], heartbeats: [] };

  const server = await serveOnLoopback({ port }, async ({ path, query, json }) => {
    site.requests.push(query.size ? `${path}?${query}` : path);
    if (site.away) return { status: 503 };
    if (path === "") return { status: 200, body: { default_version: { version: "1.68" } } };
    if (path === "/v1/lookup") {
      return {
        status: 200,
        body: { node: NODE, config: { heartbeat_timeout: 300, agent_token: site.token } },
      };
    }
    if (path === `/v1/heartbeat/${NODE.uuid}`) {
      site.heartbeats.push(json);
      return { status: 202 };
    }
    if (path !== `/boot/${machine.mac}`) return { status: 200, body: Buffer.from("file") };
    const agent = `kernel ${server.url}/k initrd=r ipa-api-url=${server.url}\ninitrd --name r ${server.url}/r\nboot`;
    return { status: 200, body: Buffer.from(`#!ipxe\n${site.netboot ? agent : "exit"}\n`) };
  });
  rack.setBootUrl(server.url);
  const stop = () => Promise.all([rack.stop(), server.stop()]);
  onTestFinished(stop);

  const info = machine.driverInfo;
  const redfish = (path: string, method: string, body: unknown) =>
    call(info.redfish_address + info.redfish_system_id + path, {
      method,
      body,
      ca: info.redfish_verify_ca,
      headers: { ...basic(info.redfish_username, info.redfish_password), "If-Match": "*" },
    });
  const reset = (ResetType: string) => redfish("/Actions/ComputerSystem.Reset", "POST", { ResetType });
  const bootFrom = (target: string, enabled = "Once") =>
    redfish("", "PATCH", { Boot: { BootSourceOverrideTarget: target, BootSourceOverrideEnabled: enabled } });

  const agent = (path: string, body?: unknown) => {
    const { callback_url, agent_verify_ca } = site.heartbeats.at(-1);
    return call(callback_url + path, { body, ca: agent_verify_ca });
  };
  const command = (name: string, params: object, wait = true) =>
    agent(`/v1/commands/?wait=${wait}&agent_token=${TOKEN}`, { name, params });

  return {
    rack,
    machine,
    site,
    /** As after a kill of the process that holds both the rack and the bridge. */
    restart: () => stop().then(() => startBench({ port: server.port, stateFile: options.stateFile })),
    reset,
    bootFrom,
    agent,
    command,
    async bootAgent() {
      await bootFrom("Pxe");
      await reset("On");
      await until(() => machine.events.includes("first-heartbeat"));
    },
    async writeImage({
      sha256 = rack.images.disk.sha256,
      url = rack.images.disk.url,
      hints,
      configdrive,
    } = {}) {
      const image_info = { id: "os", urls: [url], os_hash_algo: "sha256", os_hash_value: sha256 };
      const { body } = await command("deploy.execute_deploy_step", {
        node: { ...NODE, properties: { root_device: hints } },
        ports: [],
        step: { interface: "deploy", step: "write_image", args: { image_info, configdrive } },
      });
      return body;
    },
  };
}
