/** The addresses that servers listen on, and their start and stop. */
import { once } from "node:events";
import type { Server as HttpServer } from "node:http";
import { type AddressInfo, isIP, type Server } from "node:net";

/** Splits `10.1.0.1:6386` or `[fd00::1]:6386`. */
export function splitListen(listen: string): { host: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d{1,5})$/.exec(listen) ?? [];
  return { host: bracketed ?? plain ?? "", port: Number(port) };
}

export function isListenAddress(listen: string): boolean {
  const { host, port } = splitListen(listen);
  return isIP(host) !== 0 && port <= 65_535;
}

/** Gives the port, which the system picks if 0 was asked for. */
export async function listenOn(server: Server, host: string, port: number): Promise<number> {
  await once(server.listen(port, host), "listening");
  // A listening TCP server's address is always of this type.
  return (server.address() as AddressInfo).port;
}

/** Cuts the connections that are open, too. */
export async function closeServer(server: HttpServer): Promise<void> {
  const closed = once(server.close(), "close");
  server.closeAllConnections();
  await closed;
}
