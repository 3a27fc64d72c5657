/** The real Ganeti, with three virtual nodes and the fake hypervisor. */
import { signedInAs, writeUsers } from "../../conformance/cluster/users.ts";
import { RUN_IN_ROOT, SOURCES_IN_ROOT } from "../../conformance/sandbox.ts";
import { Client, untilAnswering } from "./client.ts";
import { clusterWorkloads } from "./cluster-workloads.ts";

const PORT = 5080;

async function start(sandbox) {
  const script = [`${SOURCES_IN_ROOT}/cluster/upstream.sh`, `${RUN_IN_ROOT}/ganeti`, `${PORT}`];
  await sandbox.run("ganeti", ["unshare", "--uts", "bash", ...script, writeUsers(sandbox).inRoot, "https"]);
  const client = new Client(`https://127.0.0.1:${PORT}`, signedInAs("writer"));
  await untilAnswering(client, "/2/info");
  return { client };
}

export default {
  name: "Ganeti",
  targetRatio: 30,
  packages: ["ganeti", "iproute2", "openssh-server"],
  workloads: clusterWorkloads,
  isRapi: true,
  start,
};
