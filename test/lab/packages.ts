/** What each part of the lab needs from the host, and the check that installs it. */
import { spawnSync } from "node:child_process";
import { LabError } from "./lab-error.ts";

/** A part is a folder of tests. `qemu` lists what only its `*.qemu.test.ts` files need. */
export const PARTS = {
  deploy: {
    quick: ["dnsmasq-base", "ipmitool", "iproute2", "ipxe", "openipmi"],
    qemu: [
      ...["ipxe-qemu", "ovmf", "qemu-system-x86", "qemu-utils"],
      ...["cpio", "debian-archive-keyring", "mmdebstrap", "xz-utils", "zstd"],
      ...["dosfstools", "gdisk", "genisoimage", "mtools", "syslinux", "syslinux-common", "systemd-boot-efi"],
      ...["python3-ironicclient", "python3-openstackclient"],
    ],
  },
};

export function prepareHost(packages: string[]): void {
  const missing = missingPackages(packages);
  const list = missing.join(" ");
  if (process.getuid?.() !== 0) {
    const also = missing.length > 0 ? ` It will install these Debian packages: ${list}` : "";
    throw new LabError(`The lab needs root, to make network namespaces. Run it again with sudo.${also}`);
  }
  if (missing.length === 0) return;

  console.log(`Installing ${list}`);
  const apt = (...args: string[]) =>
    spawnSync("env", ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args], { stdio: "inherit" });
  apt("update");
  apt("-o", "DPkg::Lock::Timeout=300", "install", "--no-install-recommends", "--no-remove", ...missing);
  const left = missingPackages(missing).join(" ");
  if (left)
    throw new LabError(`The lab needs these Debian packages, and apt could not install them: ${left}`);
}

export function missingPackages(packages: string[], root = "/"): string[] {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: dpkg-query's own syntax
  const format = "--showformat=${Package} ${db:Status-Status}\n";
  const query = [`--root=${root}`, "--show", format, ...packages];
  const { stdout, error } = spawnSync("dpkg-query", query, { encoding: "utf8" });
  if (error) throw new LabError(`The lab runs on Debian, with these packages: ${packages.join(" ")}`);
  const lines = stdout.split("\n");
  return packages.filter((name) => !lines.includes(`${name} installed`));
}
