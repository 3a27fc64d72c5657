/** Puts a local Rackwire together: the Worker, its HTTPS port, the sweep, a bridge and a simulated rack. */
import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import type { OvnConfig } from "../../agent-bridge/ovn/config.ts";
import { startRack } from "../../agent-bridge/simulator/rack.ts";
import { lockStateDirectory } from "../../agent-bridge/state-lock.ts";
import { Client } from "../client.ts";
import { startControlPlane } from "./control-plane.ts";
import { DEMO_RACK, enrolRack } from "./demo.ts";
import { startLocalBridge } from "./local-bridge.ts";
import type { OutsideKeystone } from "./outside-keystone.ts";
import { describeOvn } from "./ovn.ts";
import { followUsersFile } from "./rapi-users.ts";
import { createStateDirectory, openState, resetAdmin, type State } from "./state.ts";
import { selfSigned, startTlsFront } from "./tls-front.ts";
import { welcome } from "./welcome.ts";

export const DEFAULT_TLS_PORT = 8788;
const SWEEP_INTERVAL_MS = 60_000;

export interface ServeOptions {
  buildDirectory: string;
  stateDirectory: string;
  host: string;
  port: number;
  /** Without one, the default is used if it is free. */
  tlsPort: number | undefined;
  noauth: boolean;
  keystone: OutsideKeystone | undefined;
  dnsDomain: string | undefined;
  rapiUsers: string | undefined;
  bridge: boolean;
  ovn: OvnConfig | undefined;
  demo: boolean;
  firstPassword: string | undefined;
  resetAdmin: boolean;
  /** workerd has ended, which is expected only after `stop`. */
  onExit(): void;
}

export const isLoopback = (host: string): boolean => /^(localhost|::1|127(\.\d+){3})$/.test(host);

/** The address at which this host reaches what it serves. */
function origin(scheme: string, host: string, port: number): string {
  const own = host === "0.0.0.0" ? "127.0.0.1" : host === "::" ? "::1" : host;
  return `${scheme}://${isIPv6(own) ? `[${own}]` : own}:${port}`;
}

async function serveTls(
  { host, tlsPort }: ServeOptions,
  state: State,
  upstream: string,
  forwardingToken: string,
) {
  const certificate = state.secrets.tls ?? (await selfSigned(host));
  if (!state.secrets.tls) await state.keep({ tls: certificate });
  await writeFile(state.path("certificate.pem"), certificate.cert);
  const listen = (port: number) => startTlsFront({ certificate, host, port, upstream, forwardingToken });
  return tlsPort === undefined ? listen(DEFAULT_TLS_PORT).catch(() => listen(0)) : listen(tlsPort);
}

/** Cron triggers never fire locally. */
function driveSweep(client: Client) {
  const sweep = () =>
    client
      .request("POST", "/rackwire/v1/sweep")
      .catch((error) => console.error(`The sweep failed: ${error}`));
  const timer = setInterval(sweep, SWEEP_INTERVAL_MS);
  return { first: sweep(), stop: async () => clearInterval(timer) };
}

type Keep = <Part extends { stop(): Promise<void> }>(part: Part) => Part;

async function startParts(options: ServeOptions, started: Keep): Promise<string> {
  const { host, noauth, keystone, ovn, stateDirectory } = options;
  await createStateDirectory(stateDirectory);
  started({ stop: await lockStateDirectory(stateDirectory, `another Rackwire is using ${stateDirectory}`) });
  const state = await openState(stateDirectory, options.firstPassword);
  if (options.resetAdmin) await resetAdmin(state, options.firstPassword);
  if (!state.fresh && options.firstPassword && options.firstPassword !== state.secrets.adminPassword) {
    console.error(
      "RACKWIRE_ADMIN_PASSWORD counts only at the first start; this state folder has its password already.",
    );
  }

  let ready = false;
  const localToken = randomBytes(32).toString("hex");
  const forwardingToken = randomBytes(32).toString("hex");
  const variables = {
    RACKWIRE_SECRET_KEYS: state.secrets.keys.join(","),
    RACKWIRE_ADMIN_PASSWORD: state.secrets.adminPassword,
    RACKWIRE_ADMIN_RESET: state.secrets.adminReset ?? "",
    RACKWIRE_LOCAL_TOKEN: localToken,
    RACKWIRE_FORWARDING_TOKEN: forwardingToken,
    ...keystone?.variables,
    ...(noauth && { RACKWIRE_AUTH: "noauth" }),
  };
  const dataDirectory = state.path("data");
  const plane = started(
    await startControlPlane({ ...options, dataDirectory, variables, isReady: () => ready }),
  );
  const url = origin("http", host, plane.port);
  const tls = started(await serveTls(options, state, url, forwardingToken));
  const client = new Client(url, { Authorization: `Bearer ${localToken}` });

  if (options.dnsDomain !== undefined)
    await client.request("PATCH", "/rackwire/v1/settings", { dns_domain: options.dnsDomain });
  if (options.rapiUsers !== undefined) started(await followUsersFile(client, options.rapiUsers));

  const rack = options.demo
    ? started(await startRack({ ...DEMO_RACK, stateFile: state.path("rack.json") }))
    : undefined;
  const bridge = options.bridge
    ? started(await startLocalBridge({ client, state, rack, ovn, exposed: !isLoopback(host) }))
    : undefined;
  await bridge?.connected;
  await bridge?.joined;
  if (rack) await enrolRack(client, rack);
  await started(driveSweep(client)).first;
  const banner = await welcome({
    url,
    tlsUrl: origin("https", host, tls.port),
    state,
    noauth,
    keystone,
    rack,
    ovn: ovn && bridge?.ovn && (await describeOvn(ovn, bridge.ovn)),
  });
  ready = true;
  return banner;
}

export async function serve(options: ServeOptions): Promise<{ banner: string; stop(): Promise<void> }> {
  const parts: { stop(): Promise<void> }[] = [];
  const stop = async () => {
    for (const part of parts.splice(0).reverse()) await part.stop();
  };
  try {
    const banner = await startParts(options, (part) => {
      parts.push(part);
      return part;
    });
    return { banner, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
