/** From the form's values to Ganeti's request. */
import * as v from "valibot";
import { hostName } from "../../../src/bridges/protocol/guests.ts";
import { CLOUD_IMAGE, splitOsName } from "../../../src/bridges/protocol/os.ts";
import { parseIp } from "../../../src/network/addresses/ip.ts";

/** The choices of network that are not one's name or id. */
export const NO_NIC = "(none)";
export const DEFAULT_LINK = "(link)";

type Figure = number | string;

export interface Values {
  name: string;
  os: string;
  imageUrl: string;
  imageChecksum: string;
  sshKeys: string;
  userData: string;
  hypervisor: string;
  vcpus: Figure;
  memoryGib: Figure;
  template: string;
  diskGib: Figure;
  network: string;
  address: string;
  groups: string[];
  host: string | null;
  mirror: string | null;
  start: boolean;
}

export const isCloudImage = ({ os }: Values) => splitOsName(os).name === CLOUD_IMAGE;
/** A variant has its image already. */
export const needsImage = ({ os }: Values) => os === CLOUD_IMAGE;
export const hasDisk = ({ template }: Values) => template !== "diskless";
export const hasNetwork = ({ network }: Values) => network !== NO_NIC && network !== DEFAULT_LINK;
/** With no host named, the allocator chooses both. */
export const needsMirror = ({ template, host }: Values) => template === "drbd" && host !== null;

const mebibytes = (gibibytes: Figure) => Math.round(Number(gibibytes) * 1024);
const unless = (isRight: unknown, fault: string) => (isRight ? null : fault);

export const faultsOf = (values: Values) => ({
  name: unless(
    v.is(hostName, values.name.trim().toLowerCase()),
    "Give a host name: letters, digits, dots and hyphens.",
  ),
  os: unless(values.os, "Choose an operating system."),
  imageUrl: unless(!needsImage(values) || values.imageUrl.trim(), "Give the image's URL."),
  vcpus: unless(Number(values.vcpus) >= 1, "Give 1 or more."),
  memoryGib: unless(mebibytes(values.memoryGib) > 0, "Give a size."),
  diskGib: unless(!hasDisk(values) || mebibytes(values.diskGib) > 0, "Give a size."),
  address: unless(
    !hasNetwork(values) || !values.address.trim() || parseIp(values.address.trim()),
    "Give an IP address.",
  ),
  mirror: unless(!needsMirror(values) || values.mirror, "Choose a second host."),
});

const given = (parameters: Record<string, string>) =>
  Object.fromEntries(Object.entries(parameters).filter(([, text]) => text.trim()));

function nicsOf(values: Values) {
  const { network, address, groups } = values;
  if (!hasNetwork(values)) return network === NO_NIC ? [] : [{}];
  return [{ network, ip: address.trim() || "pool", ...(groups.length > 0 && { security_groups: groups }) }];
}

export function requestOf(values: Values) {
  const memory = mebibytes(values.memoryGib);
  const image = needsImage(values) && {
    image_url: values.imageUrl.trim(),
    image_checksum: values.imageChecksum.trim(),
  };
  return {
    __version__: 1,
    mode: "create",
    instance_name: values.name.trim().toLowerCase(),
    os_type: values.os,
    hypervisor: values.hypervisor,
    beparams: { vcpus: Number(values.vcpus), minmem: memory, maxmem: memory },
    disk_template: values.template,
    disks: hasDisk(values) ? [{ size: mebibytes(values.diskGib) }] : [],
    nics: nicsOf(values),
    start: values.start,
    ...(values.host && { pnode: values.host }),
    ...(needsMirror(values) && { snode: values.mirror }),
    ...(isCloudImage(values) && {
      osparams: given({ ...image, ssh_keys: values.sshKeys }),
      // User data often holds passwords, and private parameters are sealed and never shown.
      osparams_private: given({ user_data: values.userData }),
    }),
  };
}
