/** A machine, as far as a network can tell: a namespace that serves TCP and UDP, and calls others. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { fileURLToPath } from "node:url";
import { Namespace } from "./namespace.ts";
import { end, tiedToUs, until } from "./processes.ts";

const beside = (file) => fileURLToPath(new URL(file, import.meta.url));
const SERVED_PORTS = ["22", "80", "81"];
/** A call that takes longer counts as lost. One that should pass is tried again. */
const WAIT_MS = 500;
/** An address is usable at once, and a router is asked for every second. */
const PROMPT_IPV6 = [
  "accept_dad=0",
  "router_solicitation_delay=0",
  "router_solicitation_interval=1",
  "router_solicitation_max_interval=1",
];

export class Guest {
  #answers = new EventEmitter();
  #program;

  static async start(name, namespace = undefined) {
    const guest = new Guest();
    guest.name = name;
    guest.namespace = namespace ?? (await Namespace.create());
    await guest.namespace.run("sysctl", "-qw", ...PROMPT_IPV6.map((each) => `net.ipv6.conf.default.${each}`));
    const script = [process.execPath, beside("guest-program.js"), name, ...SERVED_PORTS];
    const [program, ...args] = tiedToUs(guest.namespace.enter(script));
    guest.#program = spawn(program, args, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
    guest.#program.on("message", ({ id, answer }) => guest.#answers.emit(id, answer));
    await once(guest.#answers, "ready");
    return guest;
  }

  /** One try at `tcp`, `udp`, `icmp` or `dhcp6`. Gives the answer, or undefined. */
  async call(kind, address, more = {}) {
    if (kind === "icmp") {
      const from = more.source ? ["-I", more.source] : [];
      const ping = this.namespace.run("busybox", "ping", "-c1", "-W1", ...from, address);
      return ping.then(Boolean, () => undefined);
    }
    const id = randomUUID();
    this.#program.send({ id, kind, address, waitMs: WAIT_MS, ...more });
    return (await once(this.#answers, id))[0];
  }

  /** Takes an IPv4 lease, and gives its options under udhcpc's names. */
  async lease(...wanted) {
    const asked = ["mtu", "staticroutes", ...wanted].flatMap((option) => ["-O", option]);
    const command = [
      "busybox",
      "udhcpc",
      "-fqn",
      "-t1",
      "-T1",
      "-i",
      "eth0",
      "-s",
      beside("lease.sh"),
      ...asked,
    ];
    const printed = await until(`${this.name} has a lease`, () => this.namespace.run(...command));
    return Object.fromEntries(printed.split("\n").map((line) => line.split(/=(.*)/, 2)));
  }

  async leaseIpv6() {
    const address = await until(`${this.name} has an IPv6 lease`, () => this.call("dhcp6", "ff02::1:2%eth0"));
    await this.namespace.ip(`address add ${address}/128 dev eth0`);
  }

  async stop() {
    await end(this.#program);
    await this.namespace.remove();
  }
}
