/** A change to one node, while it is being planned. Rules edit the draft; `changeNode` commits it whole. */

import type { SQL } from "drizzle-orm";
import type { Entry } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import { change, type Plan } from "../../db/change.ts";
import { type ApiError, conflict } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { type HistoryEvent, history, trimHistory } from "../history/store.ts";
import { nodeEntry } from "../notifications.ts";
import { type Event, nextState, phaseOf, type State, targetOf } from "../provision/state-machine.ts";
import { type Node, nodes } from "./store.ts";
import { nodeNotFound, readWorld, type World } from "./world.ts";

/** What the node's Durable Object lends to the rules. */
export interface NodeHost {
  uuid: string;
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
  armAlarm(): Promise<void>;
  wake(): void;
}

const MAX_ERROR_LENGTH = 4096;

export class Draft implements World {
  readonly context: Context;
  readonly ports: World["ports"];
  readonly children: World["children"];
  readonly allocation: World["allocation"];
  readonly bridges: World["bridges"];
  readonly settings: World["settings"];
  node: Node;
  readonly entries: Entry[] = [];
  /** Writes to other rows, which go first. */
  readonly writes: SQL[] = [];
  /** Runs once the change is durable. */
  readonly afterwards: (() => Promise<unknown>)[] = [];
  removed = false;
  recorded = false;
  /** The change sets out to act on the machine or its switch, even if on fake hardware that takes no step. */
  acts = false;
  /** The log's readers, such as OVN's, should hear of this change at once. */
  nudges = false;

  constructor(context: Context, world: World) {
    this.context = context;
    ({
      node: this.node,
      ports: this.ports,
      children: this.children,
      allocation: this.allocation,
      bridges: this.bridges,
      settings: this.settings,
    } = world);
  }

  set(changes: Partial<Node>): void {
    this.node = { ...this.node, ...changes };
  }

  /** Returns a function that takes back all that is drafted from now on. */
  mark(): () => void {
    const { node } = this;
    const lists = [this.entries, this.writes, this.afterwards].map((list) => ({ list, length: list.length }));
    return () => {
      this.node = node;
      for (const { list, length } of lists) list.length = length;
    };
  }

  /** Undefined removes a key. */
  setInternalInfo(changes: JsonObject): void {
    const merged = Object.entries({ ...this.node.driver_internal_info, ...changes });
    this.set({ driver_internal_info: Object.fromEntries(merged.filter(([, value]) => value !== undefined)) });
  }

  note(type: string, more?: JsonObject): void {
    this.entries.push(nodeEntry(type, this.node, more));
  }

  /** Adds to the node's history. */
  record(type: string, event: string, severity: HistoryEvent["severity"] = "INFO"): void {
    const { node, context } = this;
    const row = history.build({
      uuid: crypto.randomUUID(),
      node_uuid: node.uuid,
      severity,
      event,
      event_type: type,
      conductor: bridgeOf(node, this.bridges)?.name ?? null,
      user: context.actor,
      project: context.project ?? null,
      state: node.provision_state,
      target_provision_state: node.target_provision_state,
      duration_seconds:
        node.provision_updated_at && Math.floor((Date.now() - node.provision_updated_at) / 1000),
    });
    this.writes.push(history.insert(row));
    this.recorded = true;
  }

  recordError(type: string, message: string): void {
    const last_error = message.slice(0, MAX_ERROR_LENGTH);
    this.set({ last_error });
    this.record(type, last_error, "ERROR");
  }

  can(event: Event): boolean {
    return nextState(this.node.provision_state, event) !== undefined;
  }

  /** `target` is for work that ends elsewhere than its states usually do, as manual cleaning does. */
  fire(event: Event, target?: State): void {
    const { provision_state: previous, target_provision_state: heading } = this.node;
    const state = nextState(previous, event);
    if (!state) throw new Error(`The state ${previous} has no event ${event}`);
    const continues = targetOf(state) === targetOf(previous) && !previous.endsWith("failed");
    this.set({
      provision_state: state,
      target_provision_state: target ?? (continues ? heading : targetOf(state)),
      provision_updated_at: Date.now(),
    });
    this.note(`baremetal.node.provision_set.${phaseOf(event, previous, state)}`, {
      event,
      previous_provision_state: previous,
    });
  }
}

/** A real conflict: an operation that somebody asked for is running. */
export function nodeLocked({ node, bridges }: Pick<World, "node" | "bridges">): ApiError {
  const host = bridges.find((bridge) => bridge.uuid === node.work_bridge)?.name;
  return conflict(
    `Node ${node.uuid} is locked by host ${host}, please retry after the current operation is completed.`,
  );
}

/** Work that only waits holds no reservation, and stands in the way of little. */
export function requireUnreserved(world: Pick<World, "node" | "bridges">): void {
  if (world.node.reservation !== null) throw nodeLocked(world);
}

export function duplicateNode(node: Node, columns: string): ApiError {
  if (columns === "nodes.name") return conflict(`A node with name ${node.name} already exists.`);
  if (columns === "nodes.instance_uuid") {
    return conflict(
      `Instance ${node.instance_uuid} is already associated with a node, it cannot be associated with this other node ${node.uuid}`,
    );
  }
  return conflict(`A node with UUID ${node.uuid} already exists.`);
}

type Rule<Result> = (draft: Draft) => Result | Promise<Result>;

/** The plan of what `rule` drafts. */
export async function planNode<Result>(
  context: Context,
  world: World,
  rule: Rule<Result>,
): Promise<Plan<{ draft: Draft; result: Result }>> {
  const draft = new Draft(context, world);
  const result = await rule(draft);
  if (draft.recorded) draft.writes.push(trimHistory(world.node.uuid));
  if (draft.removed) draft.writes.push(...nodes.remove(world.node));
  else if (nodes.changed(world.node, draft.node).length > 0) {
    const { row, writes } = nodes.update(world.node, draft.node);
    draft.node = row;
    draft.writes.push(...writes);
    // Not every writer of the node takes its object's lock.
  } else if (draft.writes.length > 0) draft.writes.unshift(nodes.unchanged(world.node));
  return {
    writes: draft.writes,
    entries: draft.entries,
    nudges: draft.nudges,
    result: { draft, result },
    onDuplicate: (columns) => duplicateNode(draft.node, columns),
  };
}

/** Applies `rule` to the node as it is now, and commits what it drafts. Returns its result and the new node. */
export async function changeNode<Result>(
  context: Context,
  host: NodeHost,
  rule: Rule<Result>,
): Promise<{ node: Node; result: Result }> {
  const { draft, result } = await host.exclusively(() =>
    change(context, async () => {
      const world = await readWorld(context.db, host.uuid);
      if (!world) throw nodeNotFound(host.uuid);
      const plan = await planNode(context, world, rule);
      const { work } = plan.result.draft.node;
      // The alarm goes first: a crash in between then leaves an idle alarm, never forgotten work.
      if (work && work.id !== world.node.work?.id) await host.armAlarm();
      return plan;
    }),
  );
  for (const task of draft.afterwards) context.defer(task());
  return { node: draft.node, result };
}
