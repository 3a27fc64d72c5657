/** The ordeal of jobs' steps, with real QEMU. These guests have no OS, and no NIC. */
import { once } from "node:events";
import { readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll } from "vitest";
import { FakeHost } from "../../support/cluster-site.ts";
import { testEveryStep, useJobOrdeal } from "../../support/job-ordeal.ts";
import { temporaryFolder, until } from "../ovn/processes.ts";

const folder = temporaryFolder("rackwire-witness-");
const qemu = join(folder.path, "qemu");
// A second monitor, since the bridge holds the first.
const witnessed = `#!/bin/sh\nexec qemu-system-x86_64 "$@" -qmp "unix:${folder.path}/$$,server=on,wait=off"\n`;
writeFileSync(qemu, witnessed, { mode: 0o755 });

async function stateOf(pid) {
  const socket = connect(join(folder.path, pid));
  try {
    await once(socket, "connect");
    socket.write('{"execute": "qmp_capabilities"}{"execute": "query-status"}');
    for await (const line of createInterface({ input: socket })) {
      const status = JSON.parse(line).return?.status;
      if (status) return status === "running" ? status : "paused";
    }
  } catch {
    // It is only starting, or has just ended.
  } finally {
    socket.destroy();
  }
  return "unknown";
}

class KvmHost extends FakeHost {
  constructor(site, name) {
    super(site, name, { hypervisor: { hypervisors: ["kvm"], qemu } });
  }

  /** From the process table, so also those that the bridge has lost. */
  #processes() {
    return readdirSync("/proc").flatMap((pid) => {
      try {
        const [place, uuid] = readlinkSync(`/proc/${pid}/cwd`).split("/kvm/");
        return place === this.folder && /^\d+$/.test(pid) ? [{ pid, uuid: uuid.slice(0, 36) }] : [];
      } catch {
        return [];
      }
    });
  }

  async guests() {
    return new Map(
      await Promise.all(this.#processes().map(async ({ pid, uuid }) => [uuid, await stateOf(pid)])),
    );
  }

  async endGuests() {
    for (const { pid } of this.#processes()) process.kill(Number(pid), "SIGKILL");
    await until("its guests are gone", () => this.#processes().length === 0);
  }
}

const ordeal = useJobOrdeal(KvmHost);

beforeAll(async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const kvm = { kvm_flag: "disabled", migration_port: server.address().port, migration_bandwidth: 1024 };
  server.close();
  await ordeal.site.cluster.run("PUT", "/2/modify", { hvparams: { kvm } });
  Object.assign(ordeal.site.fittings, { nics: [], beparams: { memory: 32 } });
});
afterAll(() => folder.remove());

testEveryStep(ordeal);
