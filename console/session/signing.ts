/** Signing in and out, and changing scope. */
import { hasStatus } from "../api/errors.ts";
import { notifyFailure } from "../api/queries.ts";
import { outsideToken, passwordToken, revokeToken, SYSTEM, scopedToken, scopesOf } from "./keystone.ts";
import { lastProject } from "./remembered.ts";
import { checkSession, currentSession, scopeOf, setSession } from "./store.ts";

export interface Credentials {
  name: string;
  password: string;
  domain: string;
  /** A project's name. Without one, the last scope, or else the widest. */
  project?: string;
}

const discard = (token: string) => void revokeToken(token).catch(() => undefined);

export async function signIn({ name, password, domain, project }: Credentials): Promise<void> {
  const before = currentSession();
  const parent = (await passwordToken(name, password, domain)).secret;
  const scopes = await scopesOf(parent);
  const last = before ? scopeOf(before) : lastProject();
  const scope = project
    ? scopes.find((each) => each.id !== SYSTEM && each.name === project)
    : (scopes.find(({ id }) => id === last) ?? scopes[0]);
  if (!scope) {
    discard(parent);
    throw new Error(
      `You have no role in ${project ? `a project named ${project}` : "any project"}. An admin can give you one.`,
    );
  }
  setSession({ ...(await scopedToken(parent, scope.id)), parent, domain });
  if (before?.parent) discard(before.parent);
}

export async function signInWithToken(secret: string): Promise<void> {
  if (!/^[!-~]+$/.test(secret)) throw new Error("That is not a token: paste it alone, with no spaces.");
  setSession({ ...(await outsideToken(secret)), parent: "", domain: "" });
}

export async function switchScope(scope: string): Promise<void> {
  const session = currentSession();
  if (!session) return;
  try {
    const token = await scopedToken(session.parent, scope);
    // A late answer must not undo a sign-out.
    if (currentSession()?.parent === session.parent) setSession({ ...session, ...token });
  } catch (error) {
    notifyFailure(error, "The scope was not changed");
    void checkSession();
  }
}

/** Revoking the parent ends every scope's token, in every tab. */
export async function signOut(): Promise<void> {
  const session = currentSession();
  if (session?.parent)
    await revokeToken(session.parent).catch(
      (error) =>
        hasStatus(error, 401, 404) || notifyFailure(error, "Signed out here, but the token was not revoked"),
    );
  setSession(null);
}
