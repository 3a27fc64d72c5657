/** Serves an operator on site from what the bridge already knows, so it needs no control plane. */
import { once } from "node:events";
import { chmod, rm } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import type { RosterNode, SITE_POWER_TARGETS } from "../../src/bridges/protocol/roster.ts";
import type { BmcControl } from "../bmc/handlers.ts";
import type { SerialConsoles } from "../console/serial-over-lan.ts";
import { CommandFailure } from "../handler.ts";
import type { Precedence } from "../power-sync/precedence.ts";
import { reasonOf } from "../streams/streams.ts";
import { table } from "../text-table.ts";
import type { ActionLog } from "./action-log.ts";
import type { Roster } from "./roster.ts";
import { readLine, type SiteAnswer, type SiteRequest, siteRequest, socketIn } from "./socket.ts";

const POWER_SECONDS = 60;
const SOFT_POWER_SECONDS = 600;

interface Parts {
  roster: Roster;
  actions: ActionLog;
  bmcs: BmcControl;
  consoles: SerialConsoles;
  precedence: Precedence;
}

const line = (answer: SiteAnswer) => `${JSON.stringify(answer)}\n`;

function listing({ roster, actions }: Parts): string {
  const rowOf = ({ uuid, name, bmc, provisionState, power }: RosterNode) => {
    const known = actions.untold(uuid).findLast((each) => each.power)?.power ?? power;
    return [name ?? "-", uuid, bmc.address, provisionState, known ?? "unknown"];
  };
  const heading = ["NAME", "UUID", "BMC", "LAST KNOWN STATE", "POWER"];
  return table([heading, ...roster.nodes().map(rowOf).sort()]).join("\n");
}

function find({ roster }: Parts, ident: string): RosterNode {
  const node = roster.get(ident.toLowerCase()) ?? roster.nodes().find(({ name }) => name === ident);
  if (node) return node;
  throw new CommandFailure(
    "refused",
    `This bridge knows no node ${ident}. \`rackwire-bridge nodes\` lists those that it does.`,
  );
}

/** The BMC of a node with `disable_power_off` may go down with its host, and could not switch it on again. */
function withoutPowerOff(target: (typeof SITE_POWER_TARGETS)[number]): "on" | "reset" {
  if (target === "on") return target;
  if (target === "reboot") return "reset";
  throw new CommandFailure("refused", "This node has disable_power_off set. Use on or reboot.");
}

async function serve(parts: Parts, request: SiteRequest, socket: Socket, signal: AbortSignal): Promise<void> {
  const { actions, bmcs, consoles, precedence } = parts;
  if (request.ask === "nodes") return void socket.end(line({ text: listing(parts) }));
  const { uuid: node, bmc, console: serial = bmc, keepPower } = find(parts, request.node);
  const run = { node, signal, resumed: undefined, checkpoint: async () => {} };

  if (request.ask === "status") {
    const state = await precedence.command(node, bmc, () =>
      bmcs.ask(bmc, run, (driver) => driver.powerState()),
    );
    socket.end(line({ text: `power ${state}` }));
  } else if (request.ask === "power") {
    const { target, operator } = request;
    const args = {
      bmc,
      target: keepPower ? withoutPowerOff(target) : target,
      timeoutSeconds: target.startsWith("soft") ? SOFT_POWER_SECONDS : POWER_SECONDS,
    };
    const act = () => bmcs.handlers["power.set"](args, run);
    const { power } = await precedence.command(node, bmc, () =>
      actions.keep({ node, action: target, operator }, act, (result) => result.power),
    );
    socket.end(line({ text: `power ${power}` }));
  } else {
    const open = () => precedence.command(node, serial, () => consoles.open({ node, bmc: serial }, signal));
    const port = await actions.keep({ node, action: "console", operator: request.operator }, open);
    socket.write(line({ text: "" }));
    port.on("error", (error) => socket.end(`\r\n${reasonOf(error)}\r\n`));
    socket
      .on("end", () => socket.destroy())
      .pipe(port, { end: false })
      .pipe(socket);
  }
}

export async function startSiteServer(directory: string, parts: Parts): Promise<{ stop(): Promise<void> }> {
  const { path, release } = await socketIn(directory);
  const visits = new Map<Socket, Promise<unknown>>();
  const stopping = new AbortController();
  async function visit(socket: Socket): Promise<void> {
    const left = new AbortController();
    socket.on("error", () => {}).on("close", () => left.abort());
    const request = await readLine(socket, siteRequest);
    try {
      if (!request)
        throw new CommandFailure(
          "refused",
          "The bridge cannot read this request. Restart it after an upgrade.",
        );
      // A dropped SSH connection must not leave a machine halfway through a reboot.
      await serve(parts, request, socket, request.ask === "power" ? stopping.signal : left.signal);
    } catch (error) {
      socket.end(line({ error: reasonOf(error) }));
    }
  }
  const server = createServer((socket) => {
    const closed = new Promise((resolve) => socket.on("close", resolve));
    visits.set(
      socket,
      Promise.all([visit(socket), closed]).finally(() => visits.delete(socket)),
    );
  });
  // The state directory's lock is held, so a socket that is there was left by a crash.
  await rm(path, { force: true });
  await once(server.listen(path), "listening");
  await chmod(path, 0o600);
  return {
    async stop() {
      server.close();
      stopping.abort();
      for (const socket of visits.keys()) socket.destroy();
      await Promise.all(visits.values());
      await release();
    },
  };
}
