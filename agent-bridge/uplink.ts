/** The bridge's HTTPS calls to the control plane. */
import * as v from "valibot";
import { retryAfterMs } from "../src/bridges/protocol/retry-after.ts";
import {
  type ConfigDrive,
  configDrive,
  machines,
  PEER_HEADER,
  type Report,
  UplinkPath,
} from "../src/bridges/protocol/uplink.ts";
import { resolveHost } from "./allow-list.ts";
import { pause } from "./back-off.ts";
import type { BridgeConfig } from "./config.ts";
import { readTextFile } from "./config-file.ts";
import { CommandFailure } from "./handler.ts";
import { type HttpRequest, type HttpResponse, httpRequest } from "./http-client.ts";
import { plainAddress } from "./networks.ts";

const TIMEOUT_MS = 30_000;
const MAX_DOCUMENT_BYTES = 128 * 1024 * 1024;

export const CA_SETTING = "ca_file in the bridge's config";
export const TOKEN_REJECTED =
  "The control plane does not accept this bridge's token: it is wrong or revoked. " +
  "Check token in the bridge's config, or get a new one from `rackwire bridge create NAME`.";

type Call = Pick<HttpRequest, "method" | "headers" | "body" | "signal">;
export type ControlPlane = Pick<BridgeConfig, "url" | "token" | "ca_file">;

export interface RelayedRequest extends Call {
  /** The path and query, as in `/v1/lookup?addresses=...`. */
  path: string;
  /** The address that the ramdisk called from. */
  peer: string;
}

export class Uplink {
  readonly #config: ControlPlane;
  readonly #verify: HttpRequest["verify"];
  #notBefore = 0;

  constructor(config: ControlPlane) {
    this.#config = config;
    this.#verify = config.ca_file ? { ca: readTextFile(config.ca_file) } : true;
  }

  async report(reports: Report[], signal?: AbortSignal): Promise<void> {
    const body = JSON.stringify({ reports });
    const headers = { "content-type": "application/json" };
    accepted(await this.#call(UplinkPath.reports, { method: "POST", headers, body, signal })).discard();
  }

  /** Every enrolled MAC address, or undefined if the list still has the given ETag. */
  async machines(
    etag?: string,
    signal?: AbortSignal,
  ): Promise<{ macs: string[]; etag: string | undefined } | undefined> {
    const headers = etag ? { "if-none-match": etag } : undefined;
    const first = await this.#call(UplinkPath.machines, { headers, signal });
    if (first.status === 304) {
      first.discard();
      return undefined;
    }
    let { macs, next } = await documentOf(first, machines);
    while (next !== null) {
      const path = `${UplinkPath.machines}?marker=${encodeURIComponent(next)}`;
      const page = await documentOf(await this.#call(path, { signal }), machines);
      macs = macs.concat(page.macs);
      next = page.next;
    }
    return { macs, etag: first.headers.etag };
  }

  async configDrive(node: string, signal?: AbortSignal): Promise<ConfigDrive> {
    const path = `${UplinkPath.configDrives}/${encodeURIComponent(node)}`;
    return documentOf(await this.#call(path, { signal }), configDrive);
  }

  /** Posts a document, and reads the one that comes back. */
  async exchange<Answer>(
    path: string,
    sent: unknown,
    answer: v.GenericSchema<unknown, Answer>,
    signal?: AbortSignal,
  ): Promise<Answer> {
    const call = { headers: { "content-type": "application/json" }, body: JSON.stringify(sent), signal };
    return documentOf(await this.#call(path, { method: "POST", ...call }), answer);
  }

  /** Passes a ramdisk's call on, and returns any answer. The caller decides which paths deserve the token. */
  relay({ path, peer, headers = {}, ...call }: RelayedRequest): Promise<HttpResponse> {
    const relayed = Object.entries(headers).filter(([name]) =>
      /^(accept|content-type|x-openstack-[\w-]+|openstack-api-version)$/i.test(name),
    );
    return this.#send(path, {
      ...call,
      headers: { ...Object.fromEntries(relayed), [PEER_HEADER]: plainAddress(peer) },
    });
  }

  /** A `Retry-After` holds back all of the bridge's own calls, whichever of their loops tries next. */
  async #call(path: string, call: Call): Promise<HttpResponse> {
    const restMs = this.#notBefore - performance.now();
    if (restMs > 0) await pause(restMs * (1 + Math.random() / 4), call.signal);
    const response = await this.#send(path, call);
    const until = performance.now() + retryAfterMs(response.headers["retry-after"]);
    this.#notBefore = Math.max(this.#notBefore, until);
    return response;
  }

  async #send(path: string, call: Call): Promise<HttpResponse> {
    const url = new URL(path, this.#config.url);
    if (url.origin !== new URL(this.#config.url).origin) {
      throw new CommandFailure("refused", "The bridge's token is sent only to its control plane.");
    }
    return httpRequest({
      ...call,
      url,
      headers: { ...call.headers, authorization: `Bearer ${this.#config.token}` },
      permit: ({ hostname }) => resolveHost(hostname),
      verify: this.#verify,
      caSetting: CA_SETTING,
      timeoutMs: TIMEOUT_MS,
      maxRedirects: 0,
    });
  }
}

function accepted(response: HttpResponse): HttpResponse {
  const { status, url } = response;
  if (status >= 200 && status < 300) return response;
  response.discard();
  if (status === 401) throw new CommandFailure("denied", TOKEN_REJECTED);
  throw new CommandFailure(
    status >= 500 || status === 429 ? "unreachable" : "failed",
    `The control plane answered ${url.pathname} with HTTP ${status}. Check its log, and url in the bridge's config.`,
  );
}

async function documentOf<Output>(response: HttpResponse, schema: v.GenericSchema<unknown, Output>) {
  const text = await accepted(response).text(MAX_DOCUMENT_BYTES);
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (parsed.success) return parsed.output;
  throw new CommandFailure(
    "failed",
    `The bridge cannot read the control plane's answer to ${response.url.pathname}. Check url in its config, and that it is up to date.`,
  );
}
