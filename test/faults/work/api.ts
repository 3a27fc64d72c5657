/** The three APIs, as a careful client uses them across outages. */
import { randomUUID } from "node:crypto";
import { ADMIN, ADMIN_PROJECT, SYSTEM, signIn } from "../../support/identity.ts";
import { exchange } from "../exchange.ts";
import { Violation } from "../tally.ts";

const RENEW_MS = 30 * 60_000;
const CARRIED_OUT = /The request was carried out as/;

const isClear = ({ status }) => status !== undefined && status !== 503 && status !== 429;

export class Api {
  readonly #run;
  #tokens;
  #signedInAt = 0;

  constructor(run) {
    this.#run = run;
  }

  /** Before its tokens expire, which a very long run would see. */
  async keepSignedIn() {
    if (Date.now() - this.#signedInAt < RENEW_MS) return;
    const tokenFor = (scope) =>
      this.#run.until("a sign-in", () =>
        signIn(this.#run.installation.rackwire, ADMIN, scope).catch(() => false),
      );
    this.#tokens = { system: await tokenFor(SYSTEM), project: await tokenFor(ADMIN_PROJECT) };
    this.#signedInAt = Date.now();
  }

  /** The body, or undefined for a 404. It is asked for until it comes. */
  async read(path, method = "GET", body = undefined) {
    const answer = await this.#insist([method, path, body]);
    if (answer.status < 300 || answer.status === 404) return answer.status < 300 ? answer.body : undefined;
    throw new Violation("answers", `${method} ${path} got ${answer.status}: ${answer.text}`);
  }

  /** The rows of a Ganeti query, as objects. */
  async query(what, fields, qfilter = null) {
    const { data } = await this.read(`/2/query/${what}`, "PUT", { fields, qfilter });
    return data.map((row) => Object.fromEntries(row.map(([, value], at) => [fields[at], value])));
  }

  /** `verdict` is `acknowledged`, `refused` or `unanswered`. With a key it is sent until it has an answer. */
  async write(request, isKeyed) {
    const answer = isKeyed ? await this.#writeWithKey(request) : await this.#writeOnce(request);
    if (!isClear(answer)) return { verdict: "unanswered", text: answer.text ?? answer.failure };
    if (CARRIED_OUT.test(answer.text)) return { verdict: "acknowledged", text: answer.text };
    return { ...answer, verdict: answer.status < 300 ? "acknowledged" : "refused" };
  }

  async #writeWithKey(request) {
    const headers = { "Idempotency-Key": randomUUID() };
    const send = () => this.#insist(request, () => this.#writeOnce(request, headers));
    const answers = await Promise.all([
      send(),
      ...(this.#run.traps.spring("repeat client's request") ? [send()] : []),
    ]);
    // A refusal frees the key, so the other may then have got through.
    return answers.find(({ status, text }) => status < 300 || CARRIED_OUT.test(text)) ?? answers[0];
  }

  async #writeOnce(request, headers = {}) {
    const answer = await this.#send(request, headers);
    return answer.status && this.#run.traps.spring("drop client's answer") ? { failure: "dropped" } : answer;
  }

  #insist(request, send = () => this.#send(request)) {
    return this.#run.until(`${request[0]} ${request[1]} is answered`, async () => {
      const answer = await send();
      return isClear(answer) && answer;
    });
  }

  /** Waits for the control plane to listen, since a request that was never sent shows nothing. */
  async #send([method, path, body], more = {}) {
    const auth = this.#tokens[path.startsWith("/v2.0/") ? "project" : "system"];
    const headers = { ...auth, "X-OpenStack-Ironic-API-Version": "latest", ...more };
    const answer = await this.#run.until("the control plane listens", async () => {
      const got = await exchange(this.#run.installation.rackwire.url, method, path, { headers, body });
      return got.failure !== "ECONNREFUSED" && got;
    });
    if (answer.failure === "ETIMEDOUT")
      throw new Violation("finished", `${method} ${path} was never answered.`);
    if (answer.status >= 500 && answer.status !== 503)
      throw new Violation("answers", `${method} ${path} got ${answer.status}: ${answer.text}`);
    return answer;
  }
}
