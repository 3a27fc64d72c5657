/** Who may read the cluster's events. Nothing in it belongs to a project. */
import { sql } from "drizzle-orm";
import type { Audience, Subject, Viewer } from "../changelog/audience.ts";
import { isAmong } from "../resources/page.ts";
import { byHostName } from "./conventions/record.ts";
import { instances } from "./instances/store.ts";
import { nodes } from "./nodes/store.ts";

const RULE = "cluster:read";

export const clusterEvents: Audience = {
  claims: (type) => type.startsWith("cluster."),
  open({ access }) {
    const isWide = access.allows(RULE);
    return { isWide, view: ({ payload }) => (isWide ? payload : undefined) };
  },
};

/** A job knows its guest or host as it was typed, which may be cut short at a dot. */
export const spellings = (name: string) =>
  name.split(".").map((_, last, labels) => labels.slice(0, last + 1).join("."));

export async function guestSubject({ db, access }: Viewer, ident: string): Promise<Subject | undefined> {
  const instance = access.allows(RULE) ? await db.get(byHostName(instances, ident)) : undefined;
  return instance && { id: instance.uuid, name: instance.name, aliases: spellings(instance.name) };
}

/** What entries call the hosts whose bridges say that they run on this bare metal node. */
export function hostsOnMachine({ db }: Viewer, { id, name }: Subject): Promise<string[]> {
  const onMachine = isAmong(nodes.table.machine, name ? [id, name] : [id]);
  return db.get({
    statement: sql`select uuid, name from ${nodes.table} where ${onMachine}`,
    decode: (rows) => rows.flatMap((row) => [String(row.uuid), ...spellings(String(row.name))]),
  });
}
