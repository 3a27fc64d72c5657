/** Puts the bridge's parts together. */

import { mkdir } from "node:fs/promises";
import { AllowList } from "./allow-list.ts";
import { startBmcControl } from "./bmc/handlers.ts";
import { logBmcRequest, type OnBmcRequest } from "./bmc/requests.ts";
import type { BridgeConfig } from "./config.ts";
import { ConfigError } from "./config-file.ts";
import type { OwnPorts } from "./console/serial-over-lan.ts";
import { credentialResolver } from "./credentials/resolver.ts";
import { Dispatcher } from "./dispatcher.ts";
import { errorCode } from "./error-text.ts";
import { helloFor } from "./hello.ts";
import type { HostConfig } from "./hypervisor/config.ts";
import { guestStreams } from "./hypervisor/guests/handlers.ts";
import { startHypervisorRole } from "./hypervisor/role.ts";
import { Journal } from "./journal.ts";
import type { Log } from "./log.ts";
import { NO_METER } from "./metrics/meter.ts";
import { startMetrics } from "./metrics/server.ts";
import { OvnAttachment } from "./ovn/attachment.ts";
import { startProvisioning } from "./provisioning.ts";
import { Reporter } from "./reporter.ts";
import { startSite } from "./site/site.ts";
import { lockStateDirectory } from "./state-lock.ts";
import { switchHandlers } from "./switches/handlers.ts";
import { Tunnel } from "./tunnel.ts";
import { Uplink } from "./uplink.ts";

export interface Bridge {
  /** Resolves at the first welcome. */
  connected: Promise<void>;
  /** Resolves once its hosts are nodes of the cluster. */
  joined: Promise<unknown> | undefined;
  netbootUrl: string | undefined;
  ovn: OvnAttachment | undefined;
  /** Running commands are cut short, and resume when the control plane repeats them. */
  stop(): Promise<void>;
}

/** What only the local start has. */
interface Local {
  ownPorts?: OwnPorts | undefined;
  /** Its bridge stands for several hosts. */
  hosts?: HostConfig[];
}

export async function startBridge(config: BridgeConfig, log: Log, local: Local = {}): Promise<Bridge> {
  const { ownPorts, hosts = config.hypervisor && [config.hypervisor] } = local;
  const stops: (() => Promise<void>)[] = [];
  let stopped: Promise<void> | undefined;
  const stopInReverse = async () => {
    for (const stopPart of stops.toReversed()) {
      await stopPart().catch((error) => log.error("A part did not stop cleanly", { code: errorCode(error) }));
    }
  };
  const stop = () => {
    stopped ??= stopInReverse();
    return stopped;
  };
  const started = <Part extends { stop(): Promise<void> }>(part: Part) => {
    stops.push(() => part.stop());
    return part;
  };

  try {
    const { journal } = started(await openState(config.state_dir, log));
    const meter = config.metrics ? started(await startMetrics(config.metrics, log)).meter : NO_METER;
    const allow = new AllowList({ ...config.allow, credentials: config.credentials });
    const uplink = new Uplink(config);
    const reporter = started(new Reporter(uplink, log));
    const provisioning =
      config.netboot && started(await startProvisioning({ config, allow, uplink, reporter, log }));
    const resolve = credentialResolver(config.credentials);
    const onRequest: OnBmcRequest = (request) => {
      logBmcRequest(log, request);
      meter.bmcRequest(request);
    };
    const bmcs = started(startBmcControl({ config, allow, resolve, relay: provisioning?.relay, onRequest }));
    const ovn = config.ovn && started(new OvnAttachment({ config: config.ovn, uplink, log }));
    const hypervisor =
      hosts &&
      started(
        await startHypervisorRole({
          configs: hosts,
          stateDirectory: config.state_dir,
          uplink,
          allow,
          log,
          meter,
        }),
      );
    const site = await startSite({ config, bmcs, uplink, provisioning, ownPorts, log, meter, started });
    if (provisioning) meter.watchCache("netboot", provisioning.cache);
    if (ovn) meter.watchOvn(ovn);
    const dispatcher = started(
      new Dispatcher({
        handlers: {
          ...bmcs.handlers,
          ...provisioning?.handlers,
          ...provisioning?.mediaHandlers(bmcs.handlers),
          ...ovn?.handlers,
          ...hypervisor?.handlers,
          ...(config.switches && switchHandlers(config.switches)),
        },
        journal,
        precedence: site.precedence,
        log,
        meter,
        onFinished: (node) => reporter.post({ type: "finished", node }),
      }),
    );
    let markConnected = () => {};
    const connected = new Promise<void>((resolve) => {
      markConnected = resolve;
    });
    started(
      new Tunnel({
        controlPlane: config,
        hello: helloFor({ ...config, hypervisor: hosts?.[0] }, provisioning?.url),
        streams: { ...site.streams, ...(hypervisor && guestStreams(hypervisor.hostOf)) },
        log,
        meter,
        onCommand: (command) => dispatcher.dispatch(command),
        onChanged() {
          ovn?.refresh();
          site.onChanged();
        },
        onWelcome() {
          ovn?.refresh();
          site.onWelcome();
          void hypervisor?.onWelcome();
          reporter.post({ type: "connected" });
          markConnected();
        },
      }),
    );
    return { connected, joined: hypervisor?.joined, netbootUrl: provisioning?.url, ovn, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function openState(directory: string, log: Log) {
  let unlock: (() => Promise<void>) | undefined;
  try {
    await mkdir(directory, { recursive: true, mode: 0o755 });
    unlock = await lockStateDirectory(directory);
    const journal = await Journal.open(directory, log);
    return { journal, stop: () => journal.close().finally(unlock) };
  } catch (error) {
    await unlock?.();
    if (error instanceof ConfigError) throw error;
    throw new ConfigError(
      `state_dir: cannot use ${directory} (${errorCode(error)}); choose a local directory that the bridge's user can write`,
    );
  }
}
