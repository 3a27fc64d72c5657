/** What a local start tells its user: the banner, and a `clouds.yaml` for the stock clients. */
import { stringify } from "yaml";
import { replaceFile } from "../../agent-bridge/durable-file.ts";
import type { Rack } from "../../agent-bridge/simulator/rack.ts";
import { RequestFailed } from "../client.ts";
import { signIn } from "../keystone.ts";
import { type OutsideKeystone, outsideCloud, outsideSignIn } from "./outside-keystone.ts";
import { CLOUD_NAME, CLOUDS_FILE, type State } from "./state.ts";

interface Started {
  url: string;
  tlsUrl: string;
  certificateFile: string;
  state: State;
  noauth: boolean;
  keystone: OutsideKeystone | undefined;
  rack: Rack | undefined;
  /** Where the attached OVN is, and how it stands. */
  ovn: string | undefined;
}

const ADMIN = { username: "admin", user_domain_name: "Default" };

/** The stored password is only the first one, so it is shown only while it still signs in. */
async function workingPassword(authUrl: string, { secrets }: State): Promise<string | undefined> {
  const user = {
    name: ADMIN.username,
    domain: { name: ADMIN.user_domain_name },
    password: secrets.adminPassword,
  };
  try {
    await signIn(authUrl, { identity: { methods: ["password"], password: { user } }, scope: "unscoped" });
    return secrets.adminPassword;
  } catch (error) {
    if (error instanceof RequestFailed && [401, 429].includes(error.status)) return undefined;
    throw error;
  }
}

function passwordAdvice(working: string | undefined, { secrets }: State): string {
  if (!working)
    return "the password that you set: put it in OS_PASSWORD. If it is lost, start with --reset-admin.";
  return secrets.adminPasswordGenerated
    ? `the password ${working}`
    : "the password from RACKWIRE_ADMIN_PASSWORD. The file below holds it; this copy needs OS_PASSWORD.";
}

/** The main cloud has the system scope, because a project sees only the nodes that it owns or leases. */
function passwordClouds(auth: Record<string, string | undefined>) {
  const cloud = (scope: Record<string, string>) => ({ auth_type: "password", auth: { ...auth, ...scope } });
  return {
    [CLOUD_NAME]: cloud({ system_scope: "all" }),
    [`${CLOUD_NAME}-project`]: cloud({ project_name: "admin", project_domain_name: "Default" }),
  };
}

async function howToSignIn({
  url,
  state,
  noauth,
  keystone,
}: Started): Promise<{ advice: string; clouds: object }> {
  if (noauth) {
    const cloud = { auth_type: "none", auth: { endpoint: `${url}/baremetal` } };
    return { advice: "not needed: everyone is admin", clouds: { [CLOUD_NAME]: cloud } };
  }
  if (keystone)
    return { advice: outsideSignIn(keystone), clouds: { [CLOUD_NAME]: outsideCloud(url, keystone) } };
  const auth_url = `${url}/identity/v3`;
  const password = await workingPassword(auth_url, state);
  return {
    advice: `admin, with ${passwordAdvice(password, state)}`,
    clouds: passwordClouds({ auth_url, ...ADMIN, password }),
  };
}

function rackAdvice({ machines, images }: Rack): string {
  return `
A simulated rack is enrolled: ${machines.map((machine) => machine.name).join(", ")}. In another terminal, deploy one:

  npx rackwire provision sim-1

Undeploying clears a node's image. To give it again, add:
  --image ${images.disk.url} --checksum ${images.disk.sha256}
`;
}

export async function welcome(started: Started): Promise<string> {
  const { url, tlsUrl, state, rack, ovn } = started;
  const access = await howToSignIn(started);
  const file = { clouds: access.clouds };
  await replaceFile(state.path(CLOUDS_FILE), stringify(file, { version: "1.1" }));
  // The banner ends up in service logs, where a password that the operator chose must not.
  const shown = (key: string, value: unknown) =>
    key === "password" && !state.secrets.adminPasswordGenerated ? undefined : value;
  const clouds = stringify(file, shown, { version: "1.1" });
  return `Rackwire is ready.

  Console         ${url}/console
  Bare metal API  ${url}/baremetal
  Network API     ${url}/networking${ovn ? `\n  OVN             ${ovn}` : " (no OVN is attached, so it moves no packets)"}
  HTTPS           ${tlsUrl} (certificate: ${started.certificateFile})
  Ganeti RAPI     ${tlsUrl}/2
  Sign in         ${access.advice}

For the openstack client:

  export OS_CLIENT_CONFIG_FILE=${state.path(CLOUDS_FILE)} OS_CLOUD=${CLOUD_NAME}

${clouds.replace(/^(?=.)/gm, "  ")}${rack ? rackAdvice(rack) : ""}`;
}
