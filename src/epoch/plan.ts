/** What would follow from a resume, but for power, which takes a call to every BMC and so has pages of its own. */
import { dhcpForecast, workForecast } from "../baremetal/interface.ts";
import { fenceCounts } from "../bridges/fencing.ts";
import { HYPERVISOR_FEATURE } from "../bridges/protocol/hosts.ts";
import { type Bridge, bridges } from "../bridges/store.ts";
import { logExtent } from "../changelog/store.ts";
import { clusterForecast } from "../cluster/interface.ts";
import type { Context } from "../context.ts";
import { ApiError } from "../errors.ts";
import { webhookBacklogs } from "../metrics/webhook-backlog.ts";
import { syncPlan, syncStatus } from "../network/interface.ts";
import { settingsQuery } from "../settings/store.ts";
import type { ShownPlan } from "./plan-schema.ts";

const OVN_ROWS_LISTED = 100;

/** A string says why it cannot be known. */
async function ovnForecast(context: Context): Promise<ShownPlan["ovn"] | string> {
  try {
    const { state } = await syncStatus(context);
    if (state === "detached" || state === "report-only") return null;
    const { database, inserts, updates, deletes, differences } = await syncPlan(context, OVN_ROWS_LISTED);
    if (database === null) return "Its bridge is not connected to the northbound database.";
    const rows = differences.map(({ action, table, key }) => ({ action, table, key }));
    return { database, inserts, updates, deletes, differences: rows };
  } catch (error) {
    if (error instanceof ApiError) return error.message;
    throw error;
  }
}

const absence = ({ name, features }: Bridge) =>
  `Bridge ${name} is away, so what would be done to its ${features.includes(HYPERVISOR_FEATURE) ? "machines and guests" : "machines"} is not known.`;

export async function planResume(context: Context): Promise<ShownPlan> {
  const [work, addresses, fences, all, backlogs, log, settings] = await context.db.read(
    workForecast(),
    dhcpForecast(),
    fenceCounts(),
    bridges.all(),
    webhookBacklogs(),
    logExtent(),
    settingsQuery(),
  );
  const [cluster, ovn] = await Promise.all([clusterForecast(context), ovnForecast(context)]);
  const discovery = settings.auto_discovery;
  return {
    work,
    ...cluster,
    dhcp: all
      .filter(({ netboot }) => netboot)
      .map(({ name, conductor_group }) => ({
        bridge: name,
        addresses: addresses.get(conductor_group) ?? 0,
        discovery,
      }))
      .filter((served) => served.addresses > 0 || discovery),
    fences: all.flatMap(({ uuid, name }) =>
      fences.has(uuid) ? [{ bridge: name, nodes: fences.get(uuid) ?? 0 }] : [],
    ),
    ovn: typeof ovn === "string" ? null : ovn,
    webhooks: backlogs
      .filter(({ enabled, cursor }) => enabled && cursor < log.latest)
      .map(({ labels, cursor }) => ({ name: labels.name || labels.webhook, entries: log.latest - cursor })),
    unknown: [
      ...all.filter(({ connected }) => !connected).map(absence),
      ...(typeof ovn === "string" ? [`What would be written to OVN is not known. ${ovn}`] : []),
    ],
  };
}
