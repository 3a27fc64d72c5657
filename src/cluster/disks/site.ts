/** What a step reads as it runs: parameters and addresses may have changed, and secrets are never stored. */
import { eq, inArray, sql } from "drizzle-orm";
import * as v from "valibot";
import { drbdParameters, plainParameters } from "../../bridges/protocol/disk-parameters.ts";
import type { Link } from "../../bridges/protocol/disks.ts";
import { toHex } from "../../secrets/bytes.ts";
import { hmacKeys } from "../../secrets/sealing.ts";
import { execFailed } from "../conventions/errors.ts";
import { groups } from "../groups/store.ts";
import type { JobContext } from "../jobs/opcode.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { diskParameters } from "../parameters/filled.ts";
import { type Disk, diskOn } from "./disk-schema.ts";

/** The parameters are those of the primary's group. */
export async function readSite(
  { db, cluster }: JobContext,
  primary: string,
  secondary: string | null = null,
) {
  const ofPrimary = sql`(select group_uuid from ${nodes.table} where uuid = ${primary})`;
  const [group, found] = await db.read(
    groups.one(eq(groups.table.uuid, ofPrimary)),
    nodes.all(inArray(nodes.table.uuid, [primary, secondary ?? primary])),
  );
  const gone = (uuid: string) => execFailed(`Node ${uuid} is no longer in the cluster`);
  if (!group) throw gone(primary);
  return {
    plain: v.parse(plainParameters, diskParameters(cluster, group, "plain")),
    drbd: v.parse(drbdParameters, diskParameters(cluster, group, "drbd")),
    node(uuid: string): Node {
      const node = found.find((each) => each.uuid === uuid);
      if (!node) throw gone(uuid);
      return node;
    },
  };
}

/** Derived, so it is stored nowhere. After a change of key, the next activation gives both sides the new one. */
async function mirrorSecret({ env }: JobContext, disk: Disk): Promise<string> {
  const [key] = await hmacKeys(env, "drbd");
  const signature = await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(disk.uuid));
  // DRBD keeps 63 characters.
  return toHex(new Uint8Array(signature)).slice(0, 60);
}

/** The disks as `node` is to bring them up, each mirror with its link. */
export function linkedDisks(
  context: JobContext,
  disks: Disk[],
  node: string,
  link: Omit<Link, "port" | "secret">,
) {
  return Promise.all(
    disks.map(async (disk) => ({
      ...diskOn(disk, node),
      ...(disk.volume.type === "drbd" && {
        link: { ...link, port: disk.volume.port, secret: await mirrorSecret(context, disk) },
      }),
    })),
  );
}
