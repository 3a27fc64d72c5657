/** Puts a local Rackwire together: the Worker, its HTTPS port, the sweep, a bridge and a simulated rack. */
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import type { OvnConfig } from "../../agent-bridge/ovn/config.ts";
import { startRack } from "../../agent-bridge/simulator/rack.ts";
import { lockStateDirectory } from "../../agent-bridge/state-lock.ts";
import { STOPPING_HEADER } from "../../src/http/forwarded.ts";
import { Client } from "../client.ts";
import { type CertificateFiles, readCertificate } from "./certificate.ts";
import { DEMO_RACK, enrolRack } from "./demo.ts";
import { startLocalBridge } from "./local-bridge.ts";
import type { OutsideKeystone } from "./outside-keystone.ts";
import { describeOvn } from "./ovn.ts";
import { patiently } from "./patiently.ts";
import { followUsersFile } from "./rapi-users.ts";
import { keepControlPlane } from "./restarting.ts";
import { forgetFailedUpgrade, takeRestorePoint } from "./restore-points.ts";
import { createStateDirectory, openState, resetAdmin, type State } from "./state.ts";
import { type Certificate, selfSigned, startTlsFront } from "./tls-front.ts";
import { welcome } from "./welcome.ts";

export const DEFAULT_TLS_PORT = 8788;
const SWEEP_INTERVAL_MS = 60_000;
const DRAIN_LIMIT_MS = 15_000;

export interface ServeOptions {
  buildDirectory: string;
  stateDirectory: string;
  host: string;
  port: number;
  /** Without one, the default is used if it is free. */
  tlsPort: number | undefined;
  tlsHost: string;
  /** Without them, the certificate is self-signed. */
  certificateFiles: CertificateFiles | undefined;
  /** Networks, each with its prefix length. */
  trustedProxies: string[];
  noauth: boolean;
  keystone: OutsideKeystone | undefined;
  dnsDomain: string | undefined;
  rapiUsers: string | undefined;
  bridge: boolean;
  ovn: OvnConfig | undefined;
  demo: boolean;
  firstPassword: string | undefined;
  resetAdmin: boolean;
}

interface Running {
  banner: string;
  /** Throws, and keeps the certificate in use, if the files are not fit. */
  reloadCertificate(): void;
}

const isLoopback = (host: string): boolean => /^(localhost|::1|127(\.\d+){3})$/.test(host);

/** Whether callers on other hosts can reach the API. */
export const isExposed = (options: Pick<ServeOptions, "host" | "tlsHost" | "trustedProxies">): boolean =>
  !isLoopback(options.host) || !isLoopback(options.tlsHost) || options.trustedProxies.length > 0;

/** The address at which this host reaches what it serves. */
function origin(scheme: string, host: string, port: number): string {
  const own = host === "0.0.0.0" ? "127.0.0.1" : host === "::" ? "::1" : host;
  return `${scheme}://${isIPv6(own) ? `[${own}]` : own}:${port}`;
}

async function ownCertificate(state: State, host: string): Promise<Certificate> {
  const certificate = state.secrets.tls ?? (await selfSigned(host));
  if (!state.secrets.tls) await state.keep({ tls: certificate });
  await writeFile(state.path("certificate.pem"), certificate.cert);
  return certificate;
}

function serveTls(
  { tlsHost: host, tlsPort, certificateFiles }: ServeOptions,
  certificate: Certificate,
  upstream: string,
  forwardingToken: string,
) {
  const listen = (port: number) => startTlsFront({ certificate, host, port, upstream, forwardingToken });
  // Whoever brings a certificate has clients that expect one port.
  if (tlsPort !== undefined || certificateFiles) return listen(tlsPort ?? DEFAULT_TLS_PORT);
  return listen(DEFAULT_TLS_PORT).catch(() => listen(0));
}

