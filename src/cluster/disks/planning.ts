/** Checks, names and reserves new disks. Nothing is made until the steps run. */
import { type DiskTemplate, isPlainPath, isWithin } from "../../bridges/protocol/disks.ts";
import type { Cluster } from "../config/store.ts";
import { notSupported, wrongInput, wrongState } from "../conventions/errors.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { type Disk, type DiskVolume, parentFolder, type Replica } from "./disk-schema.ts";
import { takeMinor, takePort } from "./numbers.ts";
import { checkDiskNames, type DiskRequest, type DiskSpec, diskSpec, MAX_DISKS } from "./request.ts";
import { readSite } from "./site.ts";

export { type DiskRequest, type DiskSpec, diskRequest, diskSpec } from "./request.ts";
export { diskNeeds } from "./room.ts";

export interface FileOptions {
  fileStorageDir?: string | null | undefined;
  fileDriver?: string | null | undefined;
}

export function requireTemplate({ params }: Cluster, template: DiskTemplate): void {
  const enabled = params.enabled_disk_templates;
  if (enabled.includes(template)) return;
  throw wrongInput(
    `Disk template '${template}' is not enabled in cluster. Enabled disk templates are: ${enabled.join(",")}`,
  );
}

const topFolder = ({ params }: Cluster, template: DiskTemplate) =>
  template === "file" ? params.file_storage_dir : params.shared_file_storage_dir;

function folderOf(cluster: Cluster, instance: Instance, { fileStorageDir }: FileOptions): string {
  const type = instance.disk_template;
  const top = topFolder(cluster, type);
  if (!top) throw wrongState(`Cluster file storage dir for '${type}' storage type not defined`);
  const given = (fileStorageDir ?? "").replace(/(?<=.)\/$/, "");
  const parent = given.startsWith("/") ? given : [top, given].filter(Boolean).join("/");
  const folder = `${parent}/${instance.name}`;
  if (isPlainPath(folder) && isWithin(top, parent)) return folder;
  throw wrongInput(`The file storage directory '${given}' is not a folder under ${top}`);
}

/** Upstream's form. The uuid is new, so a clean-up by name can only meet what its own job has made. */
const volumeName = (index: number, kind = "") => `${crypto.randomUUID()}${kind}.disk${index}`;

export function newReplica(
  place: Pick<Replica, "node" | "minor">,
  index: number,
  vg: string,
  metavg: string,
) {
  const name = volumeName(index);
  const { node, minor } = place;
  return { node, minor, data: { vg, name: `${name}_data` }, meta: { vg: metavg, name: `${name}_meta` } };
}

/** Storage of the instance's template, on its nodes. */
export async function planVolume(
  context: PlanContext,
  instance: Instance,
  index: number,
  spec: Pick<DiskSpec, "vg" | "metavg">,
  options: FileOptions,
): Promise<DiskVolume> {
  const { disk_template: type, primary_node, secondary_node } = instance;
  if (type === "diskless") throw wrongInput("Diskless instances can't have disks");
  if (type === "file" || type === "sharedfile") {
    const driver = options.fileDriver ?? "loop";
    if (driver !== "loop") throw notSupported(`the file driver '${driver}', which is Xen's`);
    const path = `${folderOf(context.cluster, instance, options)}/${volumeName(index, `.${type}`)}`;
    return { type, path, driver };
  }
  const vg = spec.vg ?? context.cluster.params.volume_group_name;
  if (!vg) throw wrongState("The cluster has no volume group, and the disk names none");
  if (type === "plain") return { type, vg, name: volumeName(index) };
  if (!secondary_node) throw wrongInput("The networked disk templates need a mirror node");
  const metavg = spec.metavg ?? ((await readSite(context, primary_node)).drbd.metavg || vg);
  const first = newReplica(
    { node: primary_node, minor: await takeMinor(context, primary_node) },
    index,
    vg,
    metavg,
  );
  const second = { ...first, node: secondary_node, minor: await takeMinor(context, secondary_node) };
  return { type, port: await takePort(context), replicas: [first, second] };
}

/** A further file belongs beside the others, unless the cluster has left that folder. */
function besideOthers({ disks: [first] }: Instance, top: string): string | undefined {
  const parent = first && "path" in first.volume ? parentFolder(first.volume) : undefined;
  return parent !== undefined && isWithin(top, parent) ? parent : undefined;
}

/**
 * Disks to add to those of an instance whose name, template and nodes are set. It need not be stored yet,
 * but the plan must save it with them, which holds their ports and minors.
 */
export async function planDisks(
  context: PlanContext,
  instance: Instance,
  requests: DiskRequest[],
  options: FileOptions = {},
): Promise<Disk[]> {
  const template = instance.disk_template;
  requireTemplate(context.cluster, template);
  if (instance.disks.length + requests.length > MAX_DISKS)
    throw wrongState(`Instance has too many disks (${MAX_DISKS}), cannot add more`);
  const place = {
    ...options,
    fileStorageDir: options.fileStorageDir ?? besideOthers(instance, topFolder(context.cluster, template)),
  };
  const disks: Disk[] = [];
  for (const request of requests) {
    if ((request.dev_type ?? template) !== template)
      throw notSupported("disks of several templates in one instance");
    const spec = diskSpec(request);
    const volume = await planVolume(context, instance, instance.disks.length + disks.length, spec, place);
    const { name, size, mode } = spec;
    disks.push({ uuid: crypto.randomUUID(), name, size, mode, spindles: null, volume });
  }
  checkDiskNames([...instance.disks, ...disks]);
  return disks;
}

/** The same files or logical volumes under new names, for a copy on another node. Mirrors stay as they are. */
export function withNewVolumes(disks: Disk[]): Disk[] {
  return disks.map(({ volume, ...disk }, index) => {
    if (volume.type === "drbd") return { ...disk, volume };
    if (volume.type === "plain") return { ...disk, volume: { ...volume, name: volumeName(index) } };
    const path = volume.path.replace(/[^/]+$/, volumeName(index, `.${volume.type}`));
    return { ...disk, volume: { ...volume, path } };
  });
}
