/** What bare metal does to ports. It is planned here, and committed together with the node's own rows. */
import { eq, sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Plan } from "../../db/change.ts";
import { conflict, invalid } from "../../errors.ts";
import type { Caller } from "../../identity/authenticate.ts";
import type { JsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { targetOf } from "../conventions/authorising.ts";
import { planBatch } from "../conventions/batch.ts";
import type { Batch, Session } from "../conventions/definition.ts";
import { rowsOf } from "../conventions/reading.ts";
import { ownSession, sessionFor } from "../dispatch.ts";
import type { Network } from "../networks/store.ts";
import type { DhcpOption } from "../ports/input-schema.ts";
import { UNBOUND } from "../ports/ovn-support.ts";
import { isNetworkDevice } from "../ports/owners.ts";
import { createPorts, portCollection, updatePort } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { trunkCollection } from "../trunks/rules.ts";
import { subportTable, trunks } from "../trunks/store.ts";
import { trunked } from "../trunks/subports.ts";
import { BAREMETAL } from "./binding.ts";
import { bindAsParent } from "./subports.ts";

/** The `device_owner` of the ports on which the agent runs, as upstream spells it. */
const AGENT_PORT = "baremetal:none";

/** Where a port is to be. */
export interface Placement {
  node: string;
  /** Null leaves the port its own, as for a bond that has none. */
  mac: string | null;
  profile: JsonObject;
  /** A null value removes the option. */
  dhcpOptions?: DhcpOption[];
}

const readPorts = (session: Session, ids: string[]) =>
  session.db.get(rowsOf(session, portCollection, isAmong(ports.table.uuid, ids)));

/** Throws unless the caller could change the port through the network API, and nothing else depends on it. */
export async function requireAttachable(context: Context, caller: Caller, id: string): Promise<void> {
  // As upstream, an operator of the whole system acts with the service's rights.
  const isOperator = caller.credentials === "unrestricted" || caller.credentials.system_scope === "all";
  const session = await (isOperator ? ownSession(context) : sessionFor(context, caller));
  const [port] = await readPorts(session, [id]);
  const may = (rule: string) => port && session.access.allows(rule, targetOf(session, portCollection, port));
  if (!port || !may("get_port")) throw invalid(`Neutron port ${id} was not found`);
  if (!may("update_port")) throw invalid(`Neutron port ${id} is not one that you may change.`);

  const [places = []] = await context.db.batch([trunked([id])]);
  if (places.some((place) => !place.is_parent))
    throw conflict(`Neutron port ${id} is a trunk's subport. Attach the trunk's parent port.`);
  const servesAgent =
    port.device_owner === AGENT_PORT && port.host_id !== "" && port.host_id === port.device_id;
  if (isNetworkDevice(port.device_owner) || servesAgent)
    throw conflict(`Neutron port ${id} is in use as ${port.device_owner}.`);
  if (port.status === "ACTIVE" && port.vnic_type !== BAREMETAL)
    throw conflict(`Neutron port ${id} is in use on another host.`);
}

const boundTo = ({ node, mac, profile, dhcpOptions }: Placement) => ({
  host_id: node,
  vnic_type: BAREMETAL,
  profile,
  ...(mac && { mac_address: mac }),
  ...(dhcpOptions && { extra_dhcp_opts: dhcpOptions }),
});

async function followParent(batch: Batch, parent: Port): Promise<void> {
  const isOwn = eq(trunks.table.port_id, parent.uuid);
  const [trunk, subports] = await batch.session.db.read(
    trunks.one(isOwn),
    ports.all(sql`uuid in (select port_id from ${subportTable}
      where trunk_id = (select uuid from ${trunks.table} where ${isOwn}))`),
  );
  if (!trunk) return;
  await bindAsParent(batch, parent, subports);
  // The parent's own hook takes it down again.
  if (parent.status === "ACTIVE") await batch.update(trunkCollection, trunk, { status: "ACTIVE" });
}

/** Each method passes over a port that is gone, so that whatever uses it can be repeated. */
export class PortChanges {
  readonly #batch: Batch;

  constructor(batch: Batch) {
    this.#batch = batch;
  }

  async bind(id: string, placement: Placement): Promise<void> {
    for (const found of await readPorts(this.#batch.session, [id])) {
      // A port's type changes only while it is unbound.
      const isHeld = found.vnic_type !== BAREMETAL && found.vif_type !== UNBOUND;
      const port = isHeld ? await updatePort(this.#batch, found, { host_id: "", profile: {} }) : found;
      await followParent(this.#batch, await updatePort(this.#batch, port, boundTo(placement)));
    }
  }

  /** The machine takes its MAC along, which it may need on that network again. */
  async unbind(id: string, { node, mac, dhcpOptions }: Omit<Placement, "profile">): Promise<void> {
    for (const port of await readPorts(this.#batch.session, [id])) {
      if (port.host_id !== node) continue;
      const unbound = await updatePort(this.#batch, port, {
        host_id: "",
        profile: {},
        ...(mac && { mac_address: "" }),
        ...(dhcpOptions && { extra_dhcp_opts: dhcpOptions }),
      });
      await followParent(this.#batch, unbound);
    }
  }

  /** For the agent. No filter applies to a machine's cable, so they claim none. */
  create(network: Network, placements: Placement[]): Promise<Port[]> {
    return createPorts(
      this.#batch,
      placements.map((placement) => ({
        ...boundTo(placement),
        network_id: network.uuid,
        project_id: network.project_id,
        device_id: placement.node,
        device_owner: AGENT_PORT,
        port_security_enabled: false,
      })),
    );
  }

  async remove(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.#batch.remove(portCollection, await readPorts(this.#batch.session, ids));
  }
}

/** Nothing is written: the caller's own `change` carries the writes, guards and entries. */
export async function planPorts<Result>(
  context: Context,
  plan: (changes: PortChanges) => Promise<Result>,
): Promise<Plan<Result>> {
  return planBatch(await ownSession(context), (batch) => plan(new PortChanges(batch)));
}
