/** A node's ports as an inspection leaves them. However often one is edited, it is written once. */
import { and, ne, or } from "drizzle-orm";
import { conflict, invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { PlatformLimit } from "../../limits.ts";
import { isAmong } from "../../resources/page.ts";
import { applyPatch, parseCreate, settingPatch } from "../conventions/input.ts";
import { MAX_VERSION } from "../conventions/versions.ts";
import { refreshVifs } from "../networking/binding.ts";
import { nicsOf } from "../networking/nics.ts";
import type { Draft } from "../nodes/draft.ts";
import { portEntry } from "../notifications.ts";
import { enforcesBonding } from "../portgroups/rules.ts";
import { type Portgroup, portgroupsOfNode } from "../portgroups/store.ts";
import { type Port, ports } from "../ports/store.ts";

const IDENTITY = ["address", "node_uuid", "portgroup_uuid"];

export class PortPlan {
  all: Port[];
  readonly #draft: Draft;
  readonly #groups: Portgroup[];

  private constructor(draft: Draft, groups: Portgroup[]) {
    this.#draft = draft;
    this.#groups = groups;
    this.all = [...draft.ports];
  }

  static async open(draft: Draft): Promise<PortPlan> {
    return new PortPlan(draft, await draft.context.db.get(portgroupsOfNode(draft.node.uuid)));
  }

  /** By its UUID or its MAC address. */
  find(ident: string): Port | undefined {
    return this.all.find(({ uuid, address }) => [uuid, address].includes(ident.toLowerCase()));
  }

  add(address: string, pxe_enabled: boolean): void {
    if (this.find(address)) return;
    const given = { uuid: crypto.randomUUID(), node_uuid: this.#draft.node.uuid, address, pxe_enabled };
    this.all.push(ports.build(parseCreate(ports, given, MAX_VERSION)));
  }

  /** A port that has a VIF, or is in a group, is somebody's decision, and stays. */
  keepOnly(addresses: string[]): void {
    this.all = this.all.filter((port) => addresses.includes(port.address) || port.vif || port.portgroup_uuid);
  }

  mayBoot(port: Port): boolean {
    const group = this.#groups.find(({ uuid }) => uuid === port.portgroup_uuid);
    return !group || Boolean(group.standalone_ports_supported) || !enforcesBonding(this.#draft.node);
  }

  /** Undefined gives a field its default. */
  edit({ uuid }: Port, values: JsonObject): void {
    const patch = settingPatch(values);
    this.all = this.all.map((port) => {
      if (port.uuid !== uuid) return port;
      const changes = applyPatch(ports, port, patch, MAX_VERSION);
      if (IDENTITY.some((name) => name in changes))
        throw invalid(`An inspection cannot change a port's ${IDENTITY.join(", ")}.`);
      if (port.portgroup_uuid && "physical_network" in changes)
        throw invalid("physical_network cannot be changed while the port belongs to a portgroup.");
      if (changes.pxe_enabled && !this.mayBoot(port))
        throw conflict(`Port group ${port.portgroup_uuid} doesn't support standalone ports.`);
      const edited = { ...port, ...changes };
      // The database would refuse the whole change, on every attempt.
      if (new TextEncoder().encode(JSON.stringify(edited)).length > PlatformLimit.rowBytes)
        throw invalid(`Port ${uuid} would be larger than the limit of ${PlatformLimit.rowBytes} bytes.`);
      return edited;
    });
  }

  /** `seen` are the machine's addresses, with a port or not. None of them may be another node's. */
  async commit(seen: string[]): Promise<void> {
    const draft = this.#draft;
    await this.#requireUnique(seen);
    const before = new Map(draft.ports.map((port) => [port.uuid, port]));
    const added = this.all.filter(({ uuid }) => !before.has(uuid));
    const removed = draft.ports.filter(({ uuid }) => !this.find(uuid));
    draft.writes.push(...removed.flatMap((port) => ports.remove(port)));
    draft.entries.push(...removed.map((port) => portEntry("delete", port, draft.node)));
    const touched = new Set<string | null>();
    for (const port of this.all) {
      const old = before.get(port.uuid);
      if (!old || ports.changed(old, port).length === 0) continue;
      const { row, writes } = ports.update(old, port);
      draft.writes.push(...writes);
      draft.entries.push(portEntry("update", row, draft.node));
      touched.add(port.uuid).add(port.portgroup_uuid);
    }
    draft.writes.push(...ports.insertAll(added));
    draft.entries.push(...added.map((port) => portEntry("create", port, draft.node)));
    if (draft.node.network_interface === "noop") return;
    const rewired = nicsOf(this.all, this.#groups).filter(({ row }) => touched.has(row.uuid));
    await refreshVifs(draft.context, draft, rewired);
  }

  /** A unique index would refuse the whole batch, and name no cause. */
  async #requireUnique(seen: string[]): Promise<void> {
    const { context, node } = this.#draft;
    const { address, name, node_uuid } = ports.table;
    const names = this.all.flatMap((port) => port.name ?? []);
    const rival = await context.db.get(
      ports.one(and(or(isAmong(address, seen), isAmong(name, names)), ne(node_uuid, node.uuid))),
    );
    if (rival && seen.includes(rival.address)) {
      throw conflict(
        `The machine has the MAC address ${rival.address}, which belongs to node ${rival.node_uuid}. ` +
          `Delete port ${rival.uuid} if it is out of date, or check that the two nodes are not one machine.`,
      );
    }
    const taken = rival?.name ?? names.find((each, at) => names.indexOf(each) !== at);
    if (taken !== undefined) throw conflict(`A port with name ${taken} already exists.`);
  }
}
