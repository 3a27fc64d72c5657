/** The iPXE scripts that boot a remote disk: an ISO over HTTP, or iSCSI volumes. */
import { isIPv6 } from "node:net";
import type { VolumeSystem } from "../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../handler.ts";
import { withBrackets } from "../networks.ts";
import { retrying } from "./scripts.ts";

const FIRST_DRIVE = 0x80;

type Drive = VolumeSystem["drives"][number];

/** A parsed URL has no space, so it is one word, but iPXE would still expand or unescape these. */
export function checkScriptUrl({ href }: URL): string {
  if (!/\$\{|\\/.test(href)) return href;
  throw new CommandFailure(
    "refused",
    "iPXE would misread the ISO's URL. Percent-encode its braces and backslashes.",
  );
}

/** Hosts and names go into the script as they are. */
export function checkVolumes(system: VolumeSystem): VolumeSystem {
  const paths = system.drives.flatMap((drive) => drive.paths);
  if (paths.every(({ host, iqn }) => (/^[\w.-]+$/.test(host) || isIPv6(host)) && /^[\w.:-]+$/.test(iqn)))
    return system;
  throw new CommandFailure(
    "refused",
    "A volume's portal or name is malformed. Check the node's volume targets.",
  );
}

export const isoScript = (url: string) => retrying(`sanboot --no-describe ${url} || goto retry`);

/** In hex, since iPXE has no quoting. */
const assign = (name: string, value: string | undefined) =>
  value ? `set ${name}:hex ${Buffer.from(value).toString("hex").replace(/..\B/g, "$&:")}` : `clear ${name}`;

const signIn = (drive: Drive | undefined) => [
  assign("username", drive?.username),
  assign("password", drive?.password),
];

const rootPath = ({ host, port, lun, iqn }: Drive["paths"][number]) =>
  `iscsi:${withBrackets(host)}::${port}:${lun.toString(16)}:${iqn}`;

export function volumesScript({ initiator, drives }: VolumeSystem): string {
  const number = (index: number) => `0x${(FIRST_DRIVE + index).toString(16)}`;
  return retrying(
    // A retry finds the drives that the last try hooked.
    ...drives.map((_drive, index) => `sanunhook --drive ${number(index)} ||`),
    assign("initiator-iqn", initiator),
    ...drives.flatMap((drive, index) => [
      ...signIn(drive),
      `sanhook --drive ${number(index)} ${drive.paths.map(rootPath).join(" ")} || goto retry`,
    ]),
    ...signIn(drives[0]),
    `sanboot --no-describe --drive ${number(0)} || goto retry`,
  );
}
