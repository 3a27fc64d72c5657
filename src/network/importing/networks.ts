/** Networks, their segments, and the ranges that those come from. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import type { Settings } from "../../settings/definition.ts";
import type { Stored } from "../conventions/definition.ts";
import * as is from "../conventions/scalars.ts";
import { networkCollection } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { rangeCollection } from "../segment-ranges/rules.ts";
import { segmentRanges } from "../segment-ranges/store.ts";
import { segmentCollection } from "../segments/rules.ts";
import { mendOpenings, type Placement, poolOf, segments } from "../segments/store.ts";
import { checkPlacement, isNumbered } from "../segments/types.ts";
import { HIGHEST_ID } from "../settings-schema.ts";
import { oneDefault } from "./claims.ts";
import { type Claim, defineKind } from "./kind.ts";
import { bindPolicies, policyOf } from "./qos-binding.ts";

const provided = v.object({
  "provider:network_type": v.nullish(is.string(32), null),
  "provider:physical_network": v.nullish(is.string(64), null),
  "provider:segmentation_id": v.nullish(is.integer(), null),
});

function placementsOf(network: Stored): Placement[] {
  const listed =
    Array.isArray(network.segments) && network.segments.length > 0 ? network.segments : [network];
  return v
    .parse(v.array(provided), listed)
    .map((each) => ({
      network_type: each["provider:network_type"] ?? "",
      physical_network: each["provider:physical_network"] || null,
      segmentation_id: each["provider:segmentation_id"],
    }))
    .filter((placement) => placement.network_type !== "");
}

/** The settings say where new networks may go. One that exists works on any physical network. */
function checkPlace(settings: Settings, placement: Placement): void {
  const network_vlan_ranges = { [placement.physical_network ?? ""]: [] };
  checkPlacement({ ...settings, flat_networks: ["*"], network_vlan_ranges }, placement);
  if (placement.network_type !== "flat" && placement.segmentation_id === null)
    throw invalid(`Its ${placement.network_type} segment has no segmentation id.`);
}

/** Unlike the unique index, this covers flat segments, which have no id. */
const place = <Row>(holder: "uuid" | "network_id", placements: (row: Row) => Placement[]): Claim<Row> => ({
  replaces: "pool",
  keys: (row) => placements(row).map((each) => [poolOf(each), each.segmentation_id]),
  holders: (key) =>
    sql`select ${sql.identifier(holder)} as holder from ${segments.table} where pool = ${key(0)} and segmentation_id is ${key(1)}`,
  what: (key) => `segment (${key.join(":").split(":").filter(Boolean).join(" ")})`,
});

export const networkKind = defineKind(networkCollection, {
  alsoRead: [...Object.keys(provided.entries), "segments", "qos_policy_id"],
  alsoKept: ["qos_policy_id"],
  settle(row, { settings }) {
    for (const placement of placementsOf(row)) checkPlace(settings, placement);
    if (row.mtu === 0) throw invalid("It has no mtu.");
    row.is_default &&= row.external;
    row.status ||= "ACTIVE";
  },
  needs: (row) => [policyOf(row)],
  claims: [place("network_id", placementsOf), oneDefault(networks)],
  afterInsert: (batch, rows) => bindPolicies(batch, "network", rows),
});

export const segmentKind = defineKind(segmentCollection, {
  settle(row, { settings }) {
    row.physical_network ||= null;
    checkPlace(settings, row);
    row.pool = poolOf(row);
  },
  claims: [place("uuid", (row: Placement) => [row])],
  afterInsert: (batch, rows) => batch.write(...mendOpenings(rows)),
});

export const rangeKind = defineKind(rangeCollection, {
  settle(row) {
    const { network_type: type, minimum, maximum } = row;
    if (row.default) throw invalid("A default range mirrors a setting.");
    if (!isNumbered(type) || minimum > maximum || maximum > HIGHEST_ID[type])
      throw invalid(`${minimum}:${maximum} is not a valid ${type} range.`);
    row.physical_network = type === "vlan" ? row.physical_network : "";
    if (row.shared) row.project_id = null;
  },
  claims: [
    {
      keys: (row) => [[poolOf(row), row.minimum, row.maximum]],
      holders: (key) => sql`select uuid as holder from ${segmentRanges.table} where not "default"
        and network_type || ':' || ifnull(physical_network, '') = ${key(0)} and maximum >= ${key(1)} and minimum <= ${key(2)}`,
      what: () => "ids, or some of them",
    },
  ],
});
