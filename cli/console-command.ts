/** `rackwire console NODE`: a raw terminal on a machine's serial port, or an instance's console. */
import { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { Command } from "commander";
import * as v from "valibot";
import { WebSocket } from "ws";
import { attachTerminal, waitOption } from "../agent-bridge/console/terminal.ts";
import { type Control, control, STREAM_SUBPROTOCOL } from "../src/bridges/protocol/streams.ts";
import { type Client, RequestFailed, refusal } from "./client.ts";
import { connect } from "./cloud.ts";
import { serveVnc, vncOption } from "./vnc-port.ts";

const UPGRADE_REQUIRED = 426;
const HANDSHAKE_MS = 30_000;
/** Proxies close a quiet connection, and a console is quiet for hours. */
const KEEP_ALIVE_MS = 20_000;

/** Resolves once the far end is there. A write ends when the bridge has taken it, and a read is acknowledged when it is taken. */
function openStream(client: Client, path: string): Promise<Duplex> {
  const socket = new WebSocket(client.origin.replace(/^http/, "ws") + path, STREAM_SUBPROTOCOL, {
    headers: client.headers(),
    handshakeTimeout: HANDSHAKE_MS,
  });
  const tell = (message: Control) => socket.send(JSON.stringify(message));
  let unacknowledged = 0;
  let writing = { bytes: 0, done: () => {} };
  const acknowledge = () => {
    if (unacknowledged > 0) tell({ type: "ack", bytes: unacknowledged });
    unacknowledged = 0;
  };
  const keepAlive = setInterval(() => socket.readyState === socket.OPEN && socket.ping(), KEEP_ALIVE_MS);
  const stream = new Duplex({
    read: acknowledge,
    write(data: Buffer, _encoding, done) {
      if (data.length === 0) return done();
      writing = { bytes: data.length, done };
      socket.send(data);
    },
    destroy(error, done) {
      clearInterval(keepAlive);
      socket.close(1000);
      setTimeout(() => socket.terminate(), 1000).unref();
      done(error);
    },
  });

  return new Promise((resolve, reject) => {
    stream.on("error", reject);
    socket.on("error", (error) => stream.destroy(error));
    socket.on("unexpected-response", async (_request, response) => {
      const body = await json(response).catch(() => undefined);
      stream.destroy(refusal(client.origin, response.statusCode ?? 0, body));
    });
    socket.on("close", () => stream.destroy(new Error("The connection to Rackwire was lost.")));
    socket.on("message", (data: Buffer, isBinary) => {
      if (isBinary) {
        unacknowledged += data.length;
        if (stream.push(data)) acknowledge();
        return;
      }
      const { success, output: message } = v.safeParse(control, data.toString());
      if (!success) return;
      if (message.type === "ready") resolve(stream);
      else if (message.type === "close") stream.destroy(new Error(message.reason));
      else {
        writing.bytes -= message.bytes;
        if (writing.bytes === 0) writing.done();
      }
    });
  });
}

interface Options {
  instance?: true;
  vnc?: number;
  wait: number;
}

export function consoleCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("console")
    .description("open a machine's serial console; Ctrl-] leaves")
    .argument("<node>", "a name or a UUID")
    .option("--instance", "it is a virtual machine of the cluster")
    .addOption(vncOption())
    .addOption(waitOption())
    .action(async (node: string, { instance, vnc, wait }: Options, command: Command) => {
      if (vnc !== undefined && !instance) command.error("error: --vnc needs --instance");
      const client = await connect(env);
      const name = encodeURIComponent(node);
      const path = instance
        ? `/rackwire/v1/cluster/instances/${name}/console/${vnc === undefined ? "serial" : "vnc"}`
        : `/v1/nodes/${name}/states/console/stream`;
      // Asked plainly first, since a proxy may drop the body of a refused upgrade, which says what is wrong.
      await client.request("GET", path).catch((error: unknown) => {
        if (!(error instanceof RequestFailed && error.status === UPGRADE_REQUIRED)) throw error;
      });
      if (vnc === undefined) await attachTerminal(await openStream(client, path), wait);
      else await serveVnc(vnc, () => openStream(client, path));
    });
}
