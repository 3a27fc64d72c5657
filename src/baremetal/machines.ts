/** A node as another API sees it: a machine whose power can be read and switched. */
import { eq, or } from "drizzle-orm";
import type { Power } from "../bridges/protocol/commands.ts";
import { machineBridges } from "../bridges/store.ts";
import { type Delivery, sendCommand } from "../bridges/tunnel.ts";
import type { Context } from "../context.ts";
import { conflict } from "../errors.ts";
import { requireBridgeOf } from "./conductors/placement.ts";
import { bmcOf, hasBmc } from "./drivers/bmc-access.ts";
import { askNode } from "./nodes/object.ts";
import { nodes } from "./nodes/store.ts";
import { recordedPower } from "./power-sync/roster.ts";

const READING_WAIT_MS = 60_000;

export interface Machine {
  /** As recorded, which is what power sync restores. */
  power: Power | null;
  isBusy: boolean;
  lastError: string | null;
  /** Asks the BMC. */
  read(): Promise<Delivery<{ power: Power }>>;
  /** Only begins the change. The machine is busy until it has ended. */
  switchTo(power: Power): Promise<void>;
}

/** By its name or uuid. It must have a BMC. */
export async function findMachine(context: Context, name: string): Promise<Machine> {
  const named = or(eq(nodes.table.name, name), eq(nodes.table.uuid, name.toLowerCase()));
  const node = await context.db.get(nodes.one(named));
  if (!node)
    throw conflict(`There is no bare metal node ${name}. Check machine in the host's bridge config.`);
  if (!hasBmc(node)) throw conflict(`The bare metal node ${name} has no BMC: its power interface is fake.`);
  return {
    power: recordedPower(node),
    isBusy: node.work !== null,
    lastError: node.last_error,
    async read() {
      const bridge = requireBridgeOf(node, await context.db.get(machineBridges())).uuid;
      const envelope = { bridge, node: node.uuid, id: crypto.randomUUID(), waitMs: READING_WAIT_MS };
      return sendCommand(context, envelope, "system.get", { bmc: await bmcOf(context.env, node) });
    },
    async switchTo(power) {
      await askNode(context, node.uuid, "power", { target: `power ${power}` });
    },
  };
}
