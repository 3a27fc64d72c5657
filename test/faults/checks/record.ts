/** The record, as the APIs show it. */
import { isUnfinished } from "../work/kinds.ts";

const NEUTRON = [
  "networks",
  "subnets",
  "ports",
  "routers",
  "floatingips",
  "security-groups",
  "network-ip-availabilities",
];
const GUEST_FIELDS = [
  "uuid",
  "name",
  "pnode",
  "status",
  "admin_state",
  "disk_template",
  "disk.sizes",
  "disk.uuids",
  "nic.ips",
  "nic.macs",
];

const listOf = async (api, path) => Object.values(await api.read(path))[0];

/** Each list is of one moment, so what must never be shared can be checked while the work goes on. */
export async function readHoldings({ api }) {
  return {
    networks: await listOf(api, "/v2.0/networks"),
    ports: await listOf(api, "/v2.0/ports"),
    allocations: await listOf(api, "/v1/allocations"),
    nodes: await listOf(api, "/v1/nodes/detail"),
    guests: await api.query("instance", GUEST_FIELDS),
  };
}

export async function readRecord(run) {
  const { api } = run;
  const record = await readHoldings(run);
  for (const path of NEUTRON) record[path] ??= await listOf(api, `/v2.0/${path}`);
  const { state, problem, pending_changes, pending_rows } = await api.read("/rackwire/v1/ovn");
  return {
    ...record,
    unfinishedJobs: (await api.query("job", ["id", "status", "summary"])).filter(isUnfinished),
    locks: (await api.query("lock", ["name", "owner"])).filter(({ owner }) => owner?.length),
    bridges: (await listOf(api, "/rackwire/v1/bridges")).map(({ name, connected }) => ({ name, connected })),
    sync: { state, problem, pending_changes, pending_rows },
  };
}
