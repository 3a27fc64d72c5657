/** Imported resources keep their project ids, so the projects and their domains come along. Nothing is ever updated. */
import { eq, sql } from "drizzle-orm";
import { conflict, invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { Call } from "../../http/route.ts";
import {
  type BatchPlan,
  type BatchPlanner,
  type Importer,
  type Outcome,
  type Planned,
  skippedFor,
} from "../../imports/interface.ts";
import type { JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import type { Resource, RowOf } from "../../resources/resource.ts";
import { byId, entryFor } from "../conventions/collection.ts";
import { DEFAULT_DOMAIN_ID, words } from "../conventions/definition.ts";
import { parseAttributes } from "../conventions/input.ts";
import { domains, projects } from "../directory/store.ts";

const OUTSIDE = "Rackwire uses an outside Keystone, so no project is copied.";
const SUFFIX = "-imported";
const LONGEST_NAME = 64;

type Placing = (call: Call, item: JsonObject, planned: Planned) => Promise<{ domain_id?: string }>;

function planner<Own extends Fields>(noun: string, resource: Resource<Own>, place: Placing): BatchPlanner {
  async function planOne(call: Call, item: JsonObject, planned: Planned, plan: BatchPlan) {
    const { id, links: _links, parent_id, domain_id, is_domain: _isDomain, ...attributes } = item;
    const uuid = parseInput(words(64), id, "id");
    if (planned.get(`${noun} ${uuid}`) || (await call.db.get(byId(resource, uuid))))
      return { outcome: "unchanged" } as const;
    const values = { ...parseAttributes(resource.fields, attributes), ...(await place(call, item, planned)) };
    const nameKey = (name: string) => `${noun} name ${values.domain_id} ${name}`;
    const within =
      values.domain_id === undefined ? sql`true` : eq(projects.table.domain_id, values.domain_id);
    const isTaken = async (name: string) =>
      // The bootstrap's own, even where it has not run yet.
      (name === "admin" && values.domain_id === DEFAULT_DOMAIN_ID) ||
      planned.get(nameKey(name)) ||
      (await call.db.get(resource.one(sql`name = ${name} and ${within}`)));

    const given = String(item.name);
    const name = (await isTaken(given)) ? given.slice(0, LONGEST_NAME - SUFFIX.length) + SUFFIX : given;
    if (name !== given && (await isTaken(name))) throw conflict(`Rackwire has another ${noun} of this name.`);
    const row: RowOf<Resource<Own>> = { ...resource.build({}), ...values, uuid, name };
    plan.writes.push(resource.insert(row));
    plan.entries.push(entryFor(noun, "created", row));
    planned.set(`${noun} ${uuid}`, true);
    planned.set(nameKey(name), true);
    const isNested = parent_id && parent_id !== domain_id;
    return {
      outcome: "created",
      ...(name !== given && {
        reason: `Rackwire has its own ${noun} ${given}, so this one is named ${name}.`,
      }),
      dropped: isNested ? [{ field: "parent_id", reason: "Rackwire has no projects within projects." }] : [],
    } satisfies Partial<Outcome>;
  }

  return async (call, { items, planned }) => {
    const plan: BatchPlan = { outcomes: [], writes: [], entries: [] };
    if (call.env.RACKWIRE_KEYSTONE_URL) return { ...plan, notes: [OUTSIDE] };
    for (const item of items) {
      const known = {
        id: typeof item.id === "string" ? item.id : "",
        name: typeof item.name === "string" ? item.name : null,
      };
      plan.outcomes.push(
        await planOne(call, item, planned, plan).then(
          (outcome) => ({ ...known, ...outcome }),
          (error: unknown) => skippedFor(error, known),
        ),
      );
    }
    return plan;
  };
}

const inItsDomain: Placing = async ({ db }, item, planned) => {
  const domain_id = parseInput(words(64), item.domain_id, "domain_id");
  if (planned.get(`domain ${domain_id}`) || (await db.get(byId(domains, domain_id)))) return { domain_id };
  throw invalid(`Its domain ${domain_id} was not carried.`);
};

export const keystoneImporter: Importer = {
  cause: "an import from Keystone",
  kinds: {
    domain: planner("domain", domains, async () => ({})),
    project: planner("project", projects, inItsDomain),
  },
};
