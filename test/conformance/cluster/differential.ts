/** Rackwire's three fake hosts beside a real Ganeti cluster of three virtual nodes. */
import type { Check } from "../check.ts";
import { runDifferential } from "../differential/run.ts";
import { RUN_IN_ROOT, SOURCES_IN_ROOT } from "../sandbox.ts";
import { cluster } from "./dialect.ts";
import { JobServer } from "./job-server.ts";
import { writeUsers } from "./users.ts";

const PORT = 15080;

export default {
  packages: ["ganeti", "iproute2", "openssh-server", "socat"],
  async run(sandbox, selection) {
    const users = writeUsers(sandbox);
    const script = [
      `${SOURCES_IN_ROOT}/cluster/upstream.sh`,
      `${RUN_IN_ROOT}/ganeti`,
      String(PORT),
      users.inRoot,
    ];
    const [url] = await Promise.all([
      sandbox.startRackwire(["--rapi-users", users.outside]),
      sandbox.run("ganeti", ["unshare", "--uts", "bash", ...script]),
    ]);
    const [upstream, rackwire] = await Promise.all([
      JobServer.at(`http://127.0.0.1:${PORT}`, sandbox.path("upstream.jsonl")),
      JobServer.at(url, sandbox.path("rackwire.jsonl")),
    ]);
    return runDifferential(sandbox, { upstream, rackwire }, cluster, selection);
  },
} satisfies Check;
