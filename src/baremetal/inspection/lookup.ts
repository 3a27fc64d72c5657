/** Which nodes an inventory is about. */
import { eq, sql } from "drizzle-orm";
import type { Database, Query } from "../../db/database.ts";
import { isAmong } from "../../resources/page.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { ports, withPorts } from "../ports/store.ts";
import { bmcHost } from "./addresses.ts";

export interface Clues {
  uuid: string | undefined;
  macs: string[];
  bmcAddresses: string[];
}

/** The agent may report before the step that switches its machine on has ended. */
export const awaitsReport = ({ work }: Node): boolean =>
  work?.kind === "inspect" && work.steps.slice(work.at).some(({ name }) => name === "await-agent");

/** Machines behind one IPMI bridge share its address. */
const inspectedBmcs = (): Query<{ uuid: string; host: string | undefined }[]> => ({
  statement: sql`select uuid, entry.value as address from ${nodes.table}, json_each(driver_info) as entry
    where provision_state in ('inspecting', 'inspect wait') and entry.key glob '*_address'
    and (entry.key not glob 'ipmi_*'
      or entry.key = 'ipmi_address' and coalesce(driver_info ->> '$.ipmi_bridging', 'no') = 'no')`,
  decode: (rows) => rows.map((row) => ({ uuid: String(row.uuid), host: bmcHost(String(row.address)) })),
});

/** By the best clue that fits any. More than one node means that the record is wrong. */
export async function nodesFitting(db: Database, { uuid, macs, bmcAddresses }: Clues): Promise<Node[]> {
  if (uuid) return db.get(nodes.all(eq(nodes.table.uuid, uuid)));
  const byPort = await db.get(nodes.all(withPorts(isAmong(ports.table.address, macs))));
  const hosts = bmcAddresses.flatMap((address) => bmcHost(address) ?? []);
  if (byPort.length > 0 || hosts.length === 0) return byPort;
  const fitting = (await db.get(inspectedBmcs())).filter(({ host }) => host && hosts.includes(host));
  return db.get(
    nodes.all(
      isAmong(
        nodes.table.uuid,
        fitting.map((each) => each.uuid),
      ),
    ),
  );
}
