/** Where the lab keeps things, and the addresses inside its namespace. */
import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
/** The build finds its dependencies only from inside the checkout. */
export const PROGRAMS = join(CHECKOUT, ".lab/dist");

export const API_URL = "http://127.0.0.1:8787";
export const IMAGES_URL = "http://127.0.0.1:8080";
export const READY = "The lab is ready.";

export const NETWORK = {
  interface: "provisioning",
  cidr: "10.99.0.0/24",
  address: "10.99.0.1",
  range: ["10.99.0.100", "10.99.0.199"],
};

export const BOOT_SERVER = `${NETWORK.address}:6386`;
/** The kernel's check of its timer can fail on a busy host. */
export const KERNEL_ARGUMENTS = "console=ttyS0 quiet no_timer_check net.ifnames=0";

export function labLayout(directory = join(CHECKOUT, ".lab")) {
  const root = resolve(directory);
  const run = join(root, "run");
  return {
    root,
    namespace: `rackwire-lab-${createHash("sha256").update(root).digest("hex").slice(0, 6)}`,
    images: join(root, "images"),
    /** Emptied at each start, and left for reading afterwards. */
    run,
    openstack: join(run, "openstack"),
    rackwire: join(run, "rackwire"),
    curl: join(run, "curl"),
    nodes: join(run, "nodes.json"),
    log: (program: string) => join(run, `${program}.log`),
    serial: (machine: string) => join(run, `${machine}.serial.log`),
    disk: (serialNumber: string) => join(run, `${serialNumber}.disk`),
  };
}

export type Layout = ReturnType<typeof labLayout>;
