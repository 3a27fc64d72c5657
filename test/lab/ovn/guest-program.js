// Runs inside a guest's namespace. It answers on TCP and UDP with its name and the caller's address, and
// makes the calls that its parent asks for.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer, isIPv6 } from "node:net";

const [name, ...ports] = process.argv.slice(2);
const greeting = (peer, port) => JSON.stringify({ name, port, peer: peer?.replace(/^::ffff:/, "") });

for (const port of ports.map(Number)) {
  const server = createServer((socket) =>
    socket.on("error", () => {}).end(greeting(socket.remoteAddress, port)),
  );
  const socket = createSocket("udp6");
  socket.on("message", (_, from) =>
    socket.send(greeting(from.address, port), from.port, from.address, () => {}),
  );
  await Promise.all([once(server.listen(port), "listening"), once(socket.bind(port), "listening")]);
}

const calls = {
  async tcp({ address, port, source, waitMs }) {
    const socket = connect({ host: address, port, localAddress: source });
    try {
      return JSON.parse((await once(socket, "data", { signal: AbortSignal.timeout(waitMs) }))[0]);
    } finally {
      socket.destroy();
    }
  },
  async udp({ address, port, source, waitMs }) {
    const socket = createSocket(isIPv6(address) ? "udp6" : "udp4").bind(0, source);
    try {
      socket.connect(port, address, () => socket.send("hello", () => {}));
      return JSON.parse((await once(socket, "message", { signal: AbortSignal.timeout(waitMs) }))[0]);
    } finally {
      socket.close();
    }
  },
  /** Solicits an address, since Debian's busybox has no DHCPv6 client. */
  async dhcp6({ address, waitMs }) {
    const [solicit, clientId, addressWanted] = [
      "01abcdef",
      "0001000a00030001020000000001",
      "0003000c000000010000000000000000",
    ];
    const socket = createSocket("udp6").bind(546);
    try {
      socket.send(Buffer.from(solicit + clientId + addressWanted, "hex"), 547, address, () => {});
      const [offer] = await once(socket, "message", { signal: AbortSignal.timeout(waitMs) });
      const [, offered] = /00050018(.{32})/.exec(offer.toString("hex"));
      return offered.match(/.{4}/g).join(":");
    } finally {
      socket.close();
    }
  },
};

process.on("message", async ({ id, kind, ...call }) => {
  process.send({ id, answer: await calls[kind](call).catch(() => undefined) });
});
process.send({ id: "ready" });
