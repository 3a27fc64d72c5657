/** The default rules of a new site: anything may leave, and a default group's members may reach each other. */
import { sql } from "drizzle-orm";
import { change, guard } from "../../db/change.ts";
import type { Session } from "../conventions/definition.ts";
import { signatureOf } from "./match.ts";
import { defaultRules, stockRulesTable } from "./store.ts";

/** As a default rule's `remote_group_id`, the group that the rule is copied into. */
export const PARENT = "PARENT";

const stockRules = () =>
  ["egress", "ingress"].flatMap((direction) =>
    ["IPv4", "IPv6"].map((ethertype) => {
      const rule = defaultRules.build({
        uuid: crypto.randomUUID(),
        direction,
        ethertype,
        remote_group_id: direction === "ingress" ? PARENT : null,
        description: `Legacy default SG rule for ${direction} traffic`,
        used_in_default_sg: true,
        used_in_non_default_sg: direction === "egress",
      });
      return { ...rule, signature: signatureOf(rule) };
    }),
  );

/** Commits them, unless that was ever done. */
export const ensureStockRules = (session: Session): Promise<void> =>
  change(session, async () => {
    const made = sql`select 1 from ${stockRulesTable}`;
    const [found = []] = await session.db.batch([made]);
    if (found.length > 0) return { writes: [], entries: [], result: undefined };
    const rules = stockRules();
    return {
      writes: [
        guard(sql`not exists (${made})`),
        sql`insert into ${stockRulesTable} values (1)`,
        ...defaultRules.insertAll(rules),
      ],
      entries: rules.map(({ uuid: id }) => ({
        type: "default_security_group_rule.create.end",
        resourceId: id,
        payload: { default_security_group_rule: { id } },
      })),
      result: undefined,
    };
  });
