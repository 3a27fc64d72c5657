/** The cluster that Rackwire has founded becomes Ganeti's, as long as it has no instance of its own. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { lvmName } from "../../bridges/protocol/disk-parameters.ts";
import { isPlainPath } from "../../bridges/protocol/disks.ts";
import { HYPERVISORS } from "../../bridges/protocol/guests.ts";
import { guard } from "../../db/change.ts";
import { invalid } from "../../errors.ts";
import type { BatchPlanner } from "../../imports/interface.ts";
import { type JsonObject, sameJson } from "../../json.ts";
import { CLUSTER_DEFAULTS, type ClusterParameters, FIXED_SETTINGS } from "../config/config-schema.ts";
import { clusterPrivateParameters, sealPrivateParameters } from "../config/private-parameters.ts";
import { saveCluster } from "../config/saving.ts";
import { clusterQuery, clusters } from "../config/store.ts";
import { notSupported, wrongState } from "../conventions/errors.ts";
import { recordEntry } from "../conventions/record.ts";
import { positive } from "../conventions/scalars.ts";
import { groups } from "../groups/store.ts";
import { instances } from "../instances/store.ts";
import { macPrefix } from "../networks/checks.ts";
import { supportedHypervisor, supportedTemplate } from "../parameters/kinds.ts";
import type { HypervisorParameters } from "../parameters/parameter-schema.ts";
import { carryEach, Losses, parsed, refreshed } from "./carrying.ts";
import { clusterDocument } from "./document-schema.ts";
import {
  carryBackend,
  carryDisks,
  carryHypervisor,
  carryNic,
  carryNode,
  carryOs,
  carryPolicy,
} from "./parameters.ts";

type Document = v.InferOutput<typeof clusterDocument>;

const folder = v.pipe(
  v.string(),
  v.transform((path) => path.replace(/\/+$/, "")),
  v.check((path) => path === "" || isPlainPath(path)),
);
const names = v.array(v.string());

const SETTINGS = {
  volume_group_name: v.nullable(lvmName),
  file_storage_dir: folder,
  shared_file_storage_dir: folder,
  mac_prefix: v.pipe(v.string(), v.transform(macPrefix)),
  default_iallocator: v.picklist(["", "hail"]),
  max_running_jobs: positive,
  max_tracked_jobs: positive,
  candidate_pool_size: positive,
  reserved_lvs: names,
  hidden_os: names,
  blacklisted_os: names,
  prealloc_wipe_disks: v.boolean(),
  enabled_user_shutdown: v.boolean(),
} satisfies { [Name in keyof ClusterParameters]?: v.GenericSchema<unknown, ClusterParameters[Name]> };

/** The other fixed settings have a value in every Ganeti, which says nothing of what its operator counts on. */
const MISSED = [
  "use_external_mip_script",
  "maintain_node_health",
  "uid_pool",
  "default_iallocator_params",
  "install_image",
  "zeroing_image",
  "instance_communication_network",
] as const;

