/**
 * A rack of simulated machines on loopback, which the real bridge reaches over real Redfish and the real
 * ramdisk protocol. It needs no root, and its disks are only memory.
 */
import { randomBytes } from "node:crypto";
import { createCertificate } from "./certificate.ts";
import { type RackImages, startImageServer } from "./image-server.ts";
import { isLoopbackUrl } from "./loopback-client.ts";
import type { LoopbackServer } from "./loopback-server.ts";
import { Machine, type RackServices } from "./machine.ts";
import { loadRackState, type MachineState, type RackState, saveRackState } from "./rack-state.ts";
import { startRedfishBmc } from "./redfish-bmc.ts";
import type { Quirk } from "./redfish-quirks.ts";
import { type BmcState, newBmcState } from "./redfish-state.ts";
import { SerialPort } from "./serial-port.ts";

export interface RackEvent {
  /** A machine's name, or `rack` for the image server. */
  machine: string;
  type: string;
}

export interface RackOptions {
  size: number;
  /** With it, a restarted rack carries on where it was. */
  stateFile?: string;
  /** How long each boot stage and each agent step takes. */
  stepMs?: number;
  /** How each machine's BMC misbehaves, by the machine's name. */
  quirks?: Record<string, Quirk[]>;
  /** The BMCs speak plain HTTP, which spares a large test most of its CPU time. */
  plainHttp?: boolean;
  /** Awaited after the action has taken effect, and before its answer is sent. */
  onEvent?: (event: RackEvent) => void | Promise<void>;
}

export type SimulatedMachine = Pick<
  Machine,
  | "name"
  | "mac"
  | "bootMode"
  | "power"
  | "disk"
  | "running"
  | "booted"
  | "loaded"
  | "events"
  | "fault"
  | "hardware"
  | "agent"
  | "restart"
  | "halt"
> & { readonly driverInfo: Record<string, string>; readonly bmc: BmcState; readonly serial: SerialPort };

export interface Rack {
  machines: SimulatedMachine[];
  images: RackImages;
  /** Tells the machines where the bridge's boot server is, as DHCP would. */
  setBootUrl(url: string): void;
  stop(): Promise<void>;
}

/**
 * @example
 * const rack = await startRack({ size: 3 });
 * rack.setBootUrl(bridge.netbootUrl);
 * // Enrol each of rack.machines with its driverInfo and mac, and deploy rack.images.disk.
 */
export async function startRack({
  size,
  stateFile,
  stepMs = 0,
  quirks,
  plainHttp,
  onEvent,
}: RackOptions): Promise<Rack> {
  const state: RackState = (stateFile === undefined ? undefined : loadRackState(stateFile)) ?? {
    certificate: await createCertificate("Rackwire simulated rack"),
    machines: [],
  };
  while (state.machines.length < size) state.machines.push(newMachine(state.machines.length));
  state.agentCertificate ??= await createCertificate("Rackwire simulated agent");

  const machines: (Machine & SimulatedMachine)[] = [];
  let bootUrl: string | undefined;
  const services: RackServices = {
    stepMs,
    agentCertificate: state.agentCertificate,
    bootUrl: () => bootUrl,
    save: () => stateFile !== undefined && saveRackState(stateFile, state),
    async announce(machine, type) {
      machines.find(({ name }) => name === machine)?.serial.announce(type);
      await onEvent?.({ machine, type });
    },
  };
  // A state file that cannot be written fails here, before anything listens.
  services.save();

  const imageServer = await startImageServer(state.imagePort, () =>
    services.announce("rack", "image-download"),
  );
  state.imagePort = imageServer.port;

  const servers: LoopbackServer[] = [imageServer];
  for (const [index, saved] of state.machines.slice(0, size).entries()) {
    const machine = new Machine(`sim-${index + 1}`, macAddress(index + 1), saved, services);
    const bmc = await startRedfishBmc({
      name: machine.name,
      chassis: machine,
      username: "admin",
      password: saved.password,
      port: saved.port,
      tls: plainHttp ? undefined : state.certificate,
      macs: [machine.mac],
      state: saved.bmc,
      save: services.save,
      quirks: quirks?.[machine.name],
    });
    saved.port = bmc.port;
    servers.push(bmc);
    const serial = new SerialPort(machine);
    machines.push(Object.assign(machine, { driverInfo: bmc.driverInfo, bmc: saved.bmc, serial }));
  }
  services.save();
  for (const machine of machines) machine.carryOn();

  return {
    machines,
    images: imageServer.images,
    setBootUrl(url) {
      if (!isLoopbackUrl(url)) throw new Error("Simulated machines can only boot from a server on loopback.");
      bootUrl = url;
    },
    async stop() {
      await Promise.all(servers.map((server) => server.stop()));
      for (const machine of machines) machine.halt();
    },
  };
}

function newMachine(index: number): MachineState {
  return {
    password: randomBytes(12).toString("hex"),
    power: "off",
    boot: { device: "none", override: "disabled", mode: index % 2 === 0 ? "uefi" : "bios" },
    disk: { state: "blank" },
    bmc: newBmcState(),
  };
}

/** Locally administered, so that no real card has it. */
function macAddress(number: number): string {
  return `02:73:69${number.toString(16).padStart(6, "0").replace(/../g, ":$&")}`;
}
