/** The OpenAPI description of those of Rackwire's own routes that do not describe themselves. */
import { creation } from "../bridges/routes.ts";
import { eventSchema, pageSchema, timelineSchema } from "../events/event-schema.ts";
import { listQuery, streamQuery } from "../events/query-schema.ts";
import { settingsSchema } from "../settings/definition.ts";
import { asAnswer, inputOf, queryOf } from "./conversion.ts";
import { type ApiDescription, created, done, type Operations, ok, withArticle } from "./operation.ts";
import * as s from "./shapes.ts";

const ROOT = "/rackwire/v1";

function bridges(): Operations {
  const bridge = s.named(
    "Bridge",
    s.object({
      ...s.each("name conductor_group", s.text),
      connected: s.flag,
      disconnected_at: s.orNull(s.time),
      software: s.orNull(s.text),
      hardware_types: s.texts,
      created_at: s.time,
    }),
  );
  const issued = s.named(
    "BridgeWithToken",
    s.extended(bridge, { token: s.noted("Shown only once.", s.text) }),
  );
  return {
    [`GET ${ROOT}/bridges`]: ok("List bridges", s.object({ bridges: s.list(bridge) })),
    [`POST ${ROOT}/bridges`]: created("Create a bridge", issued, { body: inputOf(creation) }),
    [`GET ${ROOT}/bridges/:name`]: ok("Show a bridge", bridge),
    [`PUT ${ROOT}/bridges/:name/token`]: ok("Rotate a bridge's token", issued),
    [`DELETE ${ROOT}/bridges/:name`]: done("Revoke a bridge"),
  };
}

function configuration(): Operations {
  const { properties = {} } = inputOf(settingsSchema);
  const settings = s.named("Settings", asAnswer(s.object(properties)));
  // With a default, a generated client would send every setting, and so reset those that it did not mean to.
  const changes = s.closed(s.some(s.mapValues(properties, ({ default: _, ...each }) => s.orNull(each))));
  const policy = s.named(
    "Policy",
    s.object({
      rules: s.noted("The overrides.", s.map(s.text)),
      ...s.each("unused notes", s.texts),
      defaults: s.noted("By the root of each API.", s.map(s.map(s.text))),
    }),
  );
  const rule = s.either(s.text, s.list(s.either(s.text, s.texts)));
  const keys = s.named(
    "Keys",
    s.object({
      keys: s.list(s.object({ id: s.text, secrets: s.integer })),
      ...s.each("remaining unreadable", s.integer),
    }),
  );
  return {
    [`GET ${ROOT}/settings`]: ok("Show the settings", settings),
    [`PATCH ${ROOT}/settings`]: ok("Update the settings", settings, {
      body: s.named("SettingsUpdate", s.noted("Null brings back a setting's default.", changes)),
    }),
    [`GET ${ROOT}/policy`]: ok("Show the policy", policy),
    [`PUT ${ROOT}/policy`]: ok("Replace the policy", policy, {
      body: s.closed(s.object({ rules: s.map(rule) })),
    }),
    [`GET ${ROOT}/keys`]: ok("List keys", keys),
    [`POST ${ROOT}/keys/reseal`]: ok("Reseal secrets", s.extended(keys, { resealed: s.integer })),
  };
}

function events(): Operations {
  const list = s.list(s.named("Event", inputOf(eventSchema)));
  const query = queryOf(listQuery);
  const timeline = s.named("Timeline", s.extended(inputOf(timelineSchema), { events: list }));
  const change = s.named(
    "Change",
    s.object({
      sequence: s.integer,
      ...s.each("type resource_id request_id", s.text),
      actor: s.orNull(s.text),
      projects: s.texts,
      payload: s.dictionary,
      created_at: s.time,
    }),
  );
  const timelines = timelineSchema.entries.subject.entries.kind.options.map((kind) => [
    `GET ${ROOT}/timeline/${kind}s/:ident`,
    ok(`Show ${withArticle(kind)}'s timeline`, timeline, { query }),
  ]);
  return {
    ...Object.fromEntries(timelines),
    [`GET ${ROOT}/events`]: ok(
      "List events",
      s.named("EventPage", s.extended(inputOf(pageSchema), { events: list })),
      { query },
    ),
    [`GET ${ROOT}/events/stream`]: ok("Stream events", s.text, {
      description: "Server-sent events. The `data` of each unnamed message is an `Event`.",
      mediaType: "text/event-stream",
      query: queryOf(streamQuery),
      headers: s.some({ "Last-Event-ID": s.noted("Resumes after that event, in place of `after`.", s.text) }),
    }),
    [`GET ${ROOT}/changes`]: ok("List changes", s.object({ changes: s.list(change) }), {
      query: s.some({ ...s.each("after limit", s.integer), resource_id: s.text }),
    }),
  };
}

const LOGS = `${ROOT}/nodes/:ident/ramdisk-logs`;

export const ownDescription: ApiDescription = {
  name: "rackwire",
  title: "Rackwire's own API",
  version: "1",
  description: "What Rackwire offers beyond the APIs that it speaks.",
  tags: { timeline: "events", changes: "events" },
  operations: () => ({
    ...bridges(),
    ...configuration(),
    ...events(),
    "GET /healthcheck": ok("Check health", s.object({ status: s.among(["ok"]) })),
    [`POST ${ROOT}/sweep`]: ok("Run the sweep", s.object({ woken: s.integer })),
    [`GET ${LOGS}`]: ok(
      "List a node's ramdisk logs",
      s.object({ ramdisk_logs: s.list(s.object({ name: s.text })) }),
    ),
    [`GET ${LOGS}/:archive`]: ok(
      "Download ramdisk logs",
      { ...s.text, format: "binary" },
      { mediaType: "application/gzip" },
    ),
  }),
};
