/** `name_check` and `ip_check`. The Worker cannot see the site's DNS or its networks, so a host is asked. */
import { sql } from "drizzle-orm";
import { bridges } from "../../bridges/store.ts";
import { refused, wrongInput } from "../conventions/errors.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { nodes } from "../nodes/store.ts";

interface Checks {
  name_check: boolean;
  ip_check: boolean;
}

async function anyHost({ db }: PlanContext): Promise<string> {
  const node = await db.get(
    nodes.one(sql`not offline and bridge in (select uuid from ${bridges.table} where connected)`),
  );
  if (!node) throw refused("resolver_error", "No node is connected that could resolve the name");
  return node.uuid;
}

/** The whole name and, with a name check, its address. */
export async function checkName(
  context: PlanContext,
  given: string,
  { name_check, ip_check }: Checks,
): Promise<{ name: string; address?: string }> {
  if (ip_check && !name_check) throw wrongInput("Cannot do IP address check without a name check");
  if (!name_check) return { name: given };
  const found = await context.ask(await anyHost(context), "names.resolve", { name: given, probe: ip_check });
  if (!found) throw refused("resolver_error", `The given name (${given}) does not resolve`);
  const { name, address, isInUse } = found;
  if (name !== given && !name.startsWith(`${given}.`))
    throw wrongInput(`Resolved hostname '${name}' does not look the same as given hostname '${given}'`);
  if (isInUse) throw refused("resource_not_unique", `IP ${address} of instance ${name} already in use`);
  if (name !== given) context.log(` - INFO: Resolved given name '${given}' to '${name}'`);
  return { name, address };
}
