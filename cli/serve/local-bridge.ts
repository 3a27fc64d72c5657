/** The bridge that `rackwire serve` runs in its own process. Beyond loopback, it reaches only the OVN that it is given. */

import { createWriteStream, existsSync, renameSync } from "node:fs";
import { stringify } from "smol-toml";
import * as v from "valibot";
import { type Bridge, startBridge } from "../../agent-bridge/bridge.ts";
import { parseConfig } from "../../agent-bridge/config.ts";
import type { OwnPorts } from "../../agent-bridge/console/serial-over-lan.ts";
import { replaceFile } from "../../agent-bridge/durable-file.ts";
import { createLog } from "../../agent-bridge/log.ts";
import type { OvnConfig } from "../../agent-bridge/ovn/config.ts";
import { writeSimulatedLoaders } from "../../agent-bridge/simulator/loaders.ts";
import type { Rack } from "../../agent-bridge/simulator/rack.ts";
import { readState } from "../../agent-bridge/state-file.ts";
import { BRIDGES, issuedToken } from "../bridge-command.ts";
import { type Client, ifMissing } from "../client.ts";
import { serialAddressOf } from "./demo.ts";
import { fakeHosts } from "./fake-hosts.ts";
import type { State } from "./state.ts";

const LOCAL_BRIDGE = "local";
const LOOPBACK = ["127.0.0.0/8", "::1/128"];

/** A new token at each start, so none has to be stored. The bridge keeps its identity, and its running work. */
async function freshToken(client: Client): Promise<string> {
  const rotated = await client.read(issuedToken, "PUT", `${BRIDGES}/${LOCAL_BRIDGE}/token`).catch(ifMissing);
  return (rotated ?? (await client.read(issuedToken, "POST", BRIDGES, { name: LOCAL_BRIDGE }))).token;
}

interface Options {
  client: Client;
  state: State;
  rack: Rack | undefined;
  ovn: OvnConfig | undefined;
  /** Whether callers on other hosts can reach the API, and so must not be able to point the bridge at this one. */
  exposed: boolean;
}

export async function startLocalBridge({ client, state, rack, ovn, exposed }: Options): Promise<Bridge> {
  const networks = exposed && !rack ? [] : LOOPBACK;
  const config = {
    url: "http://127.0.0.1",
    token: await freshToken(client),
    state_dir: "bridge",
    hardware_types: exposed && !rack ? ["fake-hardware"] : ["fake-hardware", "ipmi", "redfish"],
    allow: {
      bmc_networks: networks,
      machine_networks: LOOPBACK,
      image_sources: rack && exposed ? [rack.images.baseUrl] : networks,
    },
  };
  const logPath = state.path("bridge.log");
  // The last run's log may be the one that explains a crash.
  if (existsSync(logPath)) renameSync(logPath, `${logPath}.previous`);
  const logFile = createWriteStream(logPath);
  const log = createLog((line) => logFile.write(`${line}\n`));
  const simulatedPorts: OwnPorts = (address, signal) =>
    rack?.machines.find((machine) => serialAddressOf(machine) === address)?.serial.open(signal);
  const startOn = (port: number) => {
    const netboot = {
      listen: `127.0.0.1:${port}`,
      kernel: rack?.images.kernel,
      ramdisk: rack?.images.ramdisk,
      loader_directory: rack && writeSimulatedLoaders(state.path("simulated-loaders")),
    };
    const parsed = parseConfig(stringify({ ...config, netboot }), state.path("."));
    // The URL is put in afterwards: plain HTTP to one of this host's own addresses never leaves it.
    return startBridge({ ...parsed, url: client.origin, ovn }, log, {
      ownPorts: simulatedPorts,
      hosts: fakeHosts(state),
    });
  };

  // An agent that is running knows only the address that it was booted with.
  const portFile = state.path("boot-port");
  const lastPort = await readState(portFile, v.number(), log);
  const bridge = await (lastPort ? startOn(lastPort).catch(() => startOn(0)) : startOn(0));
  if (bridge.netbootUrl) {
    await replaceFile(portFile, new URL(bridge.netbootUrl).port);
    rack?.setBootUrl(bridge.netbootUrl);
  }
  return bridge;
}
