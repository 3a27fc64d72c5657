/** Puts together what the bridge does for its machines unasked, or at a local operator's word. */
import { chmod, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { ON_SITE_FEATURE, type Peer } from "../../src/bridges/protocol/roster.ts";
import { CREDENTIALS_FEATURE } from "../../src/bridges/protocol/tunnel.ts";
import type { BmcControl } from "../bmc/handlers.ts";
import type { BridgeConfig } from "../config.ts";
import { type OwnPorts, SerialConsoles } from "../console/serial-over-lan.ts";
import type { Log } from "../log.ts";
import type { Meter } from "../metrics/meter.ts";
import { Poller } from "../power-sync/poller.ts";
import { Precedence } from "../power-sync/precedence.ts";
import type { Provisioning } from "../provisioning.ts";
import type { StreamSources } from "../streams/streams.ts";
import type { Uplink } from "../uplink.ts";
import { ActionLog } from "./action-log.ts";
import { Roster } from "./roster.ts";
import { startSiteServer } from "./server.ts";
import { siteDirectory } from "./socket.ts";

export const SITE_FEATURES = {
  [ON_SITE_FEATURE]: true,
  [CREDENTIALS_FEATURE]: true,
  "serial-over-lan": true,
};

interface Parts {
  config: Pick<BridgeConfig, "state_dir" | "token" | "hardware_types">;
  bmcs: BmcControl;
  uplink: Uplink;
  provisioning: Pick<Provisioning, "peers" | "discovery" | "hold"> | undefined;
  ownPorts?: OwnPorts | undefined;
  log: Log;
  meter: Meter;
  /** Has the bridge stop this part when it stops. */
  started<Part extends { stop(): Promise<void> }>(part: Part): Part;
}

export async function startSite({
  config,
  bmcs,
  uplink,
  provisioning,
  ownPorts,
  log,
  meter,
  started,
}: Parts) {
  const directory = siteDirectory(config.state_dir);
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await chmod(directory, 0o700);
  const onPeers = (others: Peer[]) => provisioning?.peers.set(others);
  const onDiscovery = (on: boolean) => provisioning?.discovery.turn(on);
  const precedence = new Precedence();
  const consoles = started(new SerialConsoles(bmcs, ownPorts));
  const roster = started(
    await Roster.open({
      path: join(directory, "roster"),
      token: config.token,
      isIdle: config.hardware_types.length === 0 && !provisioning,
      uplink,
      onPeers,
      onDiscovery,
      onObserving: (observing) => provisioning?.hold(observing),
      log,
    }),
  );
  const actions = started(await ActionLog.open(join(directory, "actions.json"), uplink, log));
  const hasUntoldAction = (node: string) => actions.untold(node).length > 0;
  started(new Poller({ roster, bmcs, precedence, uplink, hasUntoldAction, log, meter }));
  started(await startSiteServer(directory, { roster, actions, bmcs, consoles, precedence }));

  const streams: Pick<StreamSources, "serial-over-lan"> = {
    "serial-over-lan": (args, signal) =>
      precedence.command(args.node, args.bmc, () => consoles.open(args, signal)),
  };
  return {
    precedence,
    streams,
    onChanged() {
      if (roster.isObserving) roster.hurry();
    },
    onWelcome() {
      actions.hurry();
      roster.hurry();
    },
  };
}
