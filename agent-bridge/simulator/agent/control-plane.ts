/** The agent's calls to the API that its kernel arguments name. Each is repeated until it succeeds. */
import * as v from "valibot";
import { type Answer, callLoopback, keepTrying } from "../loopback-client.ts";
import type { AgentHost } from "./host.ts";
import { rootDeviceHints } from "./root-device.ts";

export const AGENT_VERSION = "10.2.0+simulated";

/** Minor API versions. */
const ASSUMED_VERSION = 31;
const TOKEN_VERSION = 62;
export const TLS_VERSION = 68;

const withHints = v.object({ root_device: v.nullish(rootDeviceHints) });
export const raidConfig = v.object({
  logical_disks: v.array(v.object({ raid_level: v.string(), controller: v.optional(v.string()) })),
});
export const agentNode = v.object({
  uuid: v.string(),
  properties: withHints,
  instance_info: v.object({ ...withHints.entries, configdrive: v.optional(v.unknown()) }),
  driver_internal_info: v.optional(v.record(v.string(), v.unknown())),
  target_raid_config: v.optional(v.unknown()),
});
export type AgentNode = v.InferOutput<typeof agentNode>;

const root = v.object({ default_version: v.object({ version: v.pipe(v.string(), v.regex(/^1\.\d+$/)) }) });

const lookup = v.object({
  node: agentNode,
  config: v.object({ heartbeat_timeout: v.number(), agent_token: v.nullish(v.string()) }),
});

export class ControlPlane {
  readonly #url: string;
  readonly #host: AgentHost;

  constructor(url: string, host: AgentHost) {
    this.#url = url.replace(/\/$/, "");
    this.#host = host;
  }

  /** As in the real agent, a guess is not remembered. */
  async version(): Promise<number> {
    const { memory, remember } = this.#host;
    if (memory.apiVersion !== undefined) return memory.apiVersion;
    const document = parse(root, await this.#call("/"));
    if (document) remember({ apiVersion: Number(document.default_version.version.slice("1.".length)) });
    return memory.apiVersion ?? ASSUMED_VERSION;
  }

  lookUp(nodeUuid?: string): Promise<v.InferOutput<typeof lookup>> {
    const query = new URLSearchParams({
      addresses: this.#host.mac,
      ...(nodeUuid && { node_uuid: nodeUuid }),
    });
    return keepTrying(this.#host.signal, async () => {
      const version = Math.min(await this.version(), TOKEN_VERSION);
      return parse(lookup, await this.#call(`/v1/lookup?${query}`, version));
    });
  }

  /** Returns the node's UUID. As the real agent does, it goes on without one if the report is refused. */
  async report(collected: object): Promise<string | undefined> {
    const answer = await keepTrying(this.#host.signal, async () => {
      const given = await this.#call("/v1/continue_inspection", undefined, collected);
      return given && given.status < 500 && given.status !== 409 ? given : undefined;
    });
    return parse(v.object({ uuid: v.string() }), answer, 202)?.uuid;
  }

  async heartbeat(nodeUuid: string, callbackUrl: string, token: string | undefined): Promise<void> {
    await keepTrying(this.#host.signal, async () => {
      const version = Math.min(await this.version(), TLS_VERSION);
      const answer = await this.#call(`/v1/heartbeat/${nodeUuid}`, version, {
        callback_url: callbackUrl,
        agent_version: AGENT_VERSION,
        ...(version >= TOKEN_VERSION && { agent_token: token ?? null }),
        ...(callbackUrl.startsWith("https:") && { agent_verify_ca: this.#host.certificate.cert }),
      });
      return answer?.status === 202 ? answer : undefined;
    });
  }

  #call(path: string, version?: number, body?: object): Promise<Answer | undefined> {
    return callLoopback(this.#url + path, {
      method: body ? "POST" : "GET",
      headers: {
        Accept: "application/json",
        "Content-Type": "application/json",
        ...(version && { "X-OpenStack-Ironic-API-Version": `1.${version}` }),
      },
      body: body && JSON.stringify(body),
      signal: this.#host.signal,
    });
  }
}

function parse<Output>(schema: v.GenericSchema<unknown, Output>, answer: Answer | undefined, status = 200) {
  if (answer?.status !== status) return undefined;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), answer.body.toString());
  return parsed.success ? parsed.output : undefined;
}
