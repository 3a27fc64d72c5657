import { sql } from "drizzle-orm";
import { CLOUD_IMAGE, type OsDefinition } from "../../bridges/protocol/os.ts";
import type { Context } from "../../context.ts";
import { readCluster } from "../config/founding.ts";
import { hosts } from "../hosts/store.ts";
import { nodes } from "../nodes/store.ts";
import { cloudVariants } from "./cloud-image.ts";

const namesOf = ({ name, variants }: OsDefinition) =>
  variants.length > 0 ? variants.map((variant) => `${name}+${variant}`) : [name];

/** Each OS and variant that works on every node in service, and is neither hidden nor blacklisted. */
export async function listOses(context: Context): Promise<string[]> {
  const cluster = await readCluster(context);
  const { hidden_os, blacklisted_os } = cluster.params;
  const inService = sql`node in (select uuid from ${nodes.table} where vm_capable and not offline)`;
  const [first = [], ...others] = (await context.db.get(hosts.all(inService))).map(({ facts }) =>
    (facts?.oses ?? [])
      .filter(({ name, problem }) => !problem && !hidden_os.includes(name) && !blacklisted_os.includes(name))
      .flatMap(namesOf),
  );
  const everywhere = first.filter((name) => others.every((names) => names.includes(name)));
  const variants = everywhere.includes(CLOUD_IMAGE) ? cloudVariants(cluster) : [];
  return [...everywhere, ...variants.map((variant) => `${CLOUD_IMAGE}+${variant}`)].sort();
}
