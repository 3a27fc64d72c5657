/** What needs an operator's attention, judged from what each API says now. */

import type { ShownEpoch } from "../../src/epoch/plan-schema.ts";
import { path } from "../api/client.ts";
import { type Bridge, type OvnStatus, ovnTone, standingOf } from "../bridges/bridges.ts";
import { errorIn, titleOf } from "../guests/jobs/wording.ts";
import { hasFailed, isWorking } from "../machines/machine.ts";
import { toDate } from "../parts/relative-time.tsx";
import { nameOf, type Webhook } from "../webhooks/webhooks.ts";
import type { Guest, Host, Job } from "./cluster.ts";
import type { Machine } from "./machines.ts";

export interface Concern {
  tone: "bad" | "warning";
  title: string;
  detail?: string | null;
  since?: string | number | null;
  /** The page on which it is dealt with. */
  to: string;
}

/** Work that has stood in one state for this long may be stuck. */
const STUCK_MS = 3_600_000;
const RECENT_DRIFT_MS = 3_600_000;
const MOST_LAG_SECONDS = 30;

/** A lessee is sent a notice in place of the text. */
const told = (text: string | null) => (text?.startsWith("** ") ? null : text);

export function epochConcerns({ observing, cause, began_at }: ShownEpoch): Concern[] {
  const title = `Rackwire only observes, since ${cause}`;
  const detail = "It acts on no machine, guest or network until you run rackwire resume.";
  return observing
    ? [{ tone: "bad", title, detail, since: began_at, to: "/events?type=rackwire.epoch.*" }]
    : [];
}

export function machineConcerns(machine: Machine, now: number): Concern[] {
  const { provision_state: state, provision_updated_at: since, fault } = machine;
  const name = machine.name ?? machine.uuid;
  const to = path`/machines/${machine.uuid}`;
  const error = told(machine.last_error);
  if (hasFailed(machine)) return [{ tone: "bad", title: `${name}: ${state}`, detail: error, since, to }];
  if (fault) return [{ tone: "bad", title: `${name}: ${fault}`, detail: machine.maintenance_reason, to }];
  if (state.endsWith("hold"))
    return [
      { tone: "warning", title: `${name} is on hold`, detail: "It waits to be told to go on.", since, to },
    ];
  if (isWorking(machine) && since && now - toDate(since).getTime() > STUCK_MS)
    return [
      {
        tone: "warning",
        title: `${name} may be stuck`,
        detail: `It has been in ${state} for over an hour.`,
        since,
        to,
      },
    ];
  if (machine.maintenance)
    return [{ tone: "warning", title: `${name} is in maintenance`, detail: machine.maintenance_reason, to }];
  return error ? [{ tone: "warning", title: `${name}: its last operation failed`, detail: error, to }] : [];
}

export function bridgeConcerns(bridge: Bridge): Concern[] {
  const [tone] = standingOf(bridge);
  const to = "/bridges";
  if (tone === "good") return [];
  return tone === "bad"
    ? [
        {
          tone,
          title: `Bridge ${bridge.name} is away`,
          detail: "Its work waits until it returns.",
          since: bridge.disconnected_at,
          to,
        },
      ]
    : [
        {
          tone: "warning",
          title: `Bridge ${bridge.name} has never connected`,
          detail: "Start it with its token, or revoke it.",
          to,
        },
      ];
}

export function ovnConcerns(ovn: OvnStatus, now: number): Concern[] {
  const { state, lag } = ovn;
  const to = "/bridges";
  if (state === "detached") return [];
  if (state !== "writing") {
    const title =
      state === "halted"
        ? "OVN has stopped, and waits for your consent"
        : `OVN is not following changes: ${state}`;
    return [{ tone: ovnTone(ovn) === "bad" ? "bad" : "warning", title, detail: ovn.problem, to }];
  }
  const concerns = ovn.warnings.map(
    (detail): Concern => ({ tone: "warning", title: "OVN has a warning", detail, to }),
  );
  if (lag && lag.seconds > MOST_LAG_SECONDS)
    concerns.push({ tone: "warning", title: `OVN is ${Math.round(lag.seconds)} s behind`, to });
  const since = Math.max(...ovn.last_repairs.map(({ at }) => toDate(at).getTime()));
  if (now - since < RECENT_DRIFT_MS)
    concerns.push({
      tone: "warning",
      title: "OVN drifted, and was repaired",
      detail: "Something else has been changing Rackwire's rows.",
      since,
      to,
    });
  return concerns;
}

export function hostConcerns({ name, offline, mtotal }: Host): Concern[] {
  const to = "/hosts";
  if (offline)
    return [
      {
        tone: "warning",
        title: `Host ${name} is offline`,
        detail: "It is marked so, and is asked nothing.",
        to,
      },
    ];
  return mtotal === null
    ? [{ tone: "bad", title: `Host ${name} does not report`, detail: "Its bridge is away.", to }]
    : [];
}

/** A guest whose host is down or offline is told of by that host. */
const GUEST_TROUBLE = new Map([
  ["ERROR_down", "should be running, but is not"],
  ["ERROR_up", "should be stopped, but is running"],
  ["ERROR_wrongnode", "is running on the wrong host"],
]);

export function guestConcerns({ name, status }: Guest): Concern[] {
  const trouble = GUEST_TROUBLE.get(status);
  return trouble ? [{ tone: "bad", title: `Guest ${name} ${trouble}`, to: path`/guests/${name}` }] : [];
}

export const jobConcerns = ({ id, summary, opresult, end_ts }: Job): Concern[] => [
  {
    tone: "warning",
    title: `Job ${id} failed: ${titleOf({ summary })}`,
    detail: errorIn(opresult),
    since: end_ts && end_ts[0] * 1000,
    to: path`/jobs/${id}`,
  },
];

export function webhookConcerns(webhook: Webhook): Concern[] {
  const [name, to] = [nameOf(webhook), path`/webhooks/${webhook.id}`];
  if (webhook.state === "failing")
    return [
      {
        tone: "bad",
        title: `Webhook ${name} is failing`,
        detail: webhook.last_error,
        since: webhook.failing_since,
        to,
      },
    ];
  return webhook.disabled_reason
    ? [{ tone: "warning", title: `Webhook ${name} was disabled`, detail: webhook.disabled_reason, to }]
    : [];
}
