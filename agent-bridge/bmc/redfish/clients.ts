/** Keeps a client, and so a session, for each BMC account that is in use. */
import { readFile } from "node:fs/promises";
import type { RedfishBmc } from "../../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../../allow-list.ts";
import { CommandFailure } from "../../handler.ts";
import type { OnBmcRequest } from "../requests.ts";
import { RedfishClient } from "./client.ts";

const IDLE_LIMIT_MS = 10 * 60_000;
const LOGOUTS_AT_ONCE = 64;
/** The sessions that are left by then expire. */
const LOGOUTS_LIMIT_MS = 10_000;

export class RedfishClients {
  readonly #allow: AllowList;
  readonly #retryDelaysMs: number[];
  readonly #onRequest: OnBmcRequest | undefined;
  readonly #clients = new Map<string, { client: RedfishClient; idle: NodeJS.Timeout }>();

  constructor(allow: AllowList, retryDelaysMs: number[], onRequest?: OnBmcRequest) {
    this.#onRequest = onRequest;
    this.#allow = allow;
    this.#retryDelaysMs = retryDelaysMs;
  }

  async clientFor({
    address,
    username,
    password,
    authType,
    credential,
    ...bmc
  }: RedfishBmc): Promise<RedfishClient> {
    const origin = originOf(address);
    const verify = await this.#trust(bmc.verify);
    // The password is in the key, so that a node with a wrong one cannot borrow another node's session.
    const key = JSON.stringify([origin, username, password, authType, verify, credential]);
    const known = this.#clients.get(key);
    if (known) {
      known.idle.refresh();
      return known.client;
    }
    const service = {
      origin,
      verify,
      password,
      credential,
      allow: this.#allow,
      retryDelaysMs: this.#retryDelaysMs,
      onRequest: this.#onRequest,
    };
    const client = new RedfishClient(service, { username, password, authType });
    this.#clients.set(key, { client, idle: setTimeout(() => this.#logOut(key), IDLE_LIMIT_MS).unref() });
    return client;
  }

  async logOutAll(): Promise<void> {
    const keys = this.#clients.keys();
    const deadline = performance.now() + LOGOUTS_LIMIT_MS;
    const logOutInTurn = async () => {
      for (const key of keys) if (performance.now() < deadline) await this.#logOut(key);
    };
    await Promise.all(Array.from({ length: LOGOUTS_AT_ONCE }, logOutInTurn));
  }

  async #logOut(key: string): Promise<void> {
    const { client, idle } = this.#clients.get(key) ?? {};
    this.#clients.delete(key);
    clearTimeout(idle);
    await client?.logOut();
  }

  async #trust(verify: RedfishBmc["verify"]): Promise<boolean | { ca: string }> {
    if (typeof verify === "boolean") return verify;
    const ca =
      "ca" in verify
        ? verify.ca
        : await readFile(await this.#allow.caFile(verify.caFile), "utf8").catch(() => "");
    // Node would take an empty CA to mean the system's trust store.
    if (ca.includes("-----BEGIN ")) return { ca };
    const message =
      "The node's redfish_verify_ca must be a certificate in PEM form, or a file of them that the bridge can read.";
    throw new CommandFailure("refused", message);
  }
}

function originOf(address: string): string {
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address).origin;
  throw new CommandFailure("refused", "The node's redfish_address is not an http or https URL. Correct it.");
}
