/** How things stand, read from the record at each scrape. */
import { type Bridge, bridges } from "../bridges/store.ts";
import { logExtent } from "../changelog/store.ts";
import { jobQueue } from "../cluster/interface.ts";
import type { Context } from "../context.ts";
import { syncStatus } from "../network/interface.ts";
import type { Census } from "./census.ts";
import type { Family, Sample } from "./exposition.ts";
import { metricsObject } from "./recording.ts";
import { type Backlog, webhookBacklogs } from "./webhook-backlog.ts";

const OVN_STATES = [
  ...["detached", "disconnected", "connecting", "loading"],
  ...["standby", "report-only", "halted", "writing"],
];

/** What cannot be known has no sample: a zero would say that all is well. */
function gauge(name: string, help: string, value: Sample[] | number | null | undefined): Family {
  const samples = typeof value === "number" ? [{ value }] : (value ?? []);
  return { name: `rackwire_${name}`, type: "gauge", help, samples };
}

const secondsSince = (at: number | null | undefined) => (at ? Math.max(0, Date.now() - at) / 1000 : 0);

const fleetGauges = ({ at, nodes, guests, hosts }: Census) => [
  gauge("nodes", "Bare metal nodes.", nodes),
  gauge("cluster_instances", "Guests, by the state that is wanted and the one last reported.", guests),
  gauge("cluster_hosts", "Hosts of the cluster.", hosts),
  gauge("census_age_seconds", "Age of the counts of nodes, guests and hosts.", secondsSince(at)),
];

function bridgeGauges(all: Bridge[]): Family[] {
  const each = (value: (bridge: Bridge) => number) =>
    all.map((bridge) => ({
      labels: { bridge: bridge.name, conductor_group: bridge.conductor_group },
      value: value(bridge),
    }));
  const absence = ({ connected, disconnected_at, created_at }: Bridge) =>
    connected ? 0 : secondsSince(disconnected_at ?? created_at);
  return [
    gauge(
      "bridge_connected",
      "Whether the bridge's tunnel is up.",
      each(({ connected }) => Number(connected)),
    ),
    gauge("bridge_disconnected_seconds", "Time since the bridge was last connected, or made.", each(absence)),
  ];
}

async function ovnGauges(context: Context): Promise<Family[]> {
  const { state: now, lag, pending_rows } = await syncStatus(context);
  const states = OVN_STATES.map((state) => ({ labels: { state }, value: Number(state === now) }));
  return [
    gauge("ovn_state", "1 for the state that the sync with OVN is in.", states),
    gauge("ovn_lag_seconds", "Age of the oldest change that OVN does not have yet.", lag?.seconds),
    gauge("ovn_lag_entries", "Entries of the change log that OVN does not have yet.", lag?.entries),
    gauge("ovn_pending_rows", "Rows of OVN that differ from the record.", pending_rows),
  ];
}

function webhookGauges(all: Backlog[], head: number): Family[] {
  const each = (value: (backlog: Backlog) => number) =>
    all.map((backlog) => ({ labels: backlog.labels, value: value(backlog) }));
  return [
    gauge(
      "webhook_enabled",
      "Whether the webhook is enabled.",
      each(({ enabled }) => Number(enabled)),
    ),
    gauge(
      "webhook_backlog_entries",
      "Entries of the change log that the webhook has yet to deliver or pass over.",
      each(({ cursor }) => Math.max(0, head - cursor)),
    ),
    gauge(
      "webhook_backlog_seconds",
      "Age of the oldest entry of the backlog.",
      each(({ since }) => secondsSince(since)),
    ),
    gauge(
      "webhook_consecutive_failures",
      "Attempts that have failed in a row.",
      each(({ failures }) => failures),
    ),
  ];
}

export async function readGauges(context: Context): Promise<Family[]> {
  const [census, ovn, [allBridges, queue, { latest: head }, backlogs]] = await Promise.all([
    metricsObject(context.env).census(),
    ovnGauges(context),
    context.db.read(bridges.all(), jobQueue(), logExtent(), webhookBacklogs()),
  ]);
  return [
    ...fleetGauges(census),
    ...bridgeGauges(allBridges),
    ...ovn,
    gauge(
      "cluster_jobs",
      "Cluster jobs that have not ended.",
      queue.map(({ status, count }) => ({ labels: { status }, value: count })),
    ),
    gauge(
      "cluster_oldest_job_age_seconds",
      "Time since the oldest job that has this status was submitted.",
      queue.map(({ status, oldest }) => ({ labels: { status }, value: secondsSince(oldest) })),
    ),
    ...webhookGauges(backlogs, head),
    gauge("change_log_head", "The id of the newest event.", head),
  ];
}
