/** What each part of the lab needs from the host, and the check that installs it. */
import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { LabError } from "./lab-error.ts";

const RAMDISK = ["cpio", "debian-archive-keyring", "mmdebstrap", "zstd"];
const DEPLOY = {
  quick: ["dnsmasq-base", "genisoimage", "ipmitool", "iproute2", "ipxe", "mtools", "openipmi"],
  qemu: [
    ...["ipxe-qemu", "ovmf", "qemu-system-x86", "qemu-utils"],
    ...[...RAMDISK, "xz-utils"],
    ...["dosfstools", "gdisk", "syslinux", "syslinux-common", "systemd-boot-efi"],
    ...["python3-ironicclient", "python3-openstackclient"],
  ],
};
/** Each brings a service of its own name, which the lab does not use. */
const OVN_SERVICES = ["openvswitch-switch", "ovn-central", "ovn-host"];
const OVN = [...OVN_SERVICES, "busybox-static", "ethtool", "iproute2"];
const GUESTS = [...RAMDISK, "qemu-system-x86", "qemu-utils"];
const CLOUD_IMAGE = [
  "dosfstools",
  "e2fsprogs",
  "gdisk",
  "mtools",
  "openssh-client",
  "syslinux",
  "syslinux-common",
];
const SERVICE_POLICY = "/usr/sbin/policy-rc.d";

/** A part is a folder of tests. `qemu` lists what only its `*.qemu.test.ts` files need. */
export const PARTS = {
  console: { quick: ["ipmitool", "openipmi"], qemu: [] },
  bmc: { quick: ["python3-sushy"], qemu: [] },
  deploy: DEPLOY,
  faults: { quick: ["ovn-central"], qemu: [] },
  guests: {
    quick: ["iproute2", "qemu-system-x86", "qemu-utils"],
    qemu: [...GUESTS, ...OVN, ...CLOUD_IMAGE, "socat"],
  },
  lifecycle: { quick: [], qemu: [...DEPLOY.quick, ...DEPLOY.qemu, "curl", "e2fsprogs", "openssh-client"] },
  metrics: { quick: ["ovn-central"], qemu: [] },
  ovn: { quick: OVN, qemu: [] },
  ovsdb: { quick: ["openssl", "ovn-central"], qemu: [] },
  "provider-network": { quick: OVN, qemu: [...DEPLOY.quick, ...DEPLOY.qemu] },
  ramdisk: { quick: RAMDISK, qemu: [] },
  storage: { quick: [], qemu: [...GUESTS, "iproute2"] },
};

export function prepareHost(packages: string[]): void {
  const missing = missingPackages([...new Set(packages)]);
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
  withoutStartingServices(() =>
    apt("-o", "DPkg::Lock::Timeout=300", "install", "--no-install-recommends", "--no-remove", ...missing),
  );
  for (const service of OVN_SERVICES.filter((name) => missing.includes(name)))
    spawnSync("systemctl", ["disable", "--now", service]);
  const left = missingPackages(missing).join(" ");
  if (left)
    throw new LabError(`The lab needs these Debian packages, and apt could not install them: ${left}`);
}

/** Debian starts a package's service unless this script forbids it. A host's own script is left alone. */
function withoutStartingServices(install: () => void): void {
  const isOurs = !existsSync(SERVICE_POLICY);
  if (isOurs) writeFileSync(SERVICE_POLICY, "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  try {
    install();
  } finally {
    if (isOurs) rmSync(SERVICE_POLICY);
  }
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
