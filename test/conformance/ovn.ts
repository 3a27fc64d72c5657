/** An OVN of the root's, with a chassis, for a Rackwire to manage. */
import { setTimeout as sleep } from "node:timers/promises";
import { LabError } from "../lab/lab-error.ts";
import { at, Server } from "./differential/server.ts";
import type { Outcome } from "./outcomes.ts";
import { ADMIN_PASSWORD, type Sandbox, SOURCES_IN_ROOT } from "./sandbox.ts";

export const OVN_PACKAGES = ["ovn-central"];

const PORT = 16_641;
const ATTEMPTS = 120;

/** `hosts` get a chassis each, beside the gateway's. */
export const startOvn = (sandbox: Sandbox, name: string, port: number, hosts: string[]): Promise<void> =>
  sandbox.run(name, ["bash", `${SOURCES_IN_ROOT}/ovn.sh`, name, String(port), ...hosts]);

/** Gives Rackwire's URL, once the chassis are its agents. */
export async function startRackwireWithOvn(sandbox: Sandbox, options: string[], hosts: string[] = []) {
  await startOvn(sandbox, "ovn", PORT, hosts);
  const remotes = ["--ovn-nb", `tcp:127.0.0.1:${PORT}`, "--ovn-sb", `tcp:127.0.0.1:${PORT + 1}`];
  const url = await sandbox.startRackwire([...options, ...remotes]);
  const server = new Server(url, () => ({ Authorization: `Basic ${btoa(`admin:${ADMIN_PASSWORD}`)}` }));
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const { body } = await server.send({ method: "GET", path: "/v2.0/agents", version: null });
    if (at(body, "agents.0")) return url;
    await sleep(500);
  }
  throw new LabError(`Rackwire found no chassis. See ${sandbox.path("rackwire/bridge.log")}.`);
}

/** A failure if northd has stopped, which the tests show only as ports that never become active. */
export async function northdFailure(sandbox: Sandbox): Promise<Outcome[]> {
  const sync = ["ovn-nbctl", `--db=tcp:127.0.0.1:${PORT}`, "--wait=sb", "--timeout=60", "sync"];
  if (await sandbox.succeeds("northd-sync", sync)) return [];
  const reason = `It does not answer. See ${sandbox.path("ovn/northd.log")}.`;
  return [{ test: "ovn-northd", result: "failed", reason }];
}
