/** Looks up an instance's name as the host's own programs would. */
import { lookup, lookupService } from "node:dns/promises";
import { once } from "node:events";
import { connect } from "node:net";
import * as v from "valibot";
import { hostName } from "../../src/bridges/protocol/guests.ts";
import type { nameCommands } from "../../src/bridges/protocol/names.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure, type Handlers } from "../handler.ts";
import type { HostOf } from "./host.ts";

const NODE_DAEMON_PORT = 1811;
const PROBE_MS = 3000;

/** A refusal is an answer too. */
async function answers(address: string): Promise<boolean> {
  const socket = connect({ host: address, port: NODE_DAEMON_PORT, signal: AbortSignal.timeout(PROBE_MS) });
  return once(socket, "connect")
    .then(
      () => true,
      (error) => errorCode(error) === "ECONNREFUSED",
    )
    .finally(() => socket.destroy());
}

export const nameHandlers = (hostOf: HostOf): Handlers<keyof typeof nameCommands> => ({
  async "names.resolve"({ host, name, probe }) {
    const { allow } = hostOf(host);
    const found = await lookup(name).catch(() => undefined);
    if (!found) return null;
    const { address } = found;
    if (probe && !allow.isMachine(address))
      throw new CommandFailure(
        "refused",
        `ip_check may not try ${address}. Add its network to allow.machine_networks.`,
      );
    const reverse = await lookupService(address, 0).then(
      ({ hostname }) => hostname.toLowerCase(),
      () => name,
    );
    const isWhole = v.is(hostName, reverse) && reverse.startsWith(`${name}.`);
    return { name: isWhole ? reverse : name, address, isInUse: probe && (await answers(address)) };
  },
});
