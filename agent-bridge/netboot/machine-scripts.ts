/** Which script a machine gets. */
import { plainAddress } from "../networks.ts";
import type { BootTarget } from "./boot-targets.ts";
import { macOfNeighbour } from "./neighbours.ts";
import { isoScript, volumesScript } from "./san-scripts.ts";
import { agentScript, diskScript, linuxScript, retrying } from "./scripts.ts";

/** Any peer may ask for this one, so it holds no password. `url` is the boot server's. */
export function openScript(url: string, mac: string, target: BootTarget | undefined): string {
  if (!target) return diskScript();
  if ("volumes" in target) return retrying(`chain --autofree ${url}/volumes/${mac} || goto retry`);
  if ("isoUrl" in target) return isoScript(target.isoUrl);
  if ("iso" in target) return isoScript(`${url}/files/${target.iso.name}`);
  const asker = target.reportsStages ? `?for=${mac.replaceAll(":", "-")}` : "";
  const boot = {
    kernelUrl: `${url}/files/${target.kernel.name}${asker}`,
    ramdiskUrl: `${url}/files/${target.ramdisk.name}${asker}`,
    kernelArguments: target.kernelArguments,
  };
  return target.instance ? linuxScript(boot) : agentScript({ ...boot, apiUrl: url });
}

/** Undefined if it has a password, and the peer is not known to be that machine. */
export async function guardedScript(
  target: BootTarget | undefined,
  peer: string,
): Promise<string | undefined> {
  if (!target || !("volumes" in target)) return diskScript();
  const { drives, addresses } = target.volumes;
  const mayHave =
    drives.every(({ password }) => password === undefined) ||
    addresses.includes(plainAddress(peer)) ||
    target.macs.includes((await macOfNeighbour(peer)) ?? "");
  return mayHave ? volumesScript(target.volumes) : undefined;
}
