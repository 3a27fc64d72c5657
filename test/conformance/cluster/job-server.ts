/** A server of this API, as the comparison sees it: a request that submits a job is answered with how the job ended. */
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, at, parseOrKeep, type Request, Server } from "../differential/server.ts";
import { Abandoned } from "../differential/session.ts";
import { canonical } from "./canonical.ts";
import { signedInAs } from "./users.ts";

/** The status of an answer whose job did not succeed. */
export const JOB_FAILED = 422;
/** Stands for the id of the last job, which is not the same on both servers. */
export const LAST_JOB = "<job>";
/** With these headers a request is answered at once, for a job that is meant to wait. */
export const UNAWAITED = { Prefer: "respond-async" };

const POLL_MS = 50;
const PATIENCE_MS = 180_000;
const ENDED = ["success", "error", "canceled"];

export class JobServer extends Server {
  #lastJob = 0;
  #storage = "";
  #transcript = "";

  /** `transcript` gets each request with its answer, wording included. */
  static async at(url: string, transcript: string): Promise<JobServer> {
    const server = new JobServer(url, () => ({}));
    const deadline = Date.now() + PATIENCE_MS;
    while (at(await server.#get("/2/nodes"), "length") !== 3) {
      if (Date.now() > deadline) throw new Error(`${url} does not list three nodes.`);
      await sleep(10 * POLL_MS);
    }
    server.#storage = String(at(await server.#get("/2/info"), "file_storage_dir"));
    server.#transcript = transcript;
    return server;
  }

  override async send(given: Request): Promise<Answer> {
    const filled = JSON.stringify(given).replaceAll(LAST_JOB, String(this.#lastJob));
    const request: Request = JSON.parse(filled.replaceAll("<storage>", this.#storage));
    let answer = await this.#exchange(request);
    if (typeof answer.body === "number" && request.path !== "/version") {
      this.#lastJob = answer.body;
      const job = request.headers?.Prefer ? { status: "success" } : await this.#outcome(answer.body);
      answer = { ...answer, status: job.status === "success" ? 200 : JOB_FAILED, body: job };
    }
    appendFileSync(
      this.#transcript,
      `${JSON.stringify([given, answer.status, answer.body, [...answer.headers]])}\n`,
    );
    const body = JSON.parse(JSON.stringify(answer.body).replaceAll(this.#storage, "<storage>"));
    return { ...answer, body: canonical(request, body) };
  }

  /** The jobs that it submitted are waited for too. */
  async #outcome(id: unknown): Promise<{ status: unknown }> {
    const deadline = Date.now() + PATIENCE_MS;
    let job = await this.#get(`/2/jobs/${id}`);
    while (!ENDED.includes(String(at(job, "status")))) {
      if (Date.now() > deadline) throw new Abandoned(`${this.url}: ${JSON.stringify(job)} does not end`);
      await sleep(POLL_MS);
      job = await this.#get(`/2/jobs/${id}`);
    }
    const children = at(job, "opresult.0.jobs");
    for (const child of Array.isArray(children) ? children : [])
      if (child[0]) child[1] = await this.#outcome(child[1]);
    const { status, summary, opstatus, opresult } = Object(job);
    return { status, ...{ summary, opstatus, opresult } };
  }

  async #get(path: string): Promise<unknown> {
    return (await this.#exchange({ method: "GET", path, version: null })).body;
  }

  /** Not with `fetch`, which sends no body with GET. */
  async #exchange({ method, path, body = "", headers }: Request): Promise<Answer> {
    const content = typeof body === "string" ? body : JSON.stringify(body);
    const usual = { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(content) };
    const call = httpRequest(this.url + path, {
      method,
      agent: false,
      headers: { ...usual, ...signedInAs("writer"), ...headers },
      signal: AbortSignal.timeout(PATIENCE_MS),
    }).end(content);
    try {
      const response: IncomingMessage = (await once(call, "response"))[0];
      const pairs = Object.entries(response.headers).map(([name, value]): [string, string] => [
        name,
        String(value),
      ]);
      return {
        status: response.statusCode ?? 0,
        headers: new Headers(pairs),
        body: parseOrKeep(await text(response)),
      };
    } catch (error) {
      // A server that hangs up has crashed on the request.
      return { status: 500, headers: new Headers(), body: String(error) };
    }
  }
}
