/** Where an OVSDB server listens, in the notation of OVN's own tools. */
import { connect, isIPv6, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";

export type Remote = { text: string } & ({ path: string } | { host: string; port: number; tls: boolean });

/** In PEM form. */
export interface TlsFiles {
  key: string;
  cert: string;
  ca: string;
}

export const REMOTE_FORMS =
  "unix:PATH, tcp:HOST:PORT or ssl:HOST:PORT, with commas between a cluster's servers";

function parseRemote(text: string): Remote | undefined {
  if (/^unix:[^\0]+$/.test(text)) return { text, path: text.slice("unix:".length) };
  const [, scheme, bracketed, name, digits] = /^(tcp|ssl):(?:\[(.+)\]|([\w.-]+)):(\d{1,5})$/.exec(text) ?? [];
  const host = bracketed && isIPv6(bracketed) ? bracketed : name;
  const port = Number(digits);
  return host && port > 0 && port <= 65_535 ? { text, host, port, tls: scheme === "ssl" } : undefined;
}

/** Undefined unless every one of the list is well formed. */
export function parseRemotes(list: string): Remote[] | undefined {
  const remotes = list.split(",").map((each) => parseRemote(each.trim()));
  return remotes.every((remote) => remote !== undefined) ? remotes : undefined;
}

export function dial(remote: Remote, files: TlsFiles | undefined): Socket {
  if ("path" in remote) return connect({ path: remote.path });
  const { host, port } = remote;
  // As OVN's own clients do, this trusts whatever the CA signed: `ovs-pki` puts no address in a certificate.
  const socket = remote.tls
    ? connectTls({ host, port, ...files, checkServerIdentity: () => undefined })
    : connect({ host, port });
  return socket.setNoDelay();
}
