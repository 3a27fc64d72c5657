/** How a bridge follows its group's nodes, and tells what it has read of their power or done to it on site. */
import * as v from "valibot";
import { bmc, HEALTH_STATES, power } from "./bmc-commands.ts";

/** Each takes a POST. */
export const RosterPath = {
  /** `rosterRequest`; `rosterPage`. */
  pages: "/rackwire/v1/uplink/roster",
  /** `readings`; `verdicts`. */
  readings: "/rackwire/v1/uplink/power-readings",
  /** `siteActions`; `{}`. Safe to repeat. */
  actions: "/rackwire/v1/uplink/site-actions",
} as const;

/** In `hello`: an operator on site can change a machine's power through this bridge. */
export const ON_SITE_FEATURE = "on-site";
/** The most readings or actions in one call. */
export const MAX_BATCH = 20;
export const MAX_CAUSE_LENGTH = 2048;

const uuid = v.pipe(v.string(), v.uuid());
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const cause = v.pipe(v.string(), v.maxLength(MAX_CAUSE_LENGTH));

export const rosterNode = v.object({
  uuid,
  name: v.nullable(v.string()),
  /** A reading counts only if the node still has the revision that was known before the reading began. */
  revision: count,
  provisionState: v.string(),
  power: v.nullable(power),
  health: v.nullable(v.string()),
  bmc,
  /** Its IPMI details, for the serial console, if `bmc` is of another protocol. */
  console: v.optional(bmc),
  /** The node has `disable_power_off`. */
  keepPower: v.optional(v.boolean()),
  /** Whether this bridge polls it, and what is news: a change from `power`, or any answer at all. */
  watch: v.nullable(v.picklist(["change", "recovery"])),
});

/** Where a bridge has got to. It sends back the last one that it was given. */
const cursor = v.object({ epoch: v.string(), sequence: count, after: v.nullable(uuid) });

export const rosterRequest = v.object({ cursor: v.optional(cursor) });

/** Another bridge of the group that boots machines. */
export const peer = v.object({ name: v.string(), url: v.string() });

export const rosterPage = v.object({
  cursor,
  /** The list begins anew: once there is no `more`, the nodes that it has not named are gone. */
  restarts: v.boolean(),
  more: v.boolean(),
  nodes: v.array(rosterNode),
  gone: v.array(v.string()),
  /** An interval of 0 turns polling off. A BMC that fails is news once it has done so more than `retries` times. */
  polling: v.object({ intervalSeconds: count, retries: count }),
  peers: v.array(peer),
  /** Whether unknown machines get DHCP, and are asked about. */
  discovery: v.optional(v.boolean()),
  /** The control plane only observes: no machine gets DHCP or a boot script, whatever the bridge was told before. */
  observing: v.optional(v.boolean()),
});

const reading = v.object({
  node: uuid,
  revision: count,
  found: v.union([v.object({ power, health: v.nullish(v.picklist(HEALTH_STATES)) }), v.object({ cause })]),
  /** How many polls in a row, with this one, have failed or found another state than the recorded one. */
  misses: count,
});

export const readings = v.object({ readings: v.pipe(v.array(reading), v.maxLength(MAX_BATCH)) });

export const verdicts = v.object({
  /** The machines to put back in their recorded state. */
  restore: v.array(v.object({ node: uuid, power })),
  /** The readings that did not count, each with the revision under which the next one will. */
  outdated: v.array(v.object({ node: uuid, revision: count })),
});

export const SITE_POWER_TARGETS = ["on", "off", "reboot", "soft-off", "soft-reboot"] as const;

export const siteAction = v.object({
  id: uuid,
  node: uuid,
  action: v.picklist([...SITE_POWER_TARGETS, "console"]),
  /** The account on the bridge's host, as its own environment tells. */
  operator: v.pipe(v.string(), v.maxLength(255)),
  /** When it ended, on the bridge's clock. */
  at: v.pipe(count, v.maxValue(8e15)),
  power: v.optional(power),
  /** Why it failed. */
  cause: v.optional(cause),
});

export const siteActions = v.object({
  /** The bridge's clock, which need not agree with the control plane's. */
  now: count,
  actions: v.pipe(v.array(siteAction), v.maxLength(MAX_BATCH)),
});

export type RosterNode = v.InferOutput<typeof rosterNode>;
export type RosterPage = v.InferOutput<typeof rosterPage>;
export type RosterCursor = RosterPage["cursor"];
export type Peer = v.InferOutput<typeof peer>;
export type Reading = v.InferOutput<typeof reading>;
export type Verdicts = v.InferOutput<typeof verdicts>;
export type SiteAction = v.InferOutput<typeof siteAction>;
