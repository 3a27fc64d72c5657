/** Gets a token from a Keystone, the embedded one or another. */
import * as v from "valibot";
import { send } from "./client.ts";
import type { CloudSettings } from "./cloud-settings.ts";

const endpoint = v.object({ interface: v.string(), region_id: v.nullish(v.string()), url: v.string() });
export const issued = v.object({
  token: v.object({
    catalog: v.optional(v.array(v.object({ type: v.string(), endpoints: v.array(endpoint) })), []),
  }),
});

export async function signIn(authUrl: string, auth: unknown) {
  const url = `${authUrl.replace(/(\/v3)?\/*$/, "")}/v3/auth/tokens`;
  const { body, headers } = await send(url, "POST", {}, { auth });
  const answer = v.safeParse(issued, body);
  const token = headers.get("X-Subject-Token");
  if (!answer.success || !token) throw new Error(`${new URL(url).origin} gave no token. Check auth_url.`);
  return { token, catalog: answer.output.token.catalog };
}

function domainOf({ get }: CloudSettings, prefix: string) {
  const id = get(`${prefix}_id`);
  const name = get(`${prefix}_name`);
  return id ? { id } : name ? { name } : undefined;
}

/** A user or a project. Its domain is the cloud's own unless one is given, and failing that the default. */
function reference(cloud: CloudSettings, kind: "user" | "project", nameSetting: string) {
  const id = cloud.get(`${kind}_id`);
  if (id) return { id };
  const fallback = domainOf(cloud, "domain") ?? { id: cloud.get("default_domain") ?? "default" };
  return { name: cloud.need(nameSetting), domain: domainOf(cloud, `${kind}_domain`) ?? fallback };
}

function scopeOf(cloud: CloudSettings) {
  const inProject = cloud.get("project_id") ?? cloud.get("project_name");
  const system = cloud.get("system_scope");
  if (system && inProject) throw new Error("both system_scope and a project are set. Keep one of them.");
  if (system && system !== "all") throw new Error('system_scope can only be "all"');
  if (system) return { system: { all: true } };
  if (inProject) return { project: reference(cloud, "project", "project_name") };
  const domain = domainOf(cloud, "domain");
  return domain && { domain };
}

const passwordAuth = (cloud: CloudSettings) => ({
  identity: {
    methods: ["password"],
    password: { user: { ...reference(cloud, "user", "username"), password: cloud.need("password") } },
  },
  scope: scopeOf(cloud),
});

const tokenAuth = (cloud: CloudSettings) => ({
  identity: { methods: ["token"], token: { id: cloud.need("token") } },
  scope: scopeOf(cloud),
});

function credentialAuth(cloud: CloudSettings) {
  const name = cloud.get("application_credential_id") ? undefined : cloud.get("application_credential_name");
  const which = name
    ? { name, user: reference(cloud, "user", "username") }
    : { id: cloud.need("application_credential_id") };
  const application_credential = { ...which, secret: cloud.need("application_credential_secret") };
  return { identity: { methods: ["application_credential"], application_credential } };
}

/** The body of a sign-in, for each `auth_type` that goes through a Keystone. */
export const KEYSTONE_AUTH = new Map<string, (cloud: CloudSettings) => unknown>([
  ["password", passwordAuth],
  ["applicationcredential", credentialAuth],
  ["token", tokenAuth],
]);

type Catalog = v.InferOutput<typeof issued>["token"]["catalog"];

/** The cloud's override, or else the catalogue's URL in the cloud's interface and region. */
export function endpointOf(cloud: CloudSettings, catalog: Catalog, type: string) {
  const wanted = cloud.get("interface")?.replace(/URL$/, "") ?? "public";
  const region = cloud.get("region_name");
  const listed = catalog
    .flatMap((service) => (service.type === type ? service.endpoints : []))
    .find((each) => each.interface === wanted && (!region || each.region_id === region));
  return { url: cloud.get(`${type}_endpoint_override`) ?? listed?.url, wanted, region };
}
