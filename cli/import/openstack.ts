/** Finds an OpenStack service from `--from`: a cloud of `clouds.yaml`, or the service's own URL. */
import * as v from "valibot";
import { messageOf } from "../../agent-bridge/error-text.ts";
import { authType } from "../cloud.ts";
import { type CloudSettings, findCloud } from "../cloud-settings.ts";
import { endpointOf, issued, KEYSTONE_AUTH } from "../keystone.ts";
import { type Access, basicCredentials, readCa, requestToken, Source, sourceUrl } from "./source.ts";

export interface SourceOptions {
  from: string;
  caFile?: string | undefined;
}

export interface OpenStack {
  service: Source;
  /** If the source signs in through one. */
  keystone?: Source;
}

type ServiceType = "baremetal" | "network";

const unversioned = (url: string, what: string) => sourceUrl(url, what).replace(/\/v\d(\.0)?$/, "");

/** For a source that is named by its URL. The `OS_*` variables are Rackwire's, and never go to the source. */
export function credentialsFromEnv(env: NodeJS.ProcessEnv): Access["credentials"] {
  const { RACKWIRE_SOURCE_USERNAME: username, RACKWIRE_SOURCE_PASSWORD: password } = env;
  if (username && password) return basicCredentials(username, password);
  if (username || password) throw new Error("set both RACKWIRE_SOURCE_USERNAME and RACKWIRE_SOURCE_PASSWORD");
  return undefined;
}

function sourceCloud(env: NodeJS.ProcessEnv, name: string): CloudSettings {
  const { RACKWIRE_SOURCE_USERNAME: OS_USERNAME, RACKWIRE_SOURCE_PASSWORD: OS_PASSWORD } = env;
  const reworded = <Value>(read: () => Value): Value => {
    try {
      return read();
    } catch (error) {
      throw new Error(
        messageOf(error)
          .replace(/Start Rackwire here.*/, "--from takes a cloud's name, or a URL with http:// or https://.")
          .replace(/Set OS_/, "Set RACKWIRE_SOURCE_"),
      );
    }
  };
  const cloud = reworded(() => findCloud({ ...env, OS_CLOUD: name, OS_USERNAME, OS_PASSWORD }));
  return { get: cloud.get, need: (setting) => reworded(() => cloud.need(setting)) };
}

async function throughKeystone(cloud: CloudSettings, auth: unknown, type: ServiceType, ca: Access["ca"]) {
  const authUrl = unversioned(cloud.need("auth_url"), "the source's auth_url");
  async function signIn() {
    const { body, headers } = await requestToken(authUrl, auth, ca);
    const token = headers["x-subject-token"];
    const answer = v.safeParse(issued, body);
    if (!answer.success || typeof token !== "string") throw new Error(`${authUrl} gave no token`);
    return { headers: { "X-Auth-Token": token }, catalog: answer.output.token.catalog };
  }
  const { catalog } = await signIn();
  const { url: endpoint, wanted } = endpointOf(cloud, catalog, type);
  if (!endpoint)
    throw new Error(
      `the source's catalogue has no ${wanted} ${type} endpoint. Set ${type}_endpoint_override.`,
    );
  const access = { ca, credentials: async () => (await signIn()).headers };
  return {
    service: new Source(unversioned(endpoint, "the source's endpoint"), access),
    keystone: new Source(authUrl, access),
  };
}

function directCredentials(cloud: CloudSettings, type: string): Access["credentials"] {
  if (type === "none" || type === "noauth") return undefined;
  if (type === "http_basic") return basicCredentials(cloud.need("username"), cloud.need("password"));
  if (type === "admin_token") return async () => ({ "X-Auth-Token": cloud.need("token").trim() });
  throw new Error(
    `the source's auth_type ${type} is not supported. Use password, v3applicationcredential, token, admin_token, http_basic or none.`,
  );
}

/** The service's URL has no version, so paths begin `/v1` or `/v2.0`. */
export async function openOpenStack(
  env: NodeJS.ProcessEnv,
  { from, caFile }: SourceOptions,
  type: ServiceType,
): Promise<OpenStack> {
  if (from === "" || /:\/\/|@/.test(from)) {
    const access = { ca: readCa(caFile), credentials: credentialsFromEnv(env) };
    return { service: new Source(unversioned(from, "--from"), access) };
  }
  const cloud = sourceCloud(env, from);
  const ca = readCa(caFile ?? cloud.get("cacert"));
  const auth = KEYSTONE_AUTH.get(authType(cloud));
  if (auth) return throughKeystone(cloud, auth(cloud), type, ca);
  const credentials = directCredentials(cloud, authType(cloud));
  const endpoint = cloud.get(`${type}_endpoint_override`) ?? cloud.need("endpoint");
  return { service: new Source(unversioned(endpoint, "the source's endpoint"), { ca, credentials }) };
}
