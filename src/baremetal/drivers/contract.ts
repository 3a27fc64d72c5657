/** What the engine asks of an interface's implementations. Each kind keeps a table of them in its own folder. */
import * as v from "valibot";
import type { Env } from "../../env.ts";
import { parseInput } from "../../http/body.ts";
import type { JsonObject } from "../../json.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { NodeStep, Purpose, StepKind } from "../provision/stored-work.ts";
import { type Interface, plainInterface } from "./hardware-types.ts";

/** A step that users can name, as in `bios.apply_configuration`. */
export interface Offer {
  /** The kinds of work that may run it, each with its default priority. At 0 it runs only when it is chosen. */
  priorities: Partial<Record<StepKind, number>>;
  /** Otherwise an abort waits for its end. */
  abortable?: boolean;
  needsRamdisk?: boolean;
  /** The kinds of work that boot the agent for it, unless `disable_ramdisk` is set. */
  prefersRamdisk?: StepKind[];
  /** The agent carries it out. */
  inBand?: boolean;
  /** The stored steps that carry it out. Throws if the arguments are wrong. */
  plan(args: JsonObject, world: World, kind: StepKind): NodeStep[];
}

export interface Implementation {
  /** Throws unless the record has what it needs. It never asks the hardware. */
  validate?(env: Env, world: World): unknown;
  offers?: Record<string, Offer>;
  /** Reads the hardware into the record: at verification and adoption, and after cleaning and servicing. */
  refresh?(world: World): NodeStep[];
}

export interface NetworkInterface extends Implementation {
  /** Throws unless the machine could join this network. */
  validateJoin?(env: Env, world: World, purpose: Purpose): unknown;
  join(world: World, purpose: Purpose): NodeStep[];
  /** This and `unbindTenant` also follow a failure, so they must cope with what was never joined or bound. */
  leave(world: World, purpose: Purpose): NodeStep[];
  bindTenant(world: World): NodeStep[];
  unbindTenant(world: World): NodeStep[];
  /** The instance is gone for good. */
  releaseTenant(world: World): NodeStep[];
}

export interface BootInterface extends Implementation {
  /** Throws unless the agent could be booted for this purpose. */
  validateRamdisk?(env: Env, world: World, purpose: Purpose): unknown;
  /** Before the machine is touched, so that a wrong URL stops nothing. */
  prepareRamdisk(world: World, purpose: Purpose): NodeStep[];
  /** Makes the next boot the agent's. The machine is on its network, and usually off. */
  selectRamdisk(world: World, purpose: Purpose): NodeStep[];
  /** This and `cleanUpInstance` also follow a failure, so they must cope with what was never prepared. */
  cleanUpRamdisk(world: World): NodeStep[];
  /** Before the instance boots, with the machine off. */
  prepareInstance(world: World): NodeStep[];
  /** The instance is gone for good. */
  cleanUpInstance(world: World): NodeStep[];
  /** What to check when the agent never looks its node up. */
  adviceWhenSilent(world: World): string;
}

export interface DeployInterface extends Implementation {
  /** Whether it boots the agent to clean and to service. */
  usesAgent: boolean;
  /** Its core step boots the instance, and no agent. */
  deploysWithoutAgent?: boolean;
  /** Checks that come before any step, and touch no machine. */
  prepare?(world: World): NodeStep[];
}

/**
 * An offer whose arguments are checked by a schema. What `plan` returns is stored in the clear, so it must
 * hold no secret: a step that needs one reads it with `givenArguments` when it runs.
 *
 * @example
 * factory_reset: offer(noArguments, { priorities: { clean: 0 }, plan: () => [{ name: "bios-reset" }] })
 */
export const offer = <Args>(
  schema: v.GenericSchema<unknown, Args>,
  parts: Omit<Offer, "plan"> & { plan(args: Args, world: World, kind: StepKind): NodeStep[] },
): Offer => ({
  ...parts,
  plan: (args, world, kind) => parts.plan(parseInput(schema, args, "args"), world, kind),
});

export const noArguments = v.strictObject({});

/** The node's entry in the table of one kind of interface. */
export function implementationIn<Entry>(table: Record<string, Entry>, node: Node, name: Interface): Entry {
  const chosen = node[`${name}_interface`];
  const found = table[plainInterface(chosen)];
  if (!found) throw new Error(`The ${name} interface ${chosen} is not implemented`);
  return found;
}
