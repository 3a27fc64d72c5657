/** Moves a running guest to another node. */
import * as v from "valibot";
import type { Runtime } from "../../bridges/protocol/guests.ts";
import { MIGRATION_CAPABILITIES, type Tuning } from "../../bridges/protocol/migration.ts";
import { OpError, wrongInput, wrongState } from "../conventions/errors.ts";
import { flag, maybe } from "../conventions/scalars.ts";
import { requireWholeMirror } from "../disks/health.ts";
import { activatingDisks, sharingDisks } from "../disks/steps.ts";
import { stopGuest } from "../guests/steps.ts";
import { requireReachable } from "../hosts/calling.ts";
import { lockInstance } from "../instances/finding.ts";
import type { Instance } from "../instances/store.ts";
import { defineOpcode, type Plan, type PlanContext } from "../jobs/opcode.ts";
import type { Node } from "../nodes/store.ts";
import { backendParameters, hypervisorParameters } from "../parameters/filled.ts";
import { requireMemory } from "../placement/room.ts";
import { planCleanup } from "./cleanup.ts";
import { planFailover } from "./failover.ts";
import { homeOf, homeOn, rehome, saveHome } from "./homes.ts";
import { finishMigration, keepGuest, receiveGuest, sendGuest } from "./migration-steps.ts";
import { findTarget, moveParams } from "./target.ts";

export const modeParams = {
  mode: maybe(v.picklist(["live", "non-live"])),
  live: maybe(v.boolean()),
  /** It lets upstream shrink a guest to fit. Rackwire never does. */
  allow_runtime_changes: flag(true),
};

interface Running {
  runtime: Runtime;
  runs: boolean;
}

/** The guest as it runs, or why it cannot be migrated. */
async function askSource(
  context: PlanContext,
  { uuid, name, primary_node }: Instance,
): Promise<Running | string> {
  try {
    await requireReachable(context, primary_node);
    const [{ state }, { runtime }] = await Promise.all([
      context.ask(primary_node, "guests.look", { uuid }),
      context.ask(primary_node, "guests.runtime", { uuid }),
    ]);
    const isThere = runtime && (state === "running" || state === "paused");
    return isThere ? { runtime, runs: state === "running" } : `Instance ${name} is not running`;
  } catch (error) {
    if (error instanceof OpError) return error.message;
    throw error;
  }
}

async function planMigration(
  context: PlanContext,
  instance: Instance,
  target: Node,
  { runtime, runs, live }: Running & { live: boolean },
): Promise<Plan> {
  const { uuid, primary_node: source } = instance;
  const moving = { target_node: target.uuid };
  await requireMemory(
    context,
    { ...instance, ...moving, admin_state: "up" },
    `migrating instance ${instance.name}`,
  );
  await requireWholeMirror(context, instance, target.uuid, "migration");
  // A host listens on one port, so its arrivals take turns.
  context.lock(`migration/${target.uuid}`);
  context.log(`Migrating instance ${instance.name}`);
  context.log(`* migrating instance to ${target.name}`);

  const hvparams = hypervisorParameters(context.cluster, instance);
  const {
    migration_port = 8102,
    migration_bandwidth = 0,
    migration_downtime = 0,
    migration_caps = "",
  } = hvparams;
  const route = { address: target.secondary_ip, port: Number(migration_port), salt: crypto.randomUUID() };
  const tuning: Tuning = {
    live,
    bandwidth: Number(migration_bandwidth),
    downtime: Number(migration_downtime),
    capabilities: MIGRATION_CAPABILITIES.filter((name) => String(migration_caps).split(":").includes(name)),
  };
  const [onSource, onTarget] = [
    { instance: uuid, node: source },
    { instance: uuid, node: target.uuid },
  ];
  const end = (where: typeof onSource) => stopGuest({ ...where, timeoutSeconds: 0, orLater: true });
  const unsharing = instance.secondary_node ? activatingDisks(instance) : [];
  const home = homeOn(instance, target.uuid);
  const settling = [end(onSource), rehome({ instance: uuid, home }), ...unsharing];
  // The failure may have come before the target was told to resume.
  const forward = [...settling, keepGuest({ ...onTarget, runs })];
  const back = [
    end(onTarget),
    keepGuest({ ...onSource, runs }),
    rehome({ instance: uuid, home: homeOf(instance) }),
    ...unsharing,
  ];
  return {
    ...(await saveHome(context, instance, moving)),
    steps: [
      ...sharingDisks(instance),
      receiveGuest({ ...onTarget, runtime, route, runs }),
      sendGuest({ ...onSource, route, tuning, memory: runtime.guest.memory, forward }),
      finishMigration({ ...onTarget, runs, home: { ...home, target_node: source }, back }),
      ...settling,
    ],
    undo: back,
  };
}

export const migrateInstance = defineOpcode({
  id: "OP_INSTANCE_MIGRATE",
  about: "instance_name",
  params: {
    ...moveParams,
    ...modeParams,
    allow_failover: flag(false),
    /** Versions are never compared: QEMU refuses a machine that it cannot run, and the guest then stays. */
    ignore_hvversions: flag(false),
  },
  async plan(context, params) {
    const { cluster } = context;
    const instance = await lockInstance(context, params.instance_name);
    if (params.cleanup) return planCleanup(context, instance);
    const isDown = params.allow_failover && instance.admin_state !== "up";
    const target = await findTarget(context, instance, params, isDown);
    const fallBack = (why: string) => {
      context.log(` - INFO: ${why}`);
      return planFailover(context, instance, target, { timeoutSeconds: 120, onWord: false });
    };
    if (isDown)
      return fallBack("Instance is marked down or offline, fallback allowed, switching to failover");
    if (backendParameters(cluster, instance).always_failover)
      return fallBack("Instance configured to always failover; fallback to failover");
    const running = await askSource(context, instance);
    if (typeof running === "string") {
      if (params.allow_failover) return fallBack("Can't migrate, instance offline, fallback to failover");
      throw wrongState(`Can't migrate, please use failover: ${running}`);
    }
    if (params.live !== undefined && params.mode !== undefined)
      throw wrongInput("Only one of the 'live' and 'mode' parameters are accepted");
    const live =
      params.live ?? (params.mode ?? hypervisorParameters(cluster, instance).migration_mode) !== "non-live";
    const plan = await planMigration(context, instance, target, { ...running, live });
    return { ...plan, settled: { mode: live ? "live" : "non-live" } };
  },
});
