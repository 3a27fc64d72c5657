/** HTTP Basic for the users of an imported file. They act in system scope, as in standalone Ironic. */
import { compare } from "bcryptjs";
import type { Context } from "../../context.ts";
import { RecentChecks } from "../../secrets/recent.ts";
import type { BasicPair } from "../basic-header.ts";
import type { Caller } from "../caller.ts";
import { currentHtpasswdUsers } from "./store.ts";

/** Each implies those after it. */
const RANKS = ["admin", "manager", "member", "reader"];
export const ROLES = [...RANKS, "service"];

// A hash and a password always give the same outcome. Whether the hash still counts is the store's to say.
const comparisons = new RecentChecks<boolean>(Number.POSITIVE_INFINITY);

/** Undefined if the name or the password is wrong. */
export async function htpasswdCaller({ db }: Context, pair: BasicPair): Promise<Caller | undefined> {
  const user = (await currentHtpasswdUsers.get(db)).find(({ name }) => name === pair.name);
  if (!user) return undefined;
  if (!(await comparisons.outcome(user.hash + pair.password, () => compare(pair.password, user.hash))))
    return undefined;
  const userId = `htpasswd:${user.name}`;
  const roles = RANKS.includes(user.role) ? RANKS.slice(RANKS.indexOf(user.role)) : [user.role];
  return {
    userId,
    projectId: null,
    credentials: { user_id: userId, system_scope: "all", project_id: null, domain_id: null, roles },
  };
}
