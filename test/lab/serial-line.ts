/** The cable from a machine's serial port to its BMC. It outlasts the QEMU processes at one end. */
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";

type End = "machine" | "bmc";

export async function startSerialLine(): Promise<{ machinePort: number; bmcPort: number }> {
  const plugged: Partial<Record<End, Socket>> = {};
  const listen = async (end: End, other: End) => {
    const server = createServer((socket) => {
      plugged[end] = socket;
      socket.on("data", (data) => plugged[other]?.write(data)).on("error", () => {});
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    // A listening TCP server's address is never a string or null.
    return (server.address() as AddressInfo).port;
  };
  return { machinePort: await listen("machine", "bmc"), bmcPort: await listen("bmc", "machine") };
}
