/** The HTTPS port. workerd's direct socket has no TLS, so this passes each request and WebSocket on to it. */
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { createServer } from "node:https";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { FORWARDED_HEADER } from "../../src/http/forwarded.ts";
import { relay, splice } from "../join-streams.ts";

export interface Certificate {
  key: string;
  cert: string;
}

const TEN_YEARS_MS = 3650 * 86_400_000;

export async function selfSigned(host: string): Promise<Certificate> {
  const names = [...new Set(["localhost", "127.0.0.1", "::1", hostname(), host])];
  const altNames = names.map((name) =>
    isIP(name) ? ({ type: 7, ip: name } as const) : ({ type: 2, value: name } as const),
  );
  // Only a first start needs it, and it takes a while to load.
  const { generate } = await import("selfsigned");
  const made = await generate([{ name: "commonName", value: "Rackwire" }], {
    keyType: "ec",
    algorithm: "sha256",
    notAfterDate: new Date(Date.now() + TEN_YEARS_MS),
    extensions: [{ name: "subjectAltName", altNames }],
  });
  return { key: made.private, cert: made.cert };
}

export interface TlsFrontOptions {
  certificate: Certificate;
  host: string;
  port: number;
  upstream: string;
  forwardingToken: string;
}

export async function startTlsFront({ certificate, host, port, upstream, forwardingToken }: TlsFrontOptions) {
  // workerd closes a connection after five idle seconds; ours must go first.
  const agent = new Agent({ keepAlive: true, timeout: 3000 });
  const forward = ({ method, url, headers, socket }: IncomingMessage, through: Agent | false) =>
    request(upstream, {
      agent: through,
      method,
      path: url,
      headers: { ...headers, [FORWARDED_HEADER.toLowerCase()]: `${forwardingToken} ${socket.remoteAddress}` },
    });
  const ignore = () => undefined;

  const server = createServer(certificate, (incoming, outgoing) => {
    const passed = forward(incoming, agent).on("error", () => outgoing.destroy());
    passed.on("response", (answer) =>
      relay(answer, outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders)),
    );
    incoming.on("error", () => passed.destroy()).pipe(passed);
  });

  server.on("upgrade", (incoming, client, early) => {
    client.on("error", ignore);
    // No body is passed on. On a shared connection, workerd would take the next request for one that was announced.
    delete incoming.headers["content-length"];
    delete incoming.headers["transfer-encoding"];
    const passed = forward(incoming, false).on("error", () => client.destroy());
    passed.on("response", (answer) =>
      client.end(`HTTP/1.1 ${answer.resume().statusCode} Refused\r\nConnection: close\r\n\r\n`),
    );
    passed.on("upgrade", (answer, worker, first) => {
      const headers = Object.entries(answer.headers).map(([name, value]) => `${name}: ${value}\r\n`);
      client.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
      client.write(first);
      worker.setTimeout(0).write(early);
      void splice(client, worker);
    });
    passed.end();
  });

  await once(server.listen(port, host), "listening");
  const address = server.address();
  return {
    port: typeof address === "object" && address ? address.port : port,
    /** For new connections. Those that are open go on. */
    useCertificate: (next: Certificate) => server.setSecureContext(next),
    async stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}
