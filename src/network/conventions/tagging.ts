/** The tag routes of a collection. Tags are a sorted list in the row itself. */

import { sql } from "drizzle-orm";
import * as v from "valibot";
import { empty, json, type Method } from "../../http/route.ts";
import { isJsonObject, sameJson } from "../../json.ts";
import { authorise, ruleFor, targetOf } from "./authorising.ts";
import { transact } from "./batch.ts";
import type { Collection, NetworkRoute, Session, Stored } from "./definition.ts";
import { badRequest, fault, invalidInput } from "./errors.ts";
import { checkRevision } from "./input.ts";
import { find } from "./reading.ts";
import * as is from "./scalars.ts";

const tagsOf = (row: Stored): string[] => (Array.isArray(row.tags) ? row.tags : []);

function parseTags<Value>(schema: is.Schema<Value>, value: unknown): Value {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (!parsed.success) throw invalidInput(parsed.issues[0].message);
  return parsed.output;
}

const namedTag = (session: Session) => parseTags(is.string(), session.param("tag"));

function sentTags({ body }: Session): string[] {
  if (!isJsonObject(body) || !("tags" in body)) throw invalidInput("Invalid tags body");
  return parseTags(is.uniqueList(is.string()), body.tags);
}

function heldTag(session: Session, held: string[]): string {
  const tag = namedTag(session);
  if (!held.includes(tag)) throw fault(404, "TagNotFound", `Tag ${tag} could not be found.`);
  return tag;
}

function withoutTag(session: Session, held: string[]): string[] {
  const unwanted = heldTag(session, held);
  return held.filter((tag) => tag !== unwanted);
}

/** As upstream, policy speaks first, even of a row that the caller cannot see. */
async function taggable(session: Session, of: Collection, policy: string): Promise<Stored> {
  const row = await find({ ...session, seesAll: true }, of, session.param("id"));
  authorise(session, policy, targetOf(session, of, row));
  return session.seesAll ? row : find(session, of, row.uuid);
}

export function tagRoutes(of: Collection, path: string): NetworkRoute[] {
  const route = (
    method: Method,
    tail: string,
    verb: string,
    edit: (session: Session, held: string[]) => string[],
    answer: (tags: string[], session: Session) => Response,
  ): NetworkRoute => {
    const policy = `${ruleFor(verb, of)}:tags`;
    const handle = (session: Session) =>
      transact(session, async (batch) => {
        const row = await taggable(session, of, policy);
        const tags = [...new Set(edit(session, tagsOf(row)))].sort();
        if (tags.length > is.MOST_TAGS) {
          throw badRequest(of.plural, `The number of tags exceed the per-resource limit of ${is.MOST_TAGS}`);
        }
        if (method === "GET") return tags;
        checkRevision(session, row);
        if (sameJson(tags, row.tags)) return tags;
        // Not `batch.update`: no rule of the resource's own has a say in its tags.
        batch.unchanged(of, [row]);
        batch.write(
          sql`update ${of.resource.table} set tags = ${JSON.stringify(tags)} where uuid = ${row.uuid}`,
        );
        batch.touch(of, [row.uuid]);
        batch.log({
          type: `tag.${verb}.end`,
          resourceId: row.uuid,
          projects: [String(row.project_id ?? "")],
          payload: { parent_resource: of.plural, parent_resource_id: row.uuid, tags },
        });
        return tags;
      }).then((tags) => answer(tags, session));
    return { method, path: `${path}/:id/tags${tail}`, policy, targeted: true, handle };
  };
  const listed = (tags: string[]) => json({ tags });
  const done = () => empty(204);
  return [
    route("GET", "", "get", (_, held) => held, listed),
    route(
      "POST",
      "",
      "create",
      (session, held) => [...held, ...sentTags(session)],
      (_, session) => listed(sentTags(session)),
    ),
    route("PUT", "", "update", sentTags, listed),
    route("DELETE", "", "delete", () => [], done),
    route("GET", "/:tag", "get", (session, held) => [heldTag(session, held)], done),
    route(
      "PUT",
      "/:tag",
      "update",
      (session, held) => [...held, namedTag(session)],
      () => json(null, 201),
    ),
    route("DELETE", "/:tag", "delete", withoutTag, done),
  ];
}
