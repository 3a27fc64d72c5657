/** Who is signed in. `signing.ts` changes it, but for what the server or another tab decides. */
import { useSyncExternalStore } from "react";
import { ApiError, hasStatus } from "../api/errors.ts";
import {
  ANY_ROLE,
  type Named,
  outsideToken,
  SYSTEM,
  scopedToken,
  scopesOf,
  validateToken,
} from "./keystone.ts";
import { onChangeInAnotherTab, recall, rememberInTab, type SignedIn, share } from "./remembered.ts";

/** `password`, `token` with an outside Keystone, or `none` when everyone is admin. */
export const signInKind = document.querySelector<HTMLMetaElement>('meta[name="sign-in"]')?.content;

const everyone: SignedIn = {
  ...ANY_ROLE,
  secret: "",
  parent: "",
  domain: "",
  user: { id: "admin", name: "admin" },
  project: null,
};

let current = signInKind === "none" ? everyone : recall();
if (current !== everyone) rememberInTab(current);
const listeners = new Set<() => void>();

function show(next: SignedIn | null): void {
  current = next;
  rememberInTab(next);
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function setSession(next: SignedIn | null): void {
  share(next);
  show(next);
}

export const currentSession = () => current;
export const useStoredSession = () => useSyncExternalStore(subscribe, currentSession);
export const scopeOf = ({ project }: SignedIn) => project?.id ?? SYSTEM;

const headersOf = (session: SignedIn | null): Record<string, string> =>
  session?.secret ? { "X-Auth-Token": session.secret } : {};

export const authHeaders = () => headersOf(current);

/** For work that outlasts its page. The headers follow a renewal, stay in this scope, and end at sign-out. */
export function holdSession(): typeof authHeaders {
  let held = current;
  const stop = subscribe(() => {
    if (!held || held.user.id !== current?.user.id) {
      held = null;
      stop();
    } else if (scopeOf(current) === scopeOf(held)) held = current;
  });
  return () => {
    if (!held) throw new ApiError(401, "You have signed out.");
    return headersOf(held);
  };
}

/** What to offer when opening a WebSocket, whose headers a browser cannot set. */
export const socketProtocols = (): string[] => (current?.secret ? [`rackwire.token.${current.secret}`] : []);

/** A renamed project or a removed role ends only the scope's token, and its parent can make another. */
async function replacementFor(session: SignedIn): Promise<SignedIn> {
  const scopes = session.parent ? await scopesOf(session.parent).catch(ifRefused) : [];
  const scope = scopes.find(({ id }) => id === scopeOf(session)) ?? scopes[0];
  return scope
    ? { ...session, ...(await scopedToken(session.parent, scope.id)) }
    : { ...session, ended: true };
}

const ifRefused = (error: unknown) => (hasStatus(error, 401) ? [] : Promise.reject(error));

let checking: Promise<unknown> | undefined;

/** After a 401, which may also mean only that one API does not serve this scope. */
export async function checkSession(): Promise<void> {
  const session = current;
  if (!session?.secret || session.ended) return;
  checking ??= (session.parent ? validateToken : outsideToken)(session.secret)
    .catch(async (error) => {
      if (!hasStatus(error, 401)) return;
      const next = await replacementFor(session);
      if (current === session) setSession(next);
    })
    // The server is out of reach, and the next 401 asks again.
    .catch(() => undefined)
    .finally(() => {
      checking = undefined;
    });
  await checking;
}

onChangeInAnotherTab(async (theirs) => {
  const own = current;
  if (own === everyone || (own?.parent && own.parent === theirs?.parent)) return;
  if (!own?.parent || !theirs || own.user.id !== theirs.user.id) return show(theirs);
  // They have signed in again. This tab stays in its scope.
  const token = await scopedToken(theirs.parent, scopeOf(own)).catch(() => ({}));
  if (current === own) show({ ...theirs, ...token });
});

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

const nobody: SignedIn = { ...everyone, roles: [] };

export function useSession(): Session {
  const { user, project, roles } = useStoredSession() ?? nobody;
  return {
    user,
    project,
    roles,
    isSystem: !project,
    isAdmin: roles.includes("admin"),
    canWrite: roles.some((role) => role !== "reader"),
  };
}
