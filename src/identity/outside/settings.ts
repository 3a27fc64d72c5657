/** How an outside Keystone is named. `rackwire serve` and the Worker read the same variables. */

export interface KeystoneVariables {
  /** Setting this turns the embedded Keystone off. */
  RACKWIRE_KEYSTONE_URL?: string | undefined;
  /** The service account. Without one, each token is validated with itself. */
  RACKWIRE_KEYSTONE_USERNAME?: string | undefined;
  RACKWIRE_KEYSTONE_PASSWORD?: string | undefined;
  RACKWIRE_KEYSTONE_PROJECT?: string | undefined;
  RACKWIRE_KEYSTONE_USER_DOMAIN?: string | undefined;
  RACKWIRE_KEYSTONE_PROJECT_DOMAIN?: string | undefined;
}

export interface ServiceAccount {
  username: string;
  password: string;
  project: string;
  userDomain: string;
  projectDomain: string;
}

export interface Keystone {
  /** Ends in `/v3`. */
  url: string;
  account: ServiceAccount | undefined;
}

export class KeystoneSettingsError extends Error {}

const ACCOUNT_VARIABLES = [
  "RACKWIRE_KEYSTONE_USERNAME",
  "RACKWIRE_KEYSTONE_PASSWORD",
  "RACKWIRE_KEYSTONE_PROJECT",
  "RACKWIRE_KEYSTONE_USER_DOMAIN",
  "RACKWIRE_KEYSTONE_PROJECT_DOMAIN",
] as const;

export const KEYSTONE_VARIABLES = ["RACKWIRE_KEYSTONE_URL", ...ACCOUNT_VARIABLES] as const;

function parseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new KeystoneSettingsError(
      "RACKWIRE_KEYSTONE_URL must be like https://keystone.example.com:5000/v3, with no credentials or query.",
    );
  }
  return `${url.origin}${url.pathname.replace(/(\/v3)?\/*$/, "")}/v3`;
}

/** Undefined if the embedded Keystone is in use. Throws if the variables do not make sense together. */
export function parseKeystone(variables: KeystoneVariables): Keystone | undefined {
  const given = ACCOUNT_VARIABLES.find((name) => variables[name]);
  const need = (name: keyof KeystoneVariables): string => {
    const value = variables[name];
    if (!value) throw new KeystoneSettingsError(`${given} is set, so ${name} must be too.`);
    return value;
  };
  if (!given && !variables.RACKWIRE_KEYSTONE_URL) return undefined;
  return {
    url: parseUrl(need("RACKWIRE_KEYSTONE_URL")),
    account: given && {
      username: need("RACKWIRE_KEYSTONE_USERNAME"),
      password: need("RACKWIRE_KEYSTONE_PASSWORD"),
      project: variables.RACKWIRE_KEYSTONE_PROJECT || "service",
      userDomain: variables.RACKWIRE_KEYSTONE_USER_DOMAIN || "Default",
      projectDomain: variables.RACKWIRE_KEYSTONE_PROJECT_DOMAIN || "Default",
    },
  };
}
