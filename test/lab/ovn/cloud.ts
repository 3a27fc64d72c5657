/**
 * Rackwire with a real OVN and its chassis, for the tests of one file. They set up by API calls alone, and
 * each check sends real packets and asks for a trace, which must agree.
 */
import { afterAll, beforeAll, expect } from "vitest";
import { networkAdmin, networkUser } from "../../support/network.ts";
import { Rackwire } from "../../support/rackwire.ts";
import { addressOf, portOn, traceAs } from "../../support/trace.ts";
import { startCentral } from "./central.ts";
import { startFabric } from "./chassis.ts";
import { Guest } from "./guest.ts";
import { until } from "./processes.ts";

export const PING = { protocol: "icmp" };
export const WEB = { protocol: "tcp", port: 80 };

class Cloud {
  hosts = {};
  #guests = [];

  async start(hosts, options) {
    this.central = await startCentral();
    this.fabric = await startFabric(this.central);
    this.rackwire = new Rackwire(["--no-demo", ...this.central.serveOptions, ...options]);
    const adding = Object.entries(hosts).map(async ([name, traits]) => {
      this.hosts[name] = await this.fabric.addChassis(name, traits);
    });
    await Promise.all([this.rackwire.start(), ...adding]);
    this.admin = await networkAdmin(this.rackwire);
    await until("every chassis is a live agent", async () => {
      const agents = await this.admin.get("agents");
      return Object.keys(hosts).every((name) => agents.some(({ host, alive }) => host === name && alive));
    });
  }

  async stop() {
    await Promise.all([this.rackwire?.stop(), ...this.#guests.map((guest) => guest.stop())]);
    await this.fabric?.stop();
    await this.central?.stop();
  }

  tenant() {
    return networkUser(this.rackwire);
  }

  /** A guest that is not plugged in yet. */
  async guest(name, fields = {}, namespace = undefined) {
    const guest = Object.assign(await Guest.start(name, namespace), fields);
    this.#guests.push(guest);
    return guest;
  }

  /** Binds the port to the host, as a compute service would. */
  bind(port, host) {
    return this.admin.update("ports", port.id, { "binding:host_id": host, device_owner: "compute:lab" });
  }

  becomes(port, status) {
    return until(
      `port ${port.name} is ${status}`,
      async () => (await this.admin.get(`ports/${port.id}`)).status === status,
    );
  }

  /** A guest on a new port of the subnet's network, which is ACTIVE and has taken its IPv4 address by DHCP. */
  async boot(owner, name, subnet, host, fields = {}) {
    const port = await portOn(owner, subnet, { name, ...fields });
    const guest = await this.guest(name, { owner, port, address: addressOf(port) });
    await this.bind(port, host);
    await this.hosts[host].plug(port, guest.namespace);
    await this.becomes(port, "ACTIVE");
    if (guest.address) await guest.lease();
    return guest;
  }

  /** Resolves once the chassis have all that the API has answered so far. */
  async settled() {
    await until(
      "OVN has every change",
      async () => (await this.rackwire.ok("GET", "/rackwire/v1/ovn")).pending_changes === 0,
    );
    await this.central.northbound.ctl("--wait=hv", "sync");
  }

  /** Gives the last answer: the `name` of who gave it, on which `port`, and the `peer` that it saw. */
  async passes(from, address, packets = [PING, WEB], verdict = "reaches") {
    let answer;
    for (const packet of packets) {
      const what = `${from.name} gets an answer from ${address} to ${JSON.stringify(packet)}`;
      answer = await until(what, () => from.call(packet.protocol, address, packet));
      const trace = await traceAs(from.owner, from.port, address, packet);
      expect(trace.verdict, trace.reason).toBe(verdict);
      if (answer.peer) expect(sourceAtTheEnd(trace), JSON.stringify(trace.hops)).toBe(answer.peer);
    }
    return answer;
  }

  /** A switch drops its cached flows a moment after it has new rules, so this too may take some tries. */
  async isStopped(from, address, reason, packets = [PING, WEB]) {
    await this.settled();
    const checks = packets.map(async (packet) => {
      await until(`${from.name} gets no answer from ${address} to ${JSON.stringify(packet)}`, async () => {
        const answers = await Promise.all([1, 2, 3].map(() => from.call(packet.protocol, address, packet)));
        return !answers.some(Boolean);
      });
      const trace = await traceAs(from.owner, from.port, address, packet);
      expect(trace).toMatchObject({ verdict: "stopped", reason: expect.stringContaining(reason) });
    });
    await Promise.all(checks);
  }
}

/** The source address that the request has after its last translation. */
function sourceAtTheEnd({ packet, hops }) {
  const changed = hops.flatMap(({ text }) => /changes the source to ([\d.]*\d)/.exec(text)?.[1] ?? []);
  return changed.at(-1) ?? /from \[?(\S+?)\]?:\d+ to/.exec(packet)[1];
}

/** `hosts` has each chassis's traits by its name. */
export function useCloud(hosts, options = []) {
  const cloud = new Cloud();
  beforeAll(() => cloud.start(hosts, options));
  afterAll(() => cloud.stop());
  return cloud;
}
