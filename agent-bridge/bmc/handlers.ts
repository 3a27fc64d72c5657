/**
 * The commands that go to a BMC. A BMC gets one operation at a time, and a machine one change at a time,
 * so a slow shutdown holds up neither reads nor the other machines behind the same BMC.
 */
import type { Bmc, bmcCommands, IpmiBmc } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import type { BridgeConfig } from "../config.ts";
import { CommandFailure, type Handlers, type Run } from "../handler.ts";
import { atMostOnce } from "./at-most-once.ts";
import type { BmcDriver, PowerAction } from "./driver.ts";
import { BmcImages, type Relay } from "./images.ts";
import { IpmiDriver } from "./ipmi/driver.ts";
import type { Invocation } from "./ipmi/invocation.ts";
import { Ipmitool } from "./ipmi/ipmitool.ts";
import { type Gaps, Pacing } from "./ipmi/pacing.ts";
import { setPower } from "./power.ts";
import { RedfishClients } from "./redfish/clients.ts";
import { RedfishDriver } from "./redfish/driver.ts";
import { redfishHandlers } from "./redfish/handlers.ts";
import { RedfishMachine } from "./redfish/machine.ts";
import type { OnBmcRequest } from "./requests.ts";
import { StandingOverrides } from "./standing-overrides.ts";
import { Turns } from "./turns.ts";

/** In all, about 30 s and 60 s, as upstream allows. */
const REDFISH_RETRIES_MS = [500, 1_000, 2_000, ...Array<number>(9).fill(3_000)];
const IPMI_RETRIES_MS = Array<number>(12).fill(5_000);

export interface BmcControlOptions {
  config: Pick<BridgeConfig, "hardware_types" | "state_dir">;
  allow: AllowList;
  /** The program to run as ipmitool. */
  ipmitool?: string;
  /** The pauses before each new try after a transient error. */
  retryDelaysMs?: number[];
  ipmiGaps?: Gaps;
  onRequest?: OnBmcRequest;
  /** Copies a file to where BMCs can fetch it from the bridge. */
  relay?: Relay | undefined;
  /** Gives the account for a `credential`, before each use of a BMC. */
  resolve?<Given extends Bmc>(bmc: Given): Promise<Given>;
}

export interface BmcControl {
  handlers: Handlers<keyof typeof bmcCommands>;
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
  const { config, allow, retryDelaysMs, onRequest } = options;
  const redfish = new RedfishClients(allow, retryDelaysMs ?? REDFISH_RETRIES_MS, onRequest);
  const ipmitool = new Ipmitool(
    options.ipmitool ?? "ipmitool",
    allow,
    retryDelaysMs ?? IPMI_RETRIES_MS,
    new Pacing(options.ipmiGaps),
    onRequest,
  );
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
      return operation(
        new RedfishDriver(new RedfishMachine(await redfish.clientFor(bmc), bmc.systemId, signal)),
      );
    });

  const askIpmi = (given: Bmc, run: Run, operation: (driver: IpmiDriver) => Promise<void>) =>
    inTurn(given, run.signal, (bmc) => {
      if (bmc.protocol !== "ipmi") throw needs("ipmi");
      return atMostOnce(run, () => operation(new IpmiDriver(ipmitool, bmc, run.signal)));
    });

  const exclusively = <Result>(bmc: Bmc, { signal }: Run, change: () => Promise<Result>) =>
    machineTurns.take(machineKey(bmc), signal, change);

  const powerSwitch = (bmc: Bmc, run: Run) => ({
    powerState: () => ask(bmc, run, (driver) => driver.powerState()),
    async requestPower(action: PowerAction) {
      const device = (action === "on" || action === "reset") && (await standing.get(standingKey(bmc, run)));
      if (device) await ask(bmc, run, (driver) => driver.setBootDevice({ device, persistent: true }));
      await ask(bmc, run, (driver) => driver.requestPower(action));
    },
  });

  const handlers: BmcControl["handlers"] = {
    "system.get": ({ bmc }, run) =>
      ask(bmc, run, async (driver) => {
        const { power, ...system } = await driver.describe();
        const isOn = power === "on" || power === "turning-on";
        return { ...system, power: isOn ? "on" : "off", secureBoot: await driver.secureBoot() };
      }),

    "power.set": ({ bmc, ...change }, run) =>
      exclusively(bmc, run, async () => ({ power: await setPower(powerSwitch(bmc, run), change, run) })),

    async "boot-device.get"({ bmc }, run) {
      const reported = await ask(bmc, run, (driver) => driver.bootDevice());
      const device = await standing.get(standingKey(bmc, run));
      return device ? { device, persistent: true } : reported;
    },

    "boot-device.supported": async ({ bmc }, run) => ({
      devices: await ask(bmc, run, (driver) => driver.supportedBootDevices()),
    }),

    "boot-device.set": ({ bmc, ...override }, run) =>
      exclusively(bmc, run, async () => {
        const { persistent } = await ask(bmc, run, (driver) => driver.setBootDevice(override));
        await standing.set(
          standingKey(bmc, run),
          override.persistent && !persistent ? override.device : undefined,
        );
        return {};
      }),

    "nmi.inject": ({ bmc }, run) => ask(bmc, run, (driver) => atMostOnce(run, () => driver.injectNmi())),
    "ipmi.raw": ({ bmc, bytes }, run) => askIpmi(bmc, run, (driver) => driver.sendRaw(bytes)),
    "ipmi.reset": ({ bmc, warm }, run) => askIpmi(bmc, run, (driver) => driver.resetBmc(warm)),

    ...redfishHandlers({
      ask: (given, { signal }, operation) =>
        inTurn(given, signal, async (bmc) => {
          if (bmc.protocol !== "redfish") throw needs("redfish");
          return operation(new RedfishMachine(await redfish.clientFor(bmc), bmc.systemId, signal));
        }),
      exclusively,
      powerSwitch,
      dropStandingOverride: (bmc, run) => standing.set(standingKey(bmc, run), undefined),
      images: new BmcImages(allow, options.relay),
    }),
  };
  return {
    handlers,
    ask,
    serialConsole: (given, { signal }) => inTurn(given, signal, (bmc) => ipmitool.serialConsole(bmc, signal)),
    stop: () => redfish.logOutAll(),
  };
}

const needs = (protocol: Bmc["protocol"]) =>
  new CommandFailure("refused", `Only a BMC that speaks ${protocol} can do this. Check the node's driver.`);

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