/** Has the Worker refuse new requests, and waits for those in flight. */
async function drain(url: string, forwardingToken: string): Promise<void> {
  const signal = AbortSignal.timeout(DRAIN_LIMIT_MS);
  // Any other failure means that workerd is gone, and its requests with it.
  await fetch(url, { headers: { [STOPPING_HEADER]: forwardingToken }, signal }).catch(() => {
    if (signal.aborted)
      console.error(`Some requests did not finish in ${DRAIN_LIMIT_MS / 1000} s, and are cut off.`);
  });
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

async function startParts(options: ServeOptions, started: Keep): Promise<Running> {
  const { host, tlsHost, certificateFiles, noauth, keystone, ovn, stateDirectory } = options;
  const givenCertificate = certificateFiles && readCertificate(certificateFiles);
  await createStateDirectory(stateDirectory);
  started({ stop: await lockStateDirectory(stateDirectory, `another Rackwire is using ${stateDirectory}`) });
  const state = await openState(stateDirectory, options.firstPassword);
  if (state.fresh && existsSync(state.path("data/d1"))) {
    console.error(
      `${stateDirectory} has records but had no secrets.json, so it got a new key, which cannot read their secrets. ` +
        "Stop Rackwire and put the old file back, from a backup or a restore point.",
    );
  }
  await takeRestorePoint(state, options.buildDirectory);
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
    RACKWIRE_TRUSTED_PROXIES: options.trustedProxies.join(","),
    ...keystone?.variables,
    ...(noauth && { RACKWIRE_AUTH: "noauth" }),
  };
  const dataDirectory = state.path("data");
  const plane = started(
    await keepControlPlane({ ...options, dataDirectory, variables, isReady: () => ready }),
  );
  await forgetFailedUpgrade(state, options.buildDirectory);
  const url = origin("http", host, plane.port);
  const certificate = givenCertificate ?? (await ownCertificate(state, tlsHost));
  const tls = await serveTls(options, certificate, url, forwardingToken);
  // workerd goes first, so that its last answers still pass through.
  started({ stop: () => plane.stop().finally(tls.stop) });
  const client = new Client(url, { Authorization: `Bearer ${localToken}` });

  const { dnsDomain: dns_domain, rapiUsers } = options;
  if (dns_domain !== undefined)
    await patiently(() => client.request("PATCH", "/rackwire/v1/settings", { dns_domain }));
  if (rapiUsers !== undefined) started(await patiently(() => followUsersFile(client, rapiUsers)));

  const rack = options.demo
    ? started(await startRack({ ...DEMO_RACK, stateFile: state.path("rack.json") }))
    : undefined;
  const exposed = isExposed(options);
  const bridge = options.bridge
    ? started(await patiently(() => startLocalBridge({ client, state, rack, ovn, exposed })))
    : undefined;
  await bridge?.connected;
  await bridge?.joined;
  if (rack) await patiently(() => enrolRack(client, rack));
  await started(driveSweep(client)).first;
  const running = {
    url,
    tlsUrl: origin("https", tlsHost, tls.port),
    certificateFile: certificateFiles?.cert ?? state.path("certificate.pem"),
    state,
    noauth,
    keystone,
    rack,
    ovn: ovn && bridge?.ovn && (await describeOvn(ovn, bridge.ovn)),
  };
  const banner = await patiently(() => welcome(running));
  ready = true;
  // The last to start is the first to stop: requests in flight may need the bridge.
  started({
    stop() {
      plane.letGo();
      return drain(url, forwardingToken);
    },
  });
  return {
    banner,
    reloadCertificate: () => certificateFiles && tls.useCertificate(readCertificate(certificateFiles)),
  };
}

export async function serve(options: ServeOptions): Promise<Running & { stop(): Promise<void> }> {
  const parts: { stop(): Promise<void> }[] = [];
  const stop = async () => {
    for (const part of parts.splice(0).reverse()) await part.stop();
  };
  try {
    const running = await startParts(options, (part) => {
      parts.push(part);
      return part;
    });
    return { ...running, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
