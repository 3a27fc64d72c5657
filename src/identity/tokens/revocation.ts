import type { SQL } from "drizzle-orm";
import type { Context } from "../../context.ts";
import { cached } from "../../db/cached.ts";
import { change, type Plan } from "../../db/change.ts";
import { type Claims, TOKEN_LIFETIME_SECONDS } from "./claims.ts";
import {
  allRevocations,
  assignmentSubject,
  EVERY_TOKEN,
  type Revocations,
  removeRevocationsBefore,
  roleSubject,
} from "./store.ts";

/** Room for slow requests, and for clocks that differ. */
const PRUNING_MARGIN_MS = 600_000;

export const currentRevocations = cached(allRevocations);

function subjectsOf({ sub, domain, scope, roles, withheld = [], credential, chain }: Claims): string[] {
  return [
    ...[EVERY_TOKEN, sub, domain, ...chain, ...[...roles, ...withheld].map(roleSubject)],
    ...(scope ? [scope.id, assignmentSubject(sub, scope.id)] : []),
    ...(scope?.kind === "project" ? [scope.domain] : []),
    ...(credential ? [credential.id] : []),
  ];
}

export const isRevoked = (claims: Claims, revocations: Revocations): boolean =>
  subjectsOf(claims).some((subject) => (revocations.get(subject) ?? 0) > claims.seen);

/** A `change` that may alter who can do what. This isolate acts on it at once. */
export async function changeIdentity<Result>(context: Context, plan: () => Promise<Plan<Result>>) {
  const result = await change(context, plan);
  currentRevocations.forget();
  return result;
}

/** Removes the revocations whose tokens have all expired. */
export const pruneRevocations = (): SQL =>
  removeRevocationsBefore(Date.now() - TOKEN_LIFETIME_SECONDS * 1000 - PRUNING_MARGIN_MS);
