/** Who is signed in. */
import { useSyncExternalStore } from "react";
import { hasStatus } from "../api/errors.ts";
import {
  type Named,
  passwordToken,
  revokeToken,
  SYSTEM,
  scopedToken,
  scopesOf,
  type Token,
  validateToken,
} from "./keystone.ts";

const KEY = "rackwire.session";

export const signInKind = document.querySelector<HTMLMetaElement>('meta[name="sign-in"]')?.content;

interface Stored extends Token {
  /** The unscoped token from which each scope's is made. */
  parent: string;
  domain: string;
}

const everyoneIsAdmin: Stored = {
  secret: "",
  parent: "",
  domain: "",
  user: { id: "admin", name: "admin" },
  roles: ["admin", "manager", "member", "reader"],
  project: null,
  expiresAt: Number.POSITIVE_INFINITY,
};

let current: Stored | null =
  signInKind === "none" ? everyoneIsAdmin : JSON.parse(localStorage.getItem(KEY) ?? "null");
const listeners = new Set<() => void>();

function set(next: Stored | null): void {
  current = next;
  localStorage.setItem(KEY, JSON.stringify(next));
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useStoredSession = () => useSyncExternalStore(subscribe, () => current);

export const authHeaders = (): Record<string, string> =>
  current?.secret ? { "X-Auth-Token": current.secret } : {};

/** What to offer when opening a WebSocket, whose headers a browser cannot set. */
export const socketProtocols = (): string[] => (current?.secret ? [`rackwire.token.${current.secret}`] : []);

export async function signIn(name: string, password: string, domain: string): Promise<void> {
  const parent = (await passwordToken(name, password, domain)).secret;
  const [first] = await scopesOf(parent);
  set({ ...(await scopedToken(parent, first?.id ?? SYSTEM)), parent, domain });
}

export async function switchScope(scope: string): Promise<void> {
  if (current) set({ ...current, ...(await scopedToken(current.parent, scope)) });
}

export async function signOut(): Promise<void> {
  if (current) await revokeToken(current.parent);
  set(null);
}

export async function checkSession(): Promise<void> {
  if (current?.secret)
    await validateToken(current.secret).catch((error) => hasStatus(error, 401) && set(null));
}

export interface Session {
  user: Named;
  /** Null in the system's scope. */
  project: Named | null;
  /** It sees the whole system: the cluster, bridges and every project. */
  isSystem: boolean;
  /** With those that they imply. Use them to hide what would be refused; the server decides. */
  roles: string[];
  isAdmin: boolean;
  /** It is more than a reader. */
  canWrite: boolean;
}

export function useSession(): Session {
  const { user, project, roles } = useStoredSession() ?? { ...everyoneIsAdmin, roles: [] as string[] };
  return {
    user,
    project,
    roles,
    isSystem: !project,
    isAdmin: roles.includes("admin"),
    canWrite: roles.some((role) => role !== "reader"),
  };
}
