/** Tokens from an outside Keystone, where one is set. */
import type { Env } from "../../env.ts";
import { ApiError, notFound } from "../../errors.ts";
import { type Caller, unauthorized } from "../caller.ts";
import type { TokenFacts } from "./client.ts";
import { type Keystone, KeystoneSettingsError, parseKeystone } from "./settings.ts";
import { Validator } from "./validator.ts";

const validator = new Validator();

/** Undefined if the embedded Keystone is in use. */
export function outsideKeystone(env: Env): Keystone | undefined {
  try {
    return parseKeystone(env);
  } catch (error) {
    throw error instanceof KeystoneSettingsError ? new ApiError(503, error.message) : error;
  }
}

function toCaller({ user, project, domain, system, roles, is_admin_project }: TokenFacts): Caller {
  return {
    userId: user.id,
    projectId: project?.id ?? null,
    unscoped: !(project || domain || system?.all),
    credentials: {
      user_id: user.id,
      user_domain_id: user.domain.id,
      system_scope: system?.all ? "all" : null,
      domain_id: domain?.id ?? null,
      project_id: project?.id ?? null,
      project_name: project?.name ?? null,
      project_domain_id: project?.domain.id ?? null,
      roles: roles.map((role) => role.name),
      // Upstream takes its absence as true, which would make the admin of any project an admin of them all.
      is_admin_project: is_admin_project ?? false,
    },
  };
}

export async function outsideCaller(keystone: Keystone, token: string): Promise<Caller> {
  const facts = await validator.check(keystone, token);
  if (!facts) throw unauthorized("The token is not valid.");
  if (facts.application_credential?.access_rules?.length)
    throw unauthorized("Application credentials with access rules are not supported.");
  return toCaller(facts);
}

/** For `.catch`. As keystonemiddleware does, a 401 then tells the client where to get a token. */
export const withChallenge = (env: Env) => (error: unknown) => {
  if (!(error instanceof ApiError) || error.status !== 401) throw error;
  const keystone = outsideKeystone(env);
  throw keystone
    ? new ApiError(401, error.message, { "WWW-Authenticate": `Keystone uri="${keystone.url}"` })
    : error;
};

export function refuseIfOutside(env: Env): void {
  const keystone = outsideKeystone(env);
  if (keystone) throw notFound(`Rackwire's own identity API is off. Sign in at ${keystone.url} instead.`);
}
