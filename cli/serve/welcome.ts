/** What a local start tells its user: the banner, and a `clouds.yaml` for the stock clients. */
import { stringify } from "yaml";
import { replaceFile } from "../../agent-bridge/durable-file.ts";
import type { Rack } from "../../agent-bridge/simulator/rack.ts";
import { CLOUD_NAME, CLOUDS_FILE, type State } from "./state.ts";

interface Started {
  url: string;
  tlsUrl: string;
  state: State;
  noauth: boolean;
  rack: Rack | undefined;
}

function cloudsYaml({ url, state, noauth }: Started): string {
  const endpoint = `${url}/baremetal`;
  const cloud = noauth
    ? { auth_type: "none", auth: { endpoint } }
    : {
        auth_type: "http_basic",
        auth: { endpoint, username: "admin", password: state.secrets.adminPassword },
      };
  return stringify({ clouds: { [CLOUD_NAME]: cloud } }, { version: "1.1" });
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
  const { url, tlsUrl, state, noauth, rack } = started;
  const clouds = cloudsYaml(started);
  await replaceFile(state.path(CLOUDS_FILE), clouds);
  return `Rackwire is ready.

  Bare metal API  ${url}/baremetal
  HTTPS           ${tlsUrl} (certificate: ${state.path("certificate.pem")})
  Sign in         ${noauth ? "not needed: everyone is admin" : `admin, with the password ${state.secrets.adminPassword}`}

For the openstack client:

  export OS_CLIENT_CONFIG_FILE=${state.path(CLOUDS_FILE)} OS_CLOUD=${CLOUD_NAME}

${clouds.replace(/^(?=.)/gm, "  ")}${rack ? rackAdvice(rack) : ""}`;
}
