/**
 * Real chassis: Open vSwitch on its userspace datapath and ovn-controller, each in a namespace. Needs root.
 *
 * @example
 * const fabric = await startFabric(central);
 * const chassis = await fabric.addChassis("hv1");
 * await fabric.outside.ip(`address add 198.51.100.1/24 dev ${PHYSICAL_NETWORK}`);
 * const guest = await Namespace.create();
 * await chassis.plug(port, guest);
 * await fabric.stop();
 */
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { bridgeMappings, type Central, type ChassisTraits, cmsOptions } from "./central.ts";
import { Namespace } from "./namespace.ts";
import { Daemon, run } from "./processes.ts";

/** The name of the physical network, and of the Linux bridge in `outside` that is its switch. */
export const PHYSICAL_NETWORK = "public";
const UNDERLAY = "underlay";

export class Chassis {
  readonly controller: Daemon;
  readonly #database: Daemon;
  readonly #switch: Daemon;
  readonly #folder: string;

  constructor(
    readonly name: string,
    readonly namespace: Namespace,
    private readonly central: Central,
  ) {
    const folder = join(central.folder, name);
    mkdirSync(folder);
    this.#folder = folder;
    const env = { OVS_RUNDIR: folder, OVN_RUNDIR: folder, OVS_SYSCONFDIR: folder, OVN_SYSCONFDIR: folder };
    const daemon = (program: string, args: string[], isReady?: () => boolean) =>
      new Daemon(namespace.enter([program, ...args]), join(folder, `${program}.log`), isReady, env);
    const socket = join(folder, "db.sock");
    this.#database = daemon("ovsdb-server", [`--remote=punix:${socket}`, join(folder, "conf.db")], () =>
      existsSync(socket),
    );
    this.#switch = daemon("ovs-vswitchd", ["--disable-system", "--pidfile"]);
    this.controller = daemon("ovn-controller", ["--pidfile"]);
  }

  /** Runs ovs-vsctl. */
  vsctl(...args: string[]): Promise<string> {
    return run(["ovs-vsctl", "--retry", "--timeout=60", ...args], { OVS_RUNDIR: this.#folder });
  }

  async addBridge(name: string, ...ports: string[]): Promise<void> {
    const added = ports.flatMap((port) => ["--", "add-port", name, port]);
    await this.vsctl("add-br", name, "--", "set", "Bridge", name, "datapath_type=netdev", ...added);
  }

  async start(traits: ChassisTraits): Promise<void> {
    const address = this.central.nextTunnelAddress();
    const settings = {
      "system-id": this.name,
      hostname: this.name,
      "ovn-remote": this.central.southbound.remote,
      "ovn-encap-type": "geneve",
      "ovn-encap-ip": address,
      "ovn-bridge-datapath-type": "netdev",
      "ovn-bridge-mappings": bridgeMappings(traits),
      "ovn-cms-options": cmsOptions(traits),
    };
    const schema = "/usr/share/openvswitch/vswitch.ovsschema";
    await run(["ovsdb-tool", "create", join(this.#folder, "conf.db"), schema]);
    await this.#database.start();
    await this.vsctl(
      ...["--no-wait", "init", "--", "set", "Open_vSwitch", "."],
      ...Object.entries(settings).map(([key, value]) => `external_ids:${key}="${value}"`),
    );
    await this.#switch.start();
    // The userspace datapath sends a tunnel's packets only from an address on one of its own bridges.
    await this.addBridge("br-underlay", UNDERLAY);
    await this.addBridge(`br-${PHYSICAL_NETWORK}`, PHYSICAL_NETWORK);
    await this.namespace.ip(`address add ${address}/24 dev br-underlay`, "link set br-underlay up");
    await this.controller.start();
    await this.vsctl("wait-until", "Bridge", "br-int");
    await this.central.southbound.ctl("wait-until", "Chassis", this.name);
  }

  /** Gives the guest an interface with the port's MAC, as a hypervisor would. */
  async plug(port: { id: string; mac_address: string }, guest: Namespace, name = "eth0"): Promise<void> {
    const tap = `tap${port.id.slice(0, 11)}`;
    await this.namespace.cable(tap, guest, name, port.mac_address);
    // Otherwise the chassis's own kernel would talk IPv6 to the guest.
    await this.namespace.run("sysctl", "-qw", `net.ipv6.conf.${tap}.disable_ipv6=1`);
    await this.vsctl(
      "add-port",
      "br-int",
      tap,
      "--",
      "set",
      "Interface",
      tap,
      `external_ids:iface-id=${port.id}`,
    );
  }

  async unplug(port: { id: string }): Promise<void> {
    const tap = `tap${port.id.slice(0, 11)}`;
    await this.vsctl("del-port", tap);
    await this.namespace.ip(`link delete ${tap}`);
  }

  /** As a power cut: it says goodbye to nobody. */
  async kill(): Promise<void> {
    await Promise.all([this.controller.kill(), this.#switch.kill(), this.#database.kill()]);
    await this.namespace.remove();
  }
}

/** `outside` holds the switches that join the chassis: one for tunnels, and the physical network. */
export async function startFabric(central: Central) {
  const outside = await Namespace.create();
  await outside.ip(`link add ${UNDERLAY} up type bridge`);
  // Without a MAC of its own, a bridge borrows a port's, and changes it when that chassis dies.
  await outside.ip(`link add ${PHYSICAL_NETWORK} address 02:00:00:00:00:fe up type bridge`);
  const all: Chassis[] = [];

  return {
    outside,

    /** The name is also its host's, and has at most six characters. */
    async addChassis(name: string, traits: ChassisTraits = {}): Promise<Chassis> {
      const chassis = new Chassis(name, await Namespace.create(), central);
      all.push(chassis);
      for (const network of [UNDERLAY, PHYSICAL_NETWORK]) {
        await outside.cable(`${network}-${name}`, chassis.namespace, network);
        await outside.ip(`link set ${network}-${name} master ${network}`);
        // The chassis's kernel sees these frames too, and must not answer ARP in the bridge's place.
        await chassis.namespace.ip(`link set ${network} arp off`);
      }
      await chassis.start(traits);
      return chassis;
    },

    async stop(): Promise<void> {
      await Promise.all([...all.map((chassis) => chassis.kill()), outside.remove()]);
    },
  };
}

export type Fabric = Awaited<ReturnType<typeof startFabric>>;
