/** Carries out a plan, node by node, and keeps an account that is true wherever it stops. */
import { randomUUID } from "node:crypto";
import * as v from "valibot";
import { messageOf } from "../../agent-bridge/error-text.ts";
import { type Client, JsonText, restAfter, statusOf } from "../client.ts";
import { writeExact } from "../exact-json.ts";
import type { NodePlan } from "./plan.ts";
import { labelOf, type Wanted } from "./wanted.ts";

const RETRY_AFTER_MS = [250, 1000, 3000];
const created = v.object({ uuid: v.string() });

/** No answer, or one that does not tell whether the change was made. */
const isUnclear = (error: unknown) => statusOf(error) === 0 || (statusOf(error) ?? 0) >= 500;

async function write(client: Client, method: "POST" | "PUT", path: string, body: unknown): Promise<unknown> {
  const headers = { "Idempotency-Key": randomUUID() };
  for (let attempt = 0; ; attempt++) {
    try {
      return await client.request(method, path, new JsonText(writeExact(body)), headers);
    } catch (error) {
      const wait = RETRY_AFTER_MS[attempt];
      if (wait === undefined || !(isUnclear(error) || statusOf(error) === 429)) throw error;
      await restAfter(error, wait);
    }
  }
}

export const createChassis = (client: Client, { body }: Wanted) => write(client, "POST", "/v1/chassis", body);

export interface Outcome {
  name: string | null;
  uuid: string | null;
  /** `completed`: it was there, and got what it lacked. `unfinished`: it may be there, and lacks `missing`. */
  result: "enrolled" | "completed" | "unchanged" | "unfinished" | "refused" | "not tried";
  added: string[];
  missing: string[];
  differences: string[];
  error?: string;
}

function partsOf({ portgroups, ports, traits }: NodePlan) {
  const posted = (path: string, label: string, body: object) => ({
    label,
    create: (client: Client, node_uuid: string) => write(client, "POST", path, { ...body, node_uuid }),
  });
  const setTraits = (client: Client, node: string) =>
    write(client, "PUT", `/v1/nodes/${node}/traits`, { traits });
  return [
    ...portgroups.map((group) => posted("/v1/portgroups", `port group ${labelOf(group)}`, group.body)),
    // A port may name a group beside it, so the groups come first.
    ...ports.map(({ body, group }) =>
      posted("/v1/ports", `port ${body.address}`, {
        ...body,
        ...(group && { portgroup_uuid: group.body.uuid }),
      }),
    ),
    ...(traits.length > 0 ? [{ label: "traits", create: setTraits }] : []),
  ];
}

/** What will be true of the node if all goes well. */
export function expectedOf(plan: NodePlan): Outcome {
  const { name, uuid } = plan.node.body;
  const added = partsOf(plan).map(({ label }) => label);
  return {
    name: typeof name === "string" ? name : null,
    uuid: plan.uuid ?? (typeof uuid === "string" ? uuid : null),
    result: !plan.uuid ? "enrolled" : added.length > 0 ? "completed" : "unchanged",
    added,
    missing: [],
    differences: plan.differences,
  };
}

export function untried(plan: NodePlan): Outcome {
  const outcome = expectedOf(plan);
  if (outcome.result === "unchanged") return outcome;
  return { ...outcome, result: plan.uuid ? "unfinished" : "not tried", added: [], missing: outcome.added };
}

export async function createNode(client: Client, plan: NodePlan): Promise<Outcome> {
  const outcome = expectedOf(plan);
  const { body, chassis } = plan.node;
  let { uuid } = plan;
  let done = 0;
  try {
    const whole = { ...body, ...(chassis && { chassis_uuid: chassis.body.uuid }) };
    uuid ??= v.parse(created, await write(client, "POST", "/v1/nodes", whole)).uuid;
    for (const part of partsOf(plan)) {
      await part.create(client, uuid);
      done++;
    }
    return { ...outcome, uuid };
  } catch (error) {
    return {
      ...outcome,
      uuid: uuid ?? outcome.uuid,
      result: uuid || isUnclear(error) ? "unfinished" : "refused",
      added: outcome.added.slice(0, done),
      missing: outcome.added.slice(done),
      error: messageOf(error),
    };
  }
}
