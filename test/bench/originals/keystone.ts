/** The real Keystone, which the real Ironic and Neutron ask about each token that they have not seen lately. */
import { ADMIN_PASSWORD, iniFile, RUN_IN_ROOT } from "../../conformance/sandbox.ts";
import { signIn } from "./client.ts";
import { startWsgi } from "./wsgi.ts";

const PORT = 5000;
const KEYSTONE_URL = `http://127.0.0.1:${PORT}`;

export const AUTH_TOKEN_SECTION = {
  auth_type: "password",
  auth_url: `${KEYSTONE_URL}/v3`,
  www_authenticate_uri: `${KEYSTONE_URL}/v3`,
  interface: "public",
  username: "admin",
  password: ADMIN_PASSWORD,
  project_name: "admin",
  user_domain_id: "default",
  project_domain_id: "default",
};

/** Gives the admin's headers. */
export async function startKeystone(sandbox) {
  const keys = { key_repository: `${RUN_IN_ROOT}/keys` };
  const sections = {
    database: { connection: `sqlite:///${RUN_IN_ROOT}/keystone.db` },
    cache: { backend: "dogpile.cache.memory_pickle" },
    fernet_tokens: keys,
    fernet_receipts: keys,
    oslo_messaging_notifications: { driver: "noop", transport_url: "fake:/" },
  };
  const config = sandbox.write("keystone.conf", iniFile(sections));
  const manage = (...args) => sandbox.run("keystone", ["keystone-manage", "--config-file", config, ...args]);
  await manage("db_sync");
  await manage("fernet_setup", "--keystone-user=root", "--keystone-group=root");
  await manage(
    "bootstrap",
    `--bootstrap-password=${ADMIN_PASSWORD}`,
    `--bootstrap-public-url=${KEYSTONE_URL}/v3`,
  );
  const options = [`--env=OS_KEYSTONE_CONFIG_DIR=${RUN_IN_ROOT}`];
  await startWsgi(sandbox, "keystone", "keystone.wsgi.api:application", PORT, options);
  return signIn(KEYSTONE_URL, ADMIN_PASSWORD);
}
