/** Connects to the Rackwire that the user's OpenStack settings name. */
import { Client } from "./client.ts";
import { type CloudSettings, findCloud } from "./cloud-settings.ts";
import { endpointOf, KEYSTONE_AUTH, signIn } from "./keystone.ts";

function checkedUrl(text: string, setting: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new Error(`the cloud's ${setting} must be an http or https URL, with no credentials in it`);
}

/** With no `auth_type`, the other settings tell. */
export function authType({ get }: CloudSettings): string {
  const given = get("auth_type")?.replace(/^v3/, "");
  if (given) return given;
  if (!get("auth_url")) return get("token") ? "admin_token" : get("username") ? "http_basic" : "none";
  if (get("application_credential_secret")) return "applicationcredential";
  return get("token") && !get("password") ? "token" : "password";
}

function direct(cloud: CloudSettings, headers: Record<string, string>): Client {
  const endpoint = cloud.get("baremetal_endpoint_override") ?? cloud.need("endpoint");
  return new Client(checkedUrl(endpoint, "endpoint").origin, headers);
}

async function throughKeystone(cloud: CloudSettings, auth: unknown): Promise<Client> {
  const authUrl = checkedUrl(cloud.need("auth_url"), "auth_url").href;
  const { token, catalog } = await signIn(authUrl, auth);
  const { url: endpoint, wanted, region } = endpointOf(cloud, catalog, "baremetal");
  if (!endpoint) {
    throw new Error(
      catalog.length === 0
        ? "the sign-in has no scope. Set system_scope to all, or set project_name."
        : `the catalogue has no ${wanted} baremetal endpoint${region ? ` in the region ${region}` : ""}`,
    );
  }
  const renew = async () => ({ "X-Auth-Token": (await signIn(authUrl, auth)).token });
  return new Client(checkedUrl(endpoint, "endpoint").origin, { "X-Auth-Token": token }, renew);
}

export async function connect(env: NodeJS.ProcessEnv): Promise<Client> {
  const cloud = findCloud(env);
  const type = authType(cloud);
  const auth = KEYSTONE_AUTH.get(type);
  if (auth) return throughKeystone(cloud, auth(cloud));
  switch (type) {
    case "admin_token": {
      const token = cloud.need("token").trim();
      // The error for a bad header would quote it.
      if (!/^[\x21-\x7e]+$/.test(token)) throw new Error("the token has characters that no token has");
      return direct(cloud, { "X-Auth-Token": token });
    }
    case "http_basic": {
      const pair = Buffer.from(`${cloud.need("username")}:${cloud.need("password")}`);
      return direct(cloud, { Authorization: `Basic ${pair.toString("base64")}` });
    }
    case "none":
      return direct(cloud, {});
    default:
      throw new Error(
        `auth_type ${type} is not supported. Use password, v3applicationcredential, token, admin_token, http_basic or none.`,
      );
  }
}
