/** HTTP to one Redfish service: only ever to its own origin, and again after a transient error. */
import http, { type IncomingHttpHeaders } from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { AllowList } from "../../allow-list.ts";
import { CommandFailure } from "../../handler.ts";
import { type HttpRequest, httpRequest } from "../../http-client.ts";
import { HttpFailure } from "../../http-failure.ts";
import { traceHeaders } from "../../trace.ts";
import type { OnBmcRequest } from "../requests.ts";
import { Rejection } from "./rejection.ts";

const TIMEOUT_MS = 25_000;
/** A BIOS attribute registry runs to megabytes. */
const MAX_DOCUMENT_BYTES = 8 * 1024 * 1024;
/** iDRAC's "not ready", and iLO's answer soon after a power change. */
const NOT_READY = /SYS518|InvalidOperationForSystemState/;

export interface Service {
  origin: string;
  verify: HttpRequest["verify"];
  password: string | undefined;
  /** The site-held credential in use, which only some addresses may be given. */
  credential?: string | undefined;
  allow: AllowList;
  retryDelaysMs: number[];
  onRequest?: OnBmcRequest | undefined;
}

export interface Call {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** A link as the BMC gave it. */
  path: string;
  signal: AbortSignal;
  headers?: Record<string, string>;
  body?: object;
  /** What in the body must not be quoted in an error. */
  secrets?: string[];
  timeoutMs?: number;
  /** From `connection`. Only for a call that can be sent twice, since a BMC may cut a connection that is reused. */
  over?: Connection | undefined;
  /** Overrules the usual judgement of which errors are worth another try. */
  retryIf?(rejection: Rejection): boolean;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export interface Connection {
  agent: http.Agent;
  isUsed: boolean;
}

export class Transport {
  readonly #service: Service;
  /** Compression turns ETags weak, so it is declined, except with the few BMCs that refuse this header. */
  #encoding: Record<string, string> | undefined = { "Accept-Encoding": "identity" };
  #cutsConnections = false;

  constructor(service: Service) {
    this.#service = service;
  }

  /** Lends a connection for a few calls in a row. A TLS handshake costs both ends more than a call does. */
  async connection<Result>(use: (connection: Connection) => Promise<Result>): Promise<Result> {
    const { Agent } = this.#service.origin.startsWith("https:") ? https : http;
    const agent = new Agent({ keepAlive: true });
    try {
      return await use({ agent, isUsed: false });
    } finally {
      agent.destroy();
    }
  }

  /** Throws a Rejection for an error status. */
  async send(call: Call): Promise<Answer> {
    for (let attempt = 0; ; attempt++) {
      const over = this.#cutsConnections ? undefined : call.over;
      const isReuse = over?.isUsed;
      try {
        return await this.#sendAndTell({ ...call, over });
      } catch (error) {
        if (error instanceof HttpFailure && isReuse) {
          this.#cutsConnections = true;
          return this.send(call);
        }
        if (error instanceof Rejection && this.#encoding && refusesEncoding(error)) {
          this.#encoding = undefined;
          continue;
        }
        const delay = this.#service.retryDelaysMs[attempt];
        if (delay === undefined || !isTransient(error, call, attempt)) throw error;
        await sleep(delay, undefined, { signal: call.signal });
      }
    }
  }

  async #sendAndTell(call: Call): Promise<Answer> {
    const { origin: bmc, onRequest } = this.#service;
    // On some BMCs a session's id is its token.
    const token = call.headers?.["X-Auth-Token"];
    const { pathname } = this.#onOwnOrigin(call.path);
    const path = (token ? pathname.replaceAll(token, "***") : pathname).replace(/(\/Sessions\/).+/i, "$1***");
    const request = { protocol: "redfish", bmc, operation: `${call.method} ${path}` } as const;
    const startedAt = performance.now();
    try {
      const answer = await this.#sendOnce(call);
      onRequest?.({ ...request, startedAt, outcome: "success", status: answer.status });
      return answer;
    } catch (error) {
      const status = error instanceof Rejection ? error.status : undefined;
      const outcome = call.signal.aborted
        ? "cancelled"
        : error instanceof HttpFailure
          ? "unreachable"
          : "error";
      // What the allow-list refuses was never sent.
      const isRefused = !status && error instanceof CommandFailure && error.kind === "refused";
      if (!isRefused) onRequest?.({ ...request, startedAt, outcome, status });
      throw error;
    }
  }

  async #sendOnce(call: Call): Promise<Answer> {
    const { method, path, body, headers, signal, secrets: own = [], timeoutMs = TIMEOUT_MS } = call;
    const { verify, password } = this.#service;
    const url = this.#onOwnOrigin(path);
    const json = body && JSON.stringify(body);
    const response = await httpRequest({
      url,
      method,
      headers: {
        Accept: "application/json",
        "OData-Version": "4.0",
        ...this.#encoding,
        ...traceHeaders(),
        // Node gives a DELETE's body no length of its own accord.
        ...(json && { "Content-Type": "application/json", "Content-Length": `${Buffer.byteLength(json)}` }),
        ...headers,
      },
      body: json,
      permit: (hop) => this.#permit(hop),
      verify,
      caSetting: "the node's redfish_verify_ca",
      timeoutMs,
      // A BMC gets one operation at a time, so an answer that never ends would hold up all the others.
      totalTimeoutMs: timeoutMs,
      agent: call.over?.agent,
      signal,
    });
    const text = await response.text(MAX_DOCUMENT_BYTES);
    if (call.over) call.over.isUsed = true;
    if (response.status < 300) return { status: response.status, headers: response.headers, text };
    const secrets = [password, headers?.["X-Auth-Token"], headers?.Authorization?.replace("Basic ", "")];
    throw new Rejection(method, url, response.status, text, [...own, ...secrets]);
  }

  /** A link's host is ignored: a BMC behind NAT names itself wrongly, and credentials must not follow. */
  #onOwnOrigin(link: string): URL {
    const url = new URL(this.#service.origin);
    const { pathname, search } = URL.canParse(link, url.href)
      ? new URL(link, url)
      : { pathname: link, search: "" };
    return Object.assign(url, { pathname, search });
  }

  async #permit(url: URL): Promise<string[]> {
    const { origin, allow, credential } = this.#service;
    if (url.origin === origin) return allow.bmcAddresses(url.hostname, credential);
    const message = `The BMC at ${origin} redirects to ${url.origin}. If that is the BMC, put it in redfish_address.`;
    throw new CommandFailure("refused", message);
  }
}

function refusesEncoding({ status, detail }: Rejection): boolean {
  return status === 406 || /accept-encoding/i.test(detail);
}

function isTransient(error: unknown, { method, retryIf }: Call, attempt: number): boolean {
  // A write whose connection was cut may have happened, so only a read is repeated.
  if (error instanceof HttpFailure) return error.code === "ECONNRESET" && method === "GET" && attempt < 2;
  if (!(error instanceof Rejection)) return false;
  if (retryIf) return retryIf(error);
  // iDRAC 10 answers `On` with 409 soon after a power-off.
  if ([409, 429, 503].includes(error.status) || NOT_READY.test(error.detail)) return true;
  return method === "GET" && error.status >= 500 && error.status !== 501;
}
