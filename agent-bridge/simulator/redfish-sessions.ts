/** Who may use the BMC: HTTP Basic, or a session. Slots are few, as on real BMCs, so a leak shows. */
import { randomBytes } from "node:crypto";
import * as v from "valibot";
import type { Call, Reply } from "./loopback-server.ts";
import { collection, RedfishPath, resource, SESSION_TIMEOUT_SECONDS } from "./redfish-documents.ts";
import { redfishError } from "./redfish-errors.ts";

export interface Account {
  username: string;
  password: string;
}

const login = v.object({ UserName: v.string(), Password: v.string() });

export class RedfishSessions {
  readonly #account: Account;
  readonly #slots: number;
  readonly #byPath = new Map<string, { token: string; usedAt: number }>();

  constructor(account: Account, slots: number) {
    this.#account = account;
    this.#slots = slots;
  }

  open(body: unknown): Reply {
    if (!v.is(login, body)) return redfishError("PropertyMissing", "UserName and Password are required.");
    if (body.UserName !== this.#account.username || body.Password !== this.#account.password) {
      return redfishError("NoValidSession", "The user name or the password is wrong.");
    }
    if (this.#live().size >= this.#slots) {
      return redfishError("SessionLimitExceeded", `All ${this.#slots} session slots are in use.`);
    }
    const path = `${RedfishPath.sessions}/${randomBytes(4).toString("hex")}`;
    const token = randomBytes(16).toString("hex");
    this.#byPath.set(path, { token, usedAt: Date.now() });
    return { status: 201, headers: { "X-Auth-Token": token, Location: path }, body: this.document(path) };
  }

  close(path: string): boolean {
    return this.#live().delete(path);
  }

  admits({ headers }: Call): boolean {
    const session = [...this.#live().values()].find(({ token }) => token === headers["x-auth-token"]);
    if (session) session.usedAt = Date.now();
    const basic = Buffer.from(`${this.#account.username}:${this.#account.password}`).toString("base64");
    return session !== undefined || headers.authorization === `Basic ${basic}`;
  }

  document(path: string): object | undefined {
    if (path === RedfishPath.sessions) return collection(path, "Session", [...this.#live().keys()]);
    if (!this.#live().has(path)) return undefined;
    return { ...resource(path, "Session", "v1_1_0", "User Session"), UserName: this.#account.username };
  }

  #live() {
    for (const [path, { usedAt }] of this.#byPath) {
      if (Date.now() - usedAt > SESSION_TIMEOUT_SECONDS * 1000) this.#byPath.delete(path);
    }
    return this.#byPath;
  }
}
