/** A state folder with many network ports, made through the API. */
import { cpSync, existsSync, renameSync } from "node:fs";
import { join as joinPath } from "node:path";
import { networkAdmin } from "../support/network.ts";
import { Rackwire } from "../support/rackwire.ts";
import { routerOver } from "../support/trace.ts";

const ROUTERS = 10;
const NETWORKS_PER_ROUTER = 10;
const PORTS_PER_NETWORK = 100;
export const PORTS = ROUTERS * NETWORKS_PER_ROUTER * PORTS_PER_NETWORK;

async function fill(rackwire) {
  const network_quotas = { network: -1, subnet: -1, port: -1, router: -1 };
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { network_quotas });
  const admin = await networkAdmin(rackwire);
  for (let router = 0; router < ROUTERS; router++) {
    const cidrs = Array.from({ length: NETWORKS_PER_ROUTER }, (_, at) => `10.${router}.${at}.0/24`);
    for (const { network_id } of (await routerOver(admin, cidrs)).subnets)
      await admin.ok("POST", "ports", { ports: Array(PORTS_PER_NETWORK).fill({ network_id }) });
  }
}

/** A Rackwire that is not started yet. `RACKWIRE_BENCH_DIR` keeps a copy of its state for later runs. */
export async function filledRackwire(args) {
  const rackwire = new Rackwire(args);
  const folder = process.env.RACKWIRE_BENCH_DIR;
  const kept = folder && joinPath(folder, `${PORTS}-network-ports`);
  if (kept && existsSync(kept)) {
    cpSync(kept, rackwire.state, { recursive: true });
    return rackwire;
  }
  await rackwire.start();
  await fill(rackwire).finally(() => rackwire.kill("SIGTERM"));
  if (kept) {
    cpSync(rackwire.state, `${kept}.partial`, { recursive: true });
    renameSync(`${kept}.partial`, kept);
  }
  return rackwire;
}
