import type { BatchPlanner } from "../../imports/interface.ts";
import { saveNetwork } from "../config/saving.ts";
import { alreadyExists, wrongInput } from "../conventions/errors.ts";
import { recordEntry } from "../conventions/record.ts";
import { address, checkGateway6, macPrefix, sizeProblem } from "../networks/checks.ts";
import { Reservations } from "../networks/reservations.ts";
import { networks } from "../networks/store.ts";
import { carryEach, parsed, refreshed } from "./carrying.ts";
import { networkDocument } from "./document-schema.ts";

function reservedIn(network: string, listed: string): string[] {
  const pool = new Reservations({ network, reserved: [] });
  for (const ip of listed.split(/[\s,]+/).filter(Boolean)) {
    const problem = pool.reserve(parsed(address(4), ip, "reserved addresses' "));
    if (problem) throw wrongInput(problem);
  }
  return pool.inOrder();
}

export const importNetworks: BatchPlanner = async (call, batch) => {
  const all = await call.db.get(networks.all());
  return carryEach(call, batch, networkDocument, (document, losses, isOpen) => {
    const { network, gateway, network6, gateway6, mac_prefix } = document;
    const row = networks.build({
      ...losses.record(document),
      ...{ network, gateway, network6, gateway6, mac_prefix: mac_prefix ? macPrefix(mac_prefix) : null },
      reserved: reservedIn(network, document.external_reservations),
    });
    const problem = sizeProblem(row);
    if (problem) throw wrongInput(problem);
    checkGateway6(row);
    if (all.some(({ uuid, name }) => name === row.name && uuid !== row.uuid))
      throw alreadyExists("Rackwire has another network of that name.");
    const stored = all.find(({ uuid }) => uuid === row.uuid);
    if (stored) return refreshed(networks, [stored, row], isOpen, () => saveNetwork(stored, row));
    batch.planned.set(`network ${row.uuid}`, network);
    return {
      writes: [networks.insert(row)],
      entries: [recordEntry("network", "create", row)],
      outcome: "created",
    };
  });
};