function settingsOf(document: Document, losses: Losses): Partial<ClusterParameters> {
  for (const name of MISSED)
    if (!sameJson(document[name] ?? FIXED_SETTINGS[name], FIXED_SETTINGS[name]))
      losses.dropped.push({ field: name, reason: notSupported("this setting").message });
  const entries = Object.entries(SETTINGS).flatMap(([name, schema]) => {
    const value =
      name in document ? losses.attempt(name, () => parsed<unknown>(schema, document[name])) : undefined;
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}

function enabled<Kind>(
  losses: Losses,
  field: string,
  given: string[],
  check: (name: string) => Kind,
): Kind[] {
  const kept = given.flatMap((name) => losses.attempt(`${field}.${name}`, () => check(name)) ?? []);
  if (kept.length > 0) return kept;
  throw notSupported(`any of its ${field}: ${given.join(", ")}`);
}

function parametersOf(document: Document, losses: Losses): ClusterParameters {
  const { enabled_hypervisors, enabled_disk_templates } = document;
  const byHypervisor = (field: string, given: Record<string, JsonObject>): HypervisorParameters =>
    Object.fromEntries(
      HYPERVISORS.filter((name) => given[name]).map((name) => {
        // Nothing is lost of one that is not in use.
        const own = enabled_hypervisors.includes(name) ? losses : new Losses();
        return [name, carryHypervisor(own, `${field}.${name}`, [name, "cluster"], given[name] ?? {})];
      }),
    );
  const byOs = <Given, Value>(all: Record<string, Given>, carry: (os: string, given: Given) => Value) =>
    Object.fromEntries(Object.entries(all).map(([os, given]) => [os, carry(os, given)]));
  const templates = enabled(losses, "enabled_disk_templates", enabled_disk_templates, supportedTemplate);
  const ipolicy = { ...CLUSTER_DEFAULTS.ipolicy, ...carryPolicy(losses, document.ipolicy) };
  // Rackwire takes no change to a cluster whose policy allows a template that is not enabled.
  const allowed = ipolicy["disk-templates"].filter((each) => templates.some((name) => name === each));
  return {
    ...CLUSTER_DEFAULTS,
    ...settingsOf(document, losses),
    enabled_hypervisors: enabled(losses, "enabled_hypervisors", enabled_hypervisors, supportedHypervisor),
    enabled_disk_templates: templates,
    hvparams: byHypervisor("hvparams", document.hvparams),
    os_hvp: byOs(document.os_hvp, (os, given) => byHypervisor(`os_hvp.${os}`, given)),
    osparams: byOs(document.osparams, (os, given) => carryOs(losses, `osparams.${os}`, given)),
    diskparams: carryDisks(losses, document.diskparams),
    beparams: { ...CLUSTER_DEFAULTS.beparams, ...carryBackend(losses, document.beparams.default) },
    nicparams: { ...CLUSTER_DEFAULTS.nicparams, ...carryNic(document.nicparams.default) },
    ndparams: { ...CLUSTER_DEFAULTS.ndparams, ...carryNode(losses, document.ndparams) },
    ipolicy: { ...ipolicy, "disk-templates": allowed },
  };
}

export const importCluster: BatchPlanner = async (call, batch) => {
  if (batch.items.length > 1) throw invalid("There is only one cluster.");
  const [stored, resident] = await call.db.read(clusterQuery(), instances.one(undefined));
  return carryEach(call, batch, clusterDocument, async (document, losses, isOpen) => {
    const params = parametersOf(document, losses);
    const row = {
      ...clusters.build({ ...losses.record(document), master: document["master.uuid"] }),
      params,
    };
    if (stored?.uuid === row.uuid) {
      // RAPI shows none of these, so they can only be Rackwire's own.
      const { hv_state, disk_state } = stored.params;
      const next = {
        ...row,
        params: { ...params, hv_state, disk_state },
        sealed: stored.sealed,
        revision: stored.revision,
      };
      return refreshed(clusters, [stored, next], isOpen, () => saveCluster(stored, next));
    }
    if (resident)
      throw wrongState("Rackwire's cluster has instances of its own, and one Rackwire is one cluster.");
    const sealed = stored
      ? await sealPrivateParameters(call, row, await clusterPrivateParameters(call, stored))
      : null;
    const founding = [
      guard(sql`not exists (select 1 from ${clusters.table})`),
      // A host may join before Ganeti's groups are here.
      groups.insert(groups.build({ uuid: crypto.randomUUID(), name: "default" })),
    ];
    return {
      writes: [
        guard(sql`not exists (select 1 from ${instances.table})`),
        ...(stored ? clusters.remove(stored) : founding),
        clusters.insert({ ...row, sealed }),
      ],
      entries: [recordEntry("config", "create", row)],
      outcome: "created",
    };
  });
};
