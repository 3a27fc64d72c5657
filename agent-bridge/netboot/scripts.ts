/** The iPXE scripts that the boot server hands out. */

const RETRIES = 30;
const RETRY_SECONDS = 5;

/** UEFI firmware tries its next boot device only after a failure; after a success it opens its menu. */
const FALL_THROUGH = "exit 1";

const script = (...lines: string[]) => ["#!ipxe", ...lines, ""].join("\n");
const setting = (name: string) => `\${${name}}`;

/** Goes back to `label` for long enough to outlast a restart of the bridge. */
const retry = (label: string) => [
  ":retry",
  `iseq ${setting("failures")} ${RETRIES} && ${FALL_THROUGH} ||`,
  "inc failures",
  `echo Rackwire: the download failed. Trying again in ${RETRY_SECONDS} seconds.`,
  `sleep ${RETRY_SECONDS}`,
  `goto ${label}`,
];

/**
 * Runs the script of the NIC that booted (`netX`), then those of the others, until one boots. With
 * `discovers`, a machine that has found nothing then asks once more, by all its addresses.
 */
export function entryScript(serverUrl: string, discovers = false): string {
  const nic = `net${setting("nic")}`;
  const ifDiscovering = (...lines: string[]) => (discovers ? lines : []);
  return script(
    "set failures:int32 0",
    "set index:int32 -1",
    "set nic X",
    ...ifDiscovering(`set macs ${setting("netX/mac:hexhyp")}`),
    ":fetch",
    `imgfetch --name machine --timeout 15000 ${serverUrl}/boot/${setting(`${nic}/mac:hexhyp`)} || goto retry`,
    "chain --autofree machine ||",
    ":next",
    "inc index",
    `set nic ${setting("index")}`,
    `isset ${setting(`${nic}/mac`)} || ${discovers ? "goto discover" : FALL_THROUGH}`,
    ...ifDiscovering(`set macs ${setting("macs")}_${setting(`${nic}/mac:hexhyp`)}`),
    `iseq ${setting(`${nic}/mac`)} ${setting("netX/mac")} && goto next || goto fetch`,
    ...ifDiscovering(
      ":discover",
      `chain --autofree ${serverUrl}/discover/${setting("macs")} ||`,
      FALL_THROUGH,
    ),
    ...retry("fetch"),
  );
}

/** Runs these lines, and again whenever one goes to `retry`. */
export const retrying = (...lines: string[]) =>
  script("set failures:int32 0", ":load", ...lines, FALL_THROUGH, ...retry("load"));

interface LinuxBoot {
  kernelUrl: string;
  ramdiskUrl: string;
  /** Must have passed `kernelArgumentsProblem`. */
  kernelArguments: string;
}

export function linuxScript({ kernelUrl, ramdiskUrl, kernelArguments }: LinuxBoot): string {
  // Ours come first, since the kernel leaves all that follows a `--` to init.
  // Under UEFI, kernels before 5.7 find the ramdisk only by the name in `initrd=`.
  const own = `initrd=ramdisk BOOTIF=01-${setting("netX/mac:hexhyp")}`;
  return retrying(
    "imgfree",
    `kernel ${kernelUrl} ${`${own} ${kernelArguments}`.trim()} || goto retry`,
    `initrd --name ramdisk ${ramdiskUrl} || goto retry`,
    "boot",
  );
}

export const agentScript = ({ apiUrl, ...boot }: LinuxBoot & { apiUrl: string }) =>
  linuxScript({ ...boot, kernelArguments: `ipa-api-url=${apiUrl} ${boot.kernelArguments}` });

export const diskScript = () => script("echo Rackwire: nothing to boot from the network.", FALL_THROUGH);
