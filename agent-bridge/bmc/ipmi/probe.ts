/** Asks whether a BMC is there at all, without credentials: ipmitool says the same for dead and for denied. */
import { createSocket } from "node:dgram";
import { isIPv6 } from "node:net";

const RMCP_HEADER = [0x06, 0x00, 0xff, 0x07];
const NO_SESSION = [0x00, 0, 0, 0, 0, 0, 0, 0, 0];
/** Get Channel Authentication Capabilities (0x38), for this channel, in the 1.5 form that every BMC takes. */
const MESSAGE = [0x20, 0x18, 0xc8, 0x81, 0x00, 0x38, 0x0e, 0x04, 0x35];
const REQUEST = Buffer.from([...RMCP_HEADER, ...NO_SESSION, MESSAGE.length, ...MESSAGE]);
const RESEND_MS = 1_000;
const GIVE_UP_MS = 4_000;

export async function answersIpmi(address: string, port: number, signal: AbortSignal): Promise<boolean> {
  signal.throwIfAborted();
  const socket = createSocket({ type: isIPv6(address) ? "udp6" : "udp4" });
  const timers: NodeJS.Timeout[] = [];
  let abandon = () => {};
  const answered = await new Promise<boolean>((resolve) => {
    abandon = () => resolve(false);
    signal.addEventListener("abort", abandon);
    timers.push(setTimeout(abandon, GIVE_UP_MS));
    socket.on("error", abandon);
    socket.on("message", (reply) => reply[0] === RMCP_HEADER[0] && resolve(true));
    socket.on("connect", () => {
      socket.send(REQUEST);
      timers.push(setInterval(() => socket.send(REQUEST), RESEND_MS));
    });
    socket.connect(port, address);
  });
  signal.removeEventListener("abort", abandon);
  for (const timer of timers) clearTimeout(timer);
  socket.close();
  signal.throwIfAborted();
  return answered;
}
