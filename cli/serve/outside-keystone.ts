/** What a local start needs, and tells its user, when an outside Keystone issues the tokens. */
import { KEYSTONE_VARIABLES, parseKeystone } from "../../src/identity/outside/settings.ts";

export interface OutsideKeystone {
  url: string;
  /** For the Worker. */
  variables: Record<string, string>;
}

/** Throws now on what the Worker would refuse with each request. */
export function readOutsideKeystone(
  env: NodeJS.ProcessEnv,
  url: string | undefined,
): OutsideKeystone | undefined {
  const given: NodeJS.ProcessEnv = { ...env, ...(url !== undefined && { RACKWIRE_KEYSTONE_URL: url }) };
  if (url === "") throw new Error("--keystone-url is empty.");
  const variables = Object.fromEntries(KEYSTONE_VARIABLES.map((name) => [name, given[name] ?? ""]));
  const keystone = parseKeystone(variables);
  return keystone && { url: keystone.url, variables };
}

/** The user's own name and password complete it. The override spares them an entry in Keystone's catalogue. */
export const outsideCloud = (origin: string, keystone: OutsideKeystone) => ({
  auth_type: "v3password",
  auth: { auth_url: keystone.url, user_domain_name: "Default", system_scope: "all" },
  baremetal_endpoint_override: `${origin}/baremetal`,
});

export const outsideSignIn = (keystone: OutsideKeystone): string =>
  [
    `at ${keystone.url}; Rackwire's own users are off. To make an admin there:`,
    "  openstack role add --user NAME --system all admin",
    "Then set OS_USERNAME and OS_PASSWORD, as well as the variables below.",
  ].join(`\n${" ".repeat(18)}`);
