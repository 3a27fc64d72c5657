/** Who may use the BMC: HTTP Basic, or a session. Slots are few, as on real BMCs, so a leak shows. */
import { randomBytes } from "node:crypto";
import * as v from "valibot";
import type { Call, Reply } from "./loopback-server.ts";
import { collection, RedfishPath, resource, SESSION_TIMEOUT_SECONDS } from "./redfish-documents.ts";
import { redfishError } from "./redfish-errors.ts";
import type { HasQuirk } from "./redfish-quirks.ts";

export interface Account {
  username: string;
  password: string;
}

const USES_BEFORE_DEATH = 2;

const login = v.object({ UserName: v.string(), Password: v.string() });

export class RedfishSessions {
  readonly #account: Account;
  readonly #slots: number;
  readonly #has: HasQuirk;
  readonly #byPath = new Map<string, { token: string; usedAt: number; uses: number }>();
  /** Where to sign in. */
  readonly path: string;

  constructor(account: Account, slots: number, has: HasQuirk) {
    this.#account = account;
    this.#slots = has("sessions-full") ? 0 : has("one-session") ? 1 : slots;
    this.#has = has;
    this.path = has("unusual-login-url") ? `${RedfishPath.root}/Logins` : RedfishPath.sessions;
  }

  open(body: unknown): Reply {
    if (!v.is(login, body)) return redfishError("PropertyMissing", "UserName and Password are required.");
    if (body.UserName !== this.#account.username || body.Password !== this.#account.password) {
      return redfishError("NoValidSession", "The user name or the password is wrong.");
    }
    if (this.#live().size >= this.#slots) {
      const id = this.#has("sessions-full") ? "IDRAC.2.8.RAC0218" : undefined;
      return redfishError("SessionLimitExceeded", `All ${this.#slots} session slots are in use.`, id);
    }
    const path = `${this.path}/${randomBytes(4).toString("hex")}`;
    const token = randomBytes(16).toString("hex");
    this.#byPath.set(path, { token, usedAt: Date.now(), uses: 0 });
    return { status: 201, headers: { "X-Auth-Token": token, Location: path }, body: this.document(path) };
  }

  close(path: string): boolean {
    return this.#live().delete(path);
  }

  closeAll(): void {
    this.#byPath.clear();
  }

  admits({ headers }: Call): boolean {
    const session = [...this.#live().values()].find(({ token }) => token === headers["x-auth-token"]);
    if (session) Object.assign(session, { usedAt: Date.now(), uses: session.uses + 1 });
    const basic = Buffer.from(`${this.#account.username}:${this.#account.password}`).toString("base64");
    return session !== undefined || headers.authorization === `Basic ${basic}`;
  }

  document(path: string): object | undefined {
    if (path === this.path) return collection(path, "Session", [...this.#live().keys()]);
    if (!this.#live().has(path)) return undefined;
    return { ...resource(path, "Session", "v1_1_0", "User Session"), UserName: this.#account.username };
  }

  #live() {
    for (const [path, { usedAt, uses }] of this.#byPath) {
      const dead = this.#has("sessions-die") && uses >= USES_BEFORE_DEATH;
      if (dead || Date.now() - usedAt > SESSION_TIMEOUT_SECONDS * 1000) this.#byPath.delete(path);
    }
    return this.#byPath;
  }
}
