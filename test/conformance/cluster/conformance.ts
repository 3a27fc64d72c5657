/** The cluster API under Debian's RAPI client, over HTTPS. */
import type { Check } from "../check.ts";
import { runClients } from "../clients.ts";
import { reportOutcomes } from "../outcomes.ts";
import { RUN_IN_ROOT, SOURCES_IN_ROOT } from "../sandbox.ts";
import { PASSWORD, writeUsers } from "./users.ts";

const TLS_PORT = "5080";

export default {
  packages: ["python3-ganeti-rapi"],
  async run(sandbox, { only }) {
    const url = await sandbox.startRackwire([
      "--tls-port",
      TLS_PORT,
      "--rapi-users",
      writeUsers(sandbox).outside,
    ]);
    const certificate = `${RUN_IN_ROOT}/rackwire/certificate.pem`;
    const rapi = [
      "python3",
      `${SOURCES_IN_ROOT}/cluster/clients/rapi.py`,
      TLS_PORT,
      certificate,
      "writer",
      PASSWORD,
    ];
    return reportOutcomes(sandbox, await runClients(sandbox, url, { rapi }, only), {});
  },
} satisfies Check;
