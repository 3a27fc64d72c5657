/** The `import` mode of creating an instance. */
import * as v from "valibot";
import type { Hypervisor } from "../../bridges/protocol/guests.ts";
import { HYPERVISOR_DEFAULTS } from "../../bridges/protocol/hypervisor-parameters.ts";
import type { Compression } from "../../bridges/protocol/os.ts";
import { execFailed, notSupported, wrongInput } from "../conventions/errors.ts";
import { lineTo, requireReachable } from "../hosts/calling.ts";
import type { CreateParams } from "../instances/create-params.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { nicRequest } from "../nics/planning.ts";
import { findNode } from "../nodes/finding.ts";
import type { Node } from "../nodes/store.ts";
import { hasScripts } from "../os/checking.ts";
import { runRename } from "../os/steps.ts";
import { supportedHypervisor } from "../parameters/kinds.ts";
import { exportLock, nodesWithExport } from "./finding.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { transferring } from "./transfers.ts";

export const noRemoteMoves = () =>
  notSupported("moving an instance between clusters directly. Export it, copy the export, and import that");

async function sourceNode(context: PlanContext, named: string | undefined, path: string): Promise<Node> {
  if (named) return requireReachable(context, (await findNode(context, named)).uuid);
  if (path.startsWith("/"))
    throw wrongInput("Importing an instance from a path requires a source node option");
  const [node] = await nodesWithExport(context, path);
  if (node) return node;
  throw wrongInput(`No export found for relative path ${path}`);
}

async function findExport(context: PlanContext, params: CreateParams) {
  const path = params.src_path ?? params.instance_name.toLowerCase();
  context.lock(exportLock(path), "shared");
  const node = await sourceNode(context, params.src_node ?? params.src_node_uuid, path);
  const found = await context.ask(node.uuid, "exports.read", { path });
  if (!found) throw execFailed(`No export or invalid export found in dir ${path} on node ${node.name}`);
  return { node, path, manifest: readManifest(found.config) };
}

/** Ganeti lists every parameter, also those that mean nothing here. */
function knownParameters(context: PlanContext, { hvparams }: Manifest, hypervisor: Hypervisor) {
  const isKnown = (name: string) => Object.hasOwn(HYPERVISOR_DEFAULTS[hypervisor], name);
  const dropped = Object.keys(hvparams).filter((name) => !isKnown(name));
  if (dropped.length > 0)
    context.log(
      ` - WARNING: Leaving out what the hypervisor ${hypervisor} does not have: ${dropped.join(", ")}`,
    );
  return Object.fromEntries(Object.entries(hvparams).filter(([name]) => isKnown(name)));
}

/** An instance that comes back under its own name gets its MAC addresses back. */
function nicsOf({ nics, name }: Manifest, params: CreateParams): CreateParams["nics"] {
  if (params.nics.length === 0) return nics.map((nic) => v.parse(nicRequest, nic));
  if (params.instance_name.toLowerCase() !== name) return params.nics;
  return params.nics.map((nic, index) => {
    const mac = nics[index]?.mac;
    return mac && (nic.mac ?? "auto") === "auto" ? { ...nic, mac } : nic;
  });
}

/** The request, with the export's values for all that it leaves out. */
export async function withExportDefaults(context: PlanContext, params: CreateParams): Promise<CreateParams> {
  if (params.mode === "create") return params;
  if (params.mode === "remote-import") throw noRemoteMoves();
  const { node, path, manifest } = await findExport(context, params);
  if (params.os_type && params.os_type !== manifest.os)
    context.log(
      ` - WARNING: The export's OS is used, and not ${params.os_type}, since only it can read the dumps`,
    );
  const hypervisor = supportedHypervisor(
    params.hypervisor ?? manifest.hypervisor ?? String(context.cluster.params.enabled_hypervisors[0]),
  );
  const given = { ...params.osparams, ...params.osparams_private, ...params.osparams_secret };
  const unlessGiven = (values: object) =>
    Object.fromEntries(Object.entries(values).filter(([name]) => !Object.hasOwn(given, name)));
  return {
    ...params,
    src_node: node.uuid,
    src_path: path,
    os_type: manifest.os,
    force_variant: true,
    hypervisor,
    disks: params.disks.length > 0 ? params.disks : manifest.disks.map(({ size, name }) => ({ size, name })),
    nics: nicsOf(manifest, params),
    tags: params.tags.length > 0 ? params.tags : manifest.tags,
    hvparams: { ...knownParameters(context, manifest, hypervisor), ...params.hvparams },
    beparams: { ...manifest.beparams, ...params.beparams },
    osparams: { ...unlessGiven(manifest.osparams), ...params.osparams },
    osparams_private: { ...unlessGiven(manifest.privateParameters), ...params.osparams_private },
  };
}

/** For active disks. */
export async function importingDisks(
  context: PlanContext,
  { uuid: instance, os, disks, primary_node }: Instance,
  params: CreateParams,
  compression: Compression,
): Promise<PlannedStep[]> {
  const { node: from, path, manifest } = await findExport(context, params);
  if (disks.length < manifest.disks.length)
    context.log(
      ` - WARNING: Only ${disks.length} of the export's ${manifest.disks.length} disks are imported`,
    );
  if (disks.length === 0) return [];
  const { node: to } = await lineTo(context, primary_node);
  const transfers = disks.flatMap((disk, index) => {
    const dump = manifest.disks[index]?.dump;
    if (!dump) return [];
    const source = { kind: "dump", path: `${path}/${dump}` } as const;
    return transferring(from, to, { source, sink: { kind: "disk", instance, index, disk }, compression });
  });
  const renames = await hasScripts(context, os, primary_node);
  return [...transfers, ...(renames ? [runRename({ instance, from: manifest.name })] : [])];
}
