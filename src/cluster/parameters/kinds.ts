/** Upstream's hypervisors and disk templates. One that Rackwire lacks is valid input, which a job then refuses. */
import * as v from "valibot";
import { DISK_TEMPLATES, type DiskTemplate } from "../../bridges/protocol/disks.ts";
import { HYPERVISORS, type Hypervisor } from "../../bridges/protocol/guests.ts";
import { notSupported } from "../conventions/errors.ts";

export const anyHypervisor = v.picklist([...HYPERVISORS, "chroot", "lxc", "xen-hvm", "xen-pvm"]);
export const anyDiskTemplate = v.picklist([...DISK_TEMPLATES, "blockdev", "ext", "gluster", "rbd"]);

export function supportedHypervisor(name: string): Hypervisor {
  const found = HYPERVISORS.find((each) => each === name);
  if (!found) throw notSupported(`the hypervisor '${name}'`);
  return found;
}

export function supportedTemplate(name: string): DiskTemplate {
  const found = DISK_TEMPLATES.find((each) => each === name);
  if (!found) throw notSupported(`the disk template '${name}'`);
  return found;
}
