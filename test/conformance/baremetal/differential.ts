/** Rackwire beside the real Ironic, both without authentication. */
import { hardwareTypes, INTERFACE_NAMES } from "../../../src/baremetal/drivers/hardware-types.ts";
import { LabError } from "../../lab/lab-error.ts";
import type { Check } from "../check.ts";
import { runDifferential } from "../differential/run.ts";
import { Server, succeeded } from "../differential/server.ts";
import { iniFile, RUN_IN_ROOT, type Sandbox } from "../sandbox.ts";
import { baremetal } from "./dialect.ts";
import { versionHeader } from "./vocabulary.ts";

const PORT = 6385;
const IRONIC_URL = `http://127.0.0.1:${PORT}`;

/** Ironic's defaults, but for what it needs to run alone, and with the drivers that Rackwire has. */
function configuration(): string {
  const interfaces = INTERFACE_NAMES.map((name) => [
    `enabled_${name}_interfaces`,
    [...new Set([...hardwareTypes.values()].flatMap((type) => type[name]))].join(),
  ]);
  return iniFile({
    DEFAULT: {
      // The name of Rackwire's own bridge.
      host: "local",
      my_ip: "127.0.0.1",
      state_path: RUN_IN_ROOT,
      auth_strategy: "noauth",
      rpc_transport: "none",
      enabled_hardware_types: [...hardwareTypes.keys()].join(),
      ...Object.fromEntries(interfaces),
      default_network_interface: "noop",
    },
    api: { host_ip: "127.0.0.1", port: PORT },
    // Periodic work would change nodes at times that no seed repeats.
    conductor: {
      sync_power_state_interval: 0,
      power_failure_recovery_interval: 0,
      // On SQLite the conductor sends no heartbeats, and would soon count as dead.
      heartbeat_timeout: 86_400,
    },
    database: { connection: `sqlite:///${RUN_IN_ROOT}/ironic.db`, sqlite_synchronous: false },
    dhcp: { dhcp_provider: "none" },
    deploy: { http_root: RUN_IN_ROOT, http_url: IRONIC_URL },
    pxe: { tftp_root: RUN_IN_ROOT },
    service_catalog: { endpoint_override: IRONIC_URL },
    vnc: { public_url: IRONIC_URL },
    oslo_concurrency: { lock_path: RUN_IN_ROOT },
  });
}

export async function startIronic(sandbox: Sandbox): Promise<Server> {
  const options = ["--config-file", sandbox.write("ironic.conf", configuration())];
  await sandbox.run("ironic", ["ironic-dbsync", ...options, "create_schema"]);
  await sandbox.startServer("ironic", ["ironic", ...options], `${IRONIC_URL}/v1`);
  // Without authentication Ironic believes these headers. They make its caller the same as Rackwire's.
  const admin = {
    "OpenStack-System-Scope": "all",
    "X-Roles": "admin,manager,member,reader",
    "X-User-Id": "admin",
  };
  return new Server(IRONIC_URL, (version) => ({ ...admin, ...versionHeader(version) }));
}

export async function startRackwire(sandbox: Sandbox): Promise<Server> {
  const server = new Server(await sandbox.startRackwire(["--auth", "noauth"]), versionHeader);
  const body = { open_ramdisk_routes: true };
  const answer = await server.send({ method: "PATCH", path: "/rackwire/v1/settings", version: null, body });
  if (!succeeded(answer)) throw new LabError(`Rackwire refused a setting: ${JSON.stringify(answer.body)}`);
  return server;
}

export default {
  packages: ["ironic-api", "ironic-conductor", "ipmitool", "python3-sushy"],
  async run(sandbox, selection) {
    const [upstream, rackwire] = await Promise.all([startIronic(sandbox), startRackwire(sandbox)]);
    return runDifferential(sandbox, { upstream, rackwire }, baremetal, selection);
  },
} satisfies Check;
