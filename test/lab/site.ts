/** The lab's small datacenter. main.ts runs this inside a network namespace that has no route out. */
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import * as v from "valibot";
import { createCertificate } from "../../agent-bridge/simulator/certificate.ts";
import { serveOnLoopback } from "../../agent-bridge/simulator/loopback-server.ts";
import { startRedfishBmc } from "../../agent-bridge/simulator/redfish-bmc.ts";
import { startIpmiBmc } from "./ipmi-bmc.ts";
import { exitOnError, LabError } from "./lab-error.ts";
import { API_URL, IMAGES_URL, type Layout, labLayout, NETWORK, PROGRAMS, READY } from "./layout.ts";
import { MACHINES, type MachineSpec } from "./machines.ts";
import { startCentral } from "./ovn/central.ts";
import { PHYSICAL_NETWORK, startFabric } from "./ovn/chassis.ts";
import { QemuChassis } from "./qemu-chassis.ts";
import { startRackwire } from "./rackwire.ts";
import { startSerialLine } from "./serial-line.ts";

const ip = (words: string) => execFileSync("ip", words.split(" "));
/** Sixteen characters, the most that every IPMI version takes. */
const newPassword = () => randomBytes(8).toString("hex");

const plan = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    root: v.string(),
    ramdisk: v.string(),
    disks: v.array(v.string()),
    ovn: v.optional(v.boolean()),
    debian: v.optional(v.boolean()),
  }),
);

/** Room for the small image and the agent's 64 MiB config drive. Cleaning overwrites every byte. */
const SMALL_DISK_BYTES = 128 * 2 ** 20;

async function main(): Promise<void> {
  if (process.pid !== 1)
    throw new LabError("Start the lab with `npm run lab`, which gives it its namespaces.");
  const { root, ramdisk, disks, ovn, debian } = v.parse(plan, process.argv[2]);
  const layout = labLayout(root);
  rmSync(layout.run, { recursive: true, force: true });
  mkdirSync(layout.run, { mode: 0o700 });

  ip("link set lo up");
  ip(`link add ${NETWORK.interface} up type bridge`);
  ip(`address add ${NETWORK.address}/${NETWORK.cidr.split("/")[1]} dev ${NETWORK.interface}`);
  await serveImages([...disks.flatMap(filesIn), join(ramdisk, "ipa.iso")]);
  const diskBytes = (spec: MachineSpec) => (debian ? spec.largeDiskGib * 2 ** 30 : SMALL_DISK_BYTES);
  const nodes = await Promise.all(MACHINES.map((spec) => installMachine(spec, diskBytes(spec), layout)));
  writeFileSync(layout.nodes, JSON.stringify({ nodes }, null, 2));

  const password = newPassword();
  await startRackwire(layout, password, ramdisk, ovn ? await startOvn() : undefined);
  writeClients(layout, password);
  console.log(instructions(layout));
}

/** Makes the machines' network OVN's physical network too, and gives the bridge's `[ovn]` table. */
async function startOvn() {
  const central = await startCentral();
  const fabric = await startFabric(central);
  await fabric.addChassis("hv1");
  await fabric.outside.ip(
    `link add lab up master ${PHYSICAL_NETWORK} type veth peer ovn netns ${process.pid}`,
  );
  ip(`link set ovn master ${NETWORK.interface} up`);
  return { northbound: central.northbound.remote, southbound: central.southbound.remote };
}

const filesIn = (directory: string) => readdirSync(directory).map((file) => join(directory, file));

function serveImages(paths: string[]) {
  const files = new Map(paths.map((path) => [`/${basename(path)}`, readFileSync(path)]));
  return serveOnLoopback({ port: Number(new URL(IMAGES_URL).port) }, async ({ path }) => ({
    status: files.has(path) ? 200 : 404,
    body: files.get(path),
  }));
}

/** Gives the machine's entry for `openstack baremetal create`. */
async function installMachine(spec: MachineSpec, diskBytes: number, layout: Layout) {
  const { name, driver } = spec;
  ip(`tuntap add ${name} mode tap`);
  ip(`link set ${name} master ${NETWORK.interface} up`);
  const serial = await startSerialLine();
  const chassis = new QemuChassis(spec, diskBytes, serial.machinePort, layout);
  const account = { username: "admin", password: newPassword() };
  const { driverInfo } =
    driver === "ipmi"
      ? await startIpmiBmc(name, chassis, serial.bmcPort, account, layout)
      : await startRedfishBmc({ name, chassis, ...account, tls: await createCertificate(name) });
  return {
    name,
    driver,
    driver_info: driverInfo,
    properties: { capabilities: `boot_mode:${spec.bootMode}`, root_device: { serial: spec.rootDisk } },
    ports: [{ address: spec.mac }],
  };
}

/** The built `rackwire`, curl, and Debian's client by its path, since the PATH may lead to another Python's. */
function writeClients(layout: Layout, password: string): void {
  const write = (file: string, signIn: string[], command: string[]) => {
    const lines = [
      "#!/bin/sh",
      `export OS_USERNAME=admin OS_PASSWORD=${password} no_proxy=127.0.0.1`,
      "unset OS_CLOUD",
      ...signIn,
      `exec nsenter --net=/run/netns/${layout.namespace} ${command.map(quoted).join(" ")} "$@"`,
    ];
    writeFileSync(file, `${lines.join("\n")}\n`, { mode: 0o700 });
  };
  const basic = `export OS_AUTH_TYPE=http_basic OS_ENDPOINT=${API_URL}/baremetal`;
  write(layout.rackwire, [basic], [process.execPath, join(PROGRAMS, "rackwire.js")]);
  const latest = "X-OpenStack-Ironic-API-Version: latest";
  write(layout.curl, [], ["curl", "-sS", "--fail-with-body", "-u", `admin:${password}`, "-H", latest]);
  const byApi = [
    // Networks belong to a project, which only Keystone can sign in to.
    `if [ "$1" = baremetal ]; then ${basic}`,
    `else export OS_AUTH_TYPE=v3password OS_AUTH_URL=${API_URL}/identity/v3 OS_PROJECT_NAME=admin`,
    "  export OS_USER_DOMAIN_ID=default OS_PROJECT_DOMAIN_ID=default",
    "fi",
  ];
  write(layout.openstack, byApi, ["/usr/bin/openstack"]);
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** A path, ready to paste into a shell at the top of the checkout. */
function shown(path: string): string {
  const short = relative(".", path).startsWith("..") ? path : relative(".", path);
  return /^[\w./-]+$/.test(short) ? short : quoted(short);
}

function instructions(layout: Layout): string {
  const baremetal = `${shown(layout.openstack)} baremetal`;
  return `
Machines: ${MACHINES.map(({ name, driver }) => `${name} (${driver})`).join(", ")}. In another terminal, as root:

  ${baremetal} create ${shown(layout.nodes)}
  ${baremetal} node manage lab-bios --wait
  ${baremetal} node provide lab-bios --wait
  ${baremetal} node set lab-bios \\
    --instance-info image_source=${IMAGES_URL}/disk.qcow2 \\
    --instance-info image_checksum=${IMAGES_URL}/SHA256SUMS
  ${baremetal} node deploy lab-bios --wait --config-drive '{"meta_data": {"hello": "lab"}}'
  tail -f ${shown(layout.serial("lab-bios"))}

Rackwire is at ${API_URL} inside the namespace: ip netns exec ${layout.namespace} COMMAND
${READY} Ctrl-C stops it.`;
}

main().catch(exitOnError);
