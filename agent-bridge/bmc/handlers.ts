/**
 * The commands that go to a BMC. A BMC gets one operation at a time, and a machine one change at a time,
 * so a slow shutdown holds up neither reads nor the other machines behind the same BMC.
 */
import type { Bmc, IpmiBmc } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import type { BridgeConfig } from "../config.ts";
import { CommandFailure, type Handlers, type Run } from "../handler.ts";
import type { BmcDriver, PowerAction } from "./driver.ts";
import { IpmiDriver } from "./ipmi/driver.ts";
import type { Invocation } from "./ipmi/invocation.ts";
import { Ipmitool } from "./ipmi/ipmitool.ts";
import { setPower } from "./power.ts";
import { RedfishClients } from "./redfish/clients.ts";
import { RedfishDriver } from "./redfish/driver.ts";
import { StandingOverrides } from "./standing-overrides.ts";
import { Turns } from "./turns.ts";

export interface BmcControlOptions {
  config: Pick<BridgeConfig, "hardware_types" | "state_dir">;
  allow: AllowList;
  /** The program to run as ipmitool. */
  ipmitool?: string;
  /** The pauses before each new try after a transient error. */
  retryDelaysMs?: number[];
  /** Gives the account for a `credential`, before each use of a BMC. */
  resolve?<Given extends Bmc>(bmc: Given): Promise<Given>;
}

export interface BmcControl {
  handlers: Handlers<"system.get" | "power.set" | `boot-device.${"get" | "set" | "supported"}`>;
  /** Runs one operation on a BMC's driver, when it is that BMC's turn. */
  ask<Result>(
    bmc: Bmc,
    run: Pick<Run, "signal">,
    operation: (driver: BmcDriver) => Promise<Result>,
  ): Promise<Result>;
  /** Ends any stale serial-over-LAN session, and tells how to start ipmitool for a new one. */
  serialConsole(bmc: IpmiBmc, run: Pick<Run, "signal">): Promise<Invocation>;
  /** Logs out of the BMCs. */
  stop(): Promise<void>;
}

export function startBmcControl(options: BmcControlOptions): BmcControl {
  const { config, allow, retryDelaysMs = [500, 1_000, 2_000, 4_000, 4_000, 4_000] } = options;
  const redfish = new RedfishClients(allow, retryDelaysMs);
  const ipmitool = new Ipmitool(options.ipmitool ?? "ipmitool", allow, retryDelaysMs);
  const standing = new StandingOverrides(config.state_dir);
  const bmcTurns = new Turns();
  const machineTurns = new Turns();

  function inTurn<Given extends Bmc, Result>(
    bmc: Given,
    signal: AbortSignal,
    operation: (resolved: Given) => Promise<Result>,
  ) {
    return bmcTurns.take(bmcKey(bmc), signal, async () => {
      if (!config.hardware_types.includes(bmc.protocol)) {
        const message = `This bridge does not drive ${bmc.protocol}. Add it to hardware_types in the bridge's config.`;
        throw new CommandFailure("refused", message);
      }
      if (options.resolve) return operation(await options.resolve(bmc));
      if (bmc.credential === undefined) return operation(bmc);
      const message = `This bridge holds no credential named ${bmc.credential}. Check the bridge's config.`;
      throw new CommandFailure("refused", message);
    });
  }

  const ask: BmcControl["ask"] = (given, { signal }, operation) =>
    inTurn(given, signal, async (bmc) => {
      if (bmc.protocol === "ipmi") return operation(new IpmiDriver(ipmitool, bmc, signal));
      return operation(new RedfishDriver(await redfish.clientFor(bmc), bmc.systemId, signal));
    });

  async function requestPower(bmc: Bmc, run: Run, action: PowerAction): Promise<void> {
    const device = action === "on" && (await standing.get(standingKey(bmc, run)));
    if (device) await ask(bmc, run, (driver) => driver.setBootDevice({ device, persistent: true }));
    await ask(bmc, run, (driver) => driver.requestPower(action));
  }

  const handlers: BmcControl["handlers"] = {
    async "system.get"({ bmc }, run) {
      const { power, ...system } = await ask(bmc, run, (driver) => driver.describe());
      return { ...system, power: power === "on" || power === "turning-on" ? "on" : "off" };
    },

    "power.set": ({ bmc, ...change }, run) =>
      machineTurns.take(machineKey(bmc), run.signal, async () => {
        const powerSwitch = {
          powerState: () => ask(bmc, run, (driver) => driver.powerState()),
          requestPower: (action: PowerAction) => requestPower(bmc, run, action),
        };
        return { power: await setPower(powerSwitch, change, run) };
      }),

    async "boot-device.get"({ bmc }, run) {
      const reported = await ask(bmc, run, (driver) => driver.bootDevice());
      const device = await standing.get(standingKey(bmc, run));
      return device ? { device, persistent: true } : reported;
    },

    "boot-device.supported": async ({ bmc }, run) => ({
      devices: await ask(bmc, run, (driver) => driver.supportedBootDevices()),
    }),

    "boot-device.set": ({ bmc, ...override }, run) =>
      machineTurns.take(machineKey(bmc), run.signal, async () => {
        const { persistent } = await ask(bmc, run, (driver) => driver.setBootDevice(override));
        await standing.set(
          standingKey(bmc, run),
          override.persistent && !persistent ? override.device : undefined,
        );
        return {};
      }),
  };
  return {
    handlers,
    ask,
    serialConsole: (given, { signal }) => inTurn(given, signal, (bmc) => ipmitool.serialConsole(bmc, signal)),
    stop: () => redfish.logOutAll(),
  };
}

function bmcKey(bmc: Bmc): string {
  if (bmc.protocol === "ipmi") return `${bmc.address.toLowerCase()} ${bmc.port}`;
  return URL.canParse(bmc.address) ? new URL(bmc.address).origin : bmc.address;
}

function machineKey(bmc: Bmc): string {
  return JSON.stringify([bmcKey(bmc), bmc.protocol === "ipmi" ? bmc.bridging : bmc.systemId]);
}

/** With the node, so that a machine that is enrolled anew starts afresh. */
function standingKey(bmc: Bmc, { node }: Run): string {
  return `${node} ${machineKey(bmc)}`;
}
