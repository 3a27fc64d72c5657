/** One account on one Redfish service. Its session is shared by commands, since BMCs have few. */
import type * as v from "valibot";
import type { RedfishBmc } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import { Rejection } from "./rejection.ts";
import { parseDocument, serviceRoot, session } from "./resources.ts";
import { type Answer, type Call, type Connection, type Service, Transport } from "./transport.ts";

export const ROOT_PATH = "/redfish/v1/";
const USUAL_SESSIONS_PATH = "/redfish/v1/SessionService/Sessions";
/** The root is static and is asked first, so a BMC that is this slow with it is not working. */
const ROOT_TIMEOUT_MS = 8_000;
const LOGOUT_TIMEOUT_MS = 3_000;

type Account = Pick<RedfishBmc, "username" | "password" | "authType">;

interface Login {
  headers: Record<string, string>;
  sessionPath?: string | undefined;
}

export class RedfishClient {
  readonly origin: string;
  /** The path of the service's only system, once that is known. */
  onlySystem: string | undefined;
  readonly #transport: Transport;
  readonly #account: Account;
  #login: Login | undefined;

  constructor(service: Service, account: Account) {
    this.origin = service.origin;
    this.#transport = new Transport(service);
    this.#account = account;
  }

  async get<Output>(path: string, schema: v.GenericSchema<unknown, Output>, signal: AbortSignal) {
    const { text, headers } = await this.send({ method: "GET", path, signal });
    const document = parseDocument(schema, text);
    if (document === undefined) throw this.#notRedfish();
    return { document, etag: headers.etag };
  }

  send(call: Call): Promise<Answer> {
    if (this.#login) return this.#sendAs(this.#login, call, "X-Auth-Token" in this.#login.headers);
    // A restarted bridge signs in to thousands of BMCs in its first round of power sync.
    return this.#transport.connection(async (over) => {
      this.#login = await this.#logIn(call.signal, over);
      return this.#sendAs(this.#login, call.method === "GET" ? { ...call, over } : call, false);
    });
  }

  async #sendAs(login: Login, call: Call, mayHaveExpired: boolean): Promise<Answer> {
    try {
      return await this.#transport.send({ ...call, headers: { ...call.headers, ...login.headers } });
    } catch (error) {
      if (!(error instanceof Rejection && error.kind === "denied")) throw error;
      // After a 403 the session may live on, and hold a slot.
      if (error.status === 403) await this.logOut();
      this.#login = undefined;
      if (mayHaveExpired) return this.send(call);
      throw error;
    }
  }

  /** Never fails: a session that cannot be closed expires. */
  async logOut(): Promise<void> {
    const { sessionPath: path, headers } = this.#login ?? {};
    this.#login = undefined;
    if (!path) return;
    const signal = AbortSignal.timeout(LOGOUT_TIMEOUT_MS);
    await this.#transport
      .send({ method: "DELETE", path, headers, signal, retryIf: () => false })
      .catch(() => {});
  }

  async #logIn(signal: AbortSignal, over: Connection): Promise<Login> {
    const { username, password = "", authType } = this.#account;
    const sessionsPath = await this.#findSessions(signal, over);
    if (!username) return { headers: {} };
    const basic = {
      headers: { Authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` },
    };
    if (authType === "basic") return basic;
    try {
      const { headers, text } = await this.#transport.send({
        method: "POST",
        path: sessionsPath,
        body: { UserName: username, Password: password },
        signal,
        over,
        // With every session slot taken, Basic works at once.
        retryIf: authType === "auto" ? () => false : undefined,
      });
      const token = headers["x-auth-token"];
      if (typeof token === "string") {
        const sessionPath = headers.location ?? parseDocument(session, text)?.["@odata.id"];
        return { headers: { "X-Auth-Token": token }, sessionPath };
      }
    } catch (error) {
      if (authType === "session" || !(error instanceof Rejection)) throw error;
    }
    if (authType === "auto") return basic;
    const message = `The BMC at ${this.origin} gave no session token. Set redfish_auth_type to basic.`;
    throw new CommandFailure("failed", message);
  }

  /** From the root, since SessionService itself usually needs a login. */
  async #findSessions(signal: AbortSignal, over: Connection): Promise<string> {
    try {
      const call: Call = { method: "GET", path: ROOT_PATH, signal, over, timeoutMs: ROOT_TIMEOUT_MS };
      const root = parseDocument(serviceRoot, (await this.#transport.send(call)).text);
      if (!root) throw this.#notRedfish();
      return root.Links?.Sessions ?? USUAL_SESSIONS_PATH;
    } catch (error) {
      if (error instanceof Rejection && error.kind === "denied") return USUAL_SESSIONS_PATH;
      throw error;
    }
  }

  #notRedfish(): CommandFailure {
    const message = `${this.origin} did not answer with a Redfish document. Check redfish_address and redfish_system_id.`;
    return new CommandFailure("failed", message);
  }
}
