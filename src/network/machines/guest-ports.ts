/** What the cluster does to its guests' ports. It is planned here, and committed together with the instance. */
import { eq, or } from "drizzle-orm";
import type { Context } from "../../context.ts";
import type { Plan } from "../../db/change.ts";
import { invalid, notFound } from "../../errors.ts";
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { planBatch } from "../conventions/batch.ts";
import type { Batch } from "../conventions/definition.ts";
import { rowsOf } from "../conventions/reading.ts";
import { ownSession } from "../dispatch.ts";
import { networks } from "../networks/store.ts";
import { createPorts, portCollection, updatePort } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { securityGroups } from "../security-groups/store.ts";

const GUEST_PORT = "compute:ganeti";

export interface GuestPlace {
  host: string;
  /** While it migrates. */
  target: string | undefined;
}

export interface GuestPortWish {
  network: string;
  mac: string;
  ip: string | undefined;
  /** By name or id. Without them it gets its project's default group. */
  securityGroups: string[] | undefined;
}

export class GuestPorts {
  readonly #batch: Batch;

  constructor(batch: Batch) {
    this.#batch = batch;
  }

  /** The port belongs to its network's project. */
  async create(
    guest: { uuid: string; name: string },
    { host }: GuestPlace,
    wish: GuestPortWish,
  ): Promise<Port> {
    const network = await this.#batch.session.db.get(networks.one(eq(networks.table.uuid, wish.network)));
    if (!network) throw notFound(`Network ${wish.network} could not be found.`);
    const [port] = await createPorts(this.#batch, [
      {
        network_id: network.uuid,
        project_id: network.project_id,
        name: guest.name,
        device_id: guest.uuid,
        device_owner: GUEST_PORT,
        host_id: host,
        mac_address: wish.mac,
        ...(wish.ip && { fixed_ips: [{ ip_address: wish.ip }] }),
        ...(await this.#groups(network.project_id, wish.securityGroups)),
      },
    ]);
    if (!port) throw new Error("A port was asked for, and none was made");
    return port;
  }

  /** Like the next two, it passes over a port that its user has deleted. */
  async change(id: string, wish: Partial<GuestPortWish>): Promise<Port | undefined> {
    const [port] = await this.#read([id]);
    if (!port) return undefined;
    return updatePort(this.#batch, port, {
      ...(wish.mac && { mac_address: wish.mac }),
      ...(wish.ip && { fixed_ips: [{ ip_address: wish.ip }] }),
      ...(await this.#groups(port.project_id, wish.securityGroups)),
    });
  }

  async move(ids: string[], { host, target }: GuestPlace): Promise<void> {
    for (const port of await this.#read(ids)) {
      const { migrating_to: _former, ...rest } = port.profile;
      const profile = { ...rest, ...(target && { migrating_to: target }) };
      if (port.host_id === host && sameJson(port.profile, profile)) continue;
      await updatePort(this.#batch, port, { host_id: host, profile });
    }
  }

  async remove(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.#batch.remove(portCollection, await this.#read(ids));
  }

  #read(ids: string[]) {
    const { session } = this.#batch;
    return session.db.get(rowsOf(session, portCollection, isAmong(ports.table.uuid, ids)));
  }

  async #groups(project: string, names: string[] | undefined) {
    if (!names) return {};
    const { uuid, name } = securityGroups.table;
    const found = await this.#batch.session.db.get(
      securityGroups.all(or(isAmong(uuid, names), isAmong(name, names))),
    );
    const idOf = (given: string) => {
      const [group, ...others] = found.filter(
        (each) => each.uuid === given || (each.name === given && each.project_id === project),
      );
      if (!group) throw notFound(`Security group ${given} does not exist`);
      if (others.length > 0) throw invalid(`Several security groups are named ${given}. Give an id.`);
      return group.uuid;
    };
    return { security_groups: [...new Set(names.map(idOf))] };
  }
}

export async function planGuestPorts<Result>(
  context: Context,
  plan: (ports: GuestPorts) => Promise<Result>,
): Promise<Plan<Result>> {
  return planBatch(await ownSession(context), (batch) => plan(new GuestPorts(batch)));
}
