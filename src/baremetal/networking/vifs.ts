/** Attaches and detaches VIFs. The NIC and the network port change together; a switch follows as an operation. */
import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { conflict, invalid } from "../../errors.ts";
import { physicalNetworksOf, plugsOfNode, readVifs } from "../../network/interface.ts";
import { requireBridgeOf } from "../conductors/placement.ts";
import { type Draft, requireUnreserved } from "../nodes/draft.ts";
import { portgroups } from "../portgroups/store.ts";
import { ports } from "../ports/store.ts";
import { startOperation } from "../provision/progress.ts";
import type { State } from "../provision/state-machine.ts";
import { isWithAgent } from "./agent-networks.ts";
import { bindVifs, recordPorts, releaseVifs } from "./binding.ts";
import { switchSteps } from "./implementations.ts";
import { chooseNic, movesSwitch, type Nic, readNics, type VifRequest } from "./nics.ts";
import { requireSwitchControl } from "./switches.ts";

const ON_TENANT_NETWORKS: State[] = ["active", "rescue"];

async function requireUnattached(draft: Draft, nics: Nic[], id: string): Promise<void> {
  const own = nics.find(({ row }) => row.vif === id);
  if (own) {
    throw conflict(
      `Unable to attach VIF because VIF ${id} is already attached to Ironic ${own.group ? "Portgroup" : "Port"} ${own.row.uuid}`,
    );
  }
  const holders = sql`select 1 from ${ports.table} where vif = ${id}
    union all select 1 from ${portgroups.table} where vif = ${id}`;
  const [others = []] = await draft.context.db.batch([holders]);
  if (others.length > 0) throw conflict(`Unable to attach VIF ${id} because it is attached to another node.`);
  draft.writes.push(guard(sql`not exists (${holders})`));
}

/** Both say whether they have started an operation on the switch. */
export async function attachVif(draft: Draft, request: VifRequest): Promise<boolean> {
  const { node, context } = draft;
  const { id } = request;
  requireUnreserved(draft);
  if (node.network_interface === "noop") return false;
  if (movesSwitch(node)) {
    requireBridgeOf(node, draft.bridges);
    requireSwitchControl(draft);
  }
  const nics = await readNics(context.db, draft);
  await requireUnattached(draft, nics, id);
  const vif = (await readVifs(context.db, [id])).get(id);
  if (!vif) throw invalid(`Neutron port ${id} was not found`);
  const nic = chooseNic(node, nics, physicalNetworksOf(vif.segments), request);

  recordPorts(draft, nic, { tenant_vif_port_id: id });
  // While the agent runs, its own port may have the MAC. The work binds the VIF when it ends.
  if (!isWithAgent(draft)) await bindVifs(draft, [withVif(nic, id)]);
  draft.note("rackwire.node.vif.attach", { vif: id });
  if (!movesSwitch(node) || !ON_TENANT_NETWORKS.includes(node.provision_state)) return false;
  startOperation(draft, `attach VIF ${id}`, switchSteps(node, "tenant", id));
  return true;
}

const withVif = <Of extends Nic>(nic: Of, vif: string): Of => ({ ...nic, row: { ...nic.row, vif } });

export async function detachVif(draft: Draft, id: string): Promise<boolean> {
  const { node, context } = draft;
  requireUnreserved(draft);
  if (node.network_interface === "noop") return false;
  const nics = (await readNics(context.db, draft)).filter(({ row }) => row.vif === id);
  // A VIF whose switch did not let go can be detached again.
  const isPlugged = (await context.db.get(plugsOfNode(node.uuid))).some(
    ({ vif, tenant }) => tenant && vif === id,
  );
  if (nics.length === 0 && !isPlugged)
    throw invalid(`Unable to detach VIF ${id} from node ${node.uuid} because it is not attached to it.`);
  await releaseVifs(draft, nics);
  draft.note("rackwire.node.vif.detach", { vif: id });
  if (isPlugged) startOperation(draft, `detach VIF ${id}`, switchSteps(node));
  return isPlugged;
}
