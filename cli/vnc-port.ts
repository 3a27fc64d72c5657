/** A port on loopback for a VNC viewer. Each connection gets a stream of its own. */
import { once } from "node:events";
import { createServer } from "node:net";
import type { Duplex } from "node:stream";
import { InvalidArgumentError, Option } from "commander";
import { messageOf } from "../agent-bridge/error-text.ts";
import { listenOn } from "../agent-bridge/listening.ts";
import { splice } from "./join-streams.ts";

export const vncOption = () =>
  new Option(
    "--vnc <port>",
    "with --instance: offer its screen on this port of 127.0.0.1, until Ctrl-C",
  ).argParser((text) => {
    if (/^\d{1,5}$/.test(text) && Number(text) < 65536) return Number(text);
    throw new InvalidArgumentError("Give a port, as in 5900.");
  });

export async function serveVnc(port: number, open: () => Promise<Duplex>): Promise<void> {
  const server = createServer({ noDelay: true }, async (viewer) => {
    viewer.on("error", () => {});
    try {
      const remote = await open();
      viewer.on("close", () => remote.destroy());
      if (viewer.destroyed) remote.destroy();
      else void splice(viewer, remote).then(() => console.error("A viewer has left."));
    } catch (error) {
      console.error(messageOf(error));
      viewer.destroy();
    }
  });
  const bound = await listenOn(server, "127.0.0.1", port);
  console.log(`Point a VNC viewer at 127.0.0.1:${bound}. Ctrl-C ends it.`);
  await once(server, "close");
}
