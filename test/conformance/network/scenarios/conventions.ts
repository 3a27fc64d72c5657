/** What every collection has: bodies, bulk creation, lists, tags, revisions and quotas. */
import type { Scenario } from "../../differential/dialect.ts";
import { at } from "../../differential/server.ts";
import { ask, ROOT } from "../vocabulary.ts";
import { each, play, type Step, script, values } from "./script.ts";

/** Upstream serves networks and routers through two different web stacks. */
const STACKS = ["network", "router"];

const bodies = (key: string): Step[] => [
  ...[
    "",
    "{",
    "[]",
    "null",
    "7",
    "{}",
    '{"x": {}}',
    `{"${key}": null}`,
    `{"${key}": []}`,
    `{"${key}": "x"}`,
  ].flatMap((body): Step[] => [
    [`POST ${key}s`, body],
    [`PUT ${key}s/$${key}`, body],
  ]),
  [`POST ${key}s`, `{"${key}": {}, "more": 1}`],
  [`POST ${key}s`, []],
  [`POST ${key}s`, [{ name: "one" }, { name: "two" }]],
  [`POST ${key}s`, [{ name: "three" }, { name: 7 }]],
  [`POST ${key}s`, [{ [key]: { name: "wrapped" } }]],
  ...each(`POST ${key}s`, {}, [
    { unknown: 1 },
    { id: "$missing" },
    { project_id: "$other" },
    { tenant_id: "$member" },
    { project_id: "$member", tenant_id: "$other" },
    { tags: ["red"] },
    ...values("name", " padded ", "é😀"),
  ]),
  [`admin POST ${key}s`, { tenant_id: "$other" }],
  [`PUT ${key}s/$${key}`, {}],
  [`PUT ${key}s/$${key}`, { unknown: 1 }],
  [`DELETE ${key}s/$${key}`, "{}"],
  ...["$missing", "x", "new"].flatMap((id): Step[] => [
    `GET ${key}s/${id}`,
    [`PUT ${key}s/${id}`, { name: "x" }],
    `DELETE ${key}s/${id}`,
  ]),
  ...["PUT", "DELETE", "PATCH"].map((method) => `${method} ${key}s`),
  `GET ${key}s.json?fields=name&name=one`,
  `GET ${key}s/?fields=name&name=two`,
];

const QUERIES =
  `name=a name=a&name=c name= name=A description= unknown=1 admin_state_up=false admin_state_up=x
  tags=red tags=red,blue tags-any=red,blue not-tags=red,blue not-tags-any=red,blue tags= tenant_id=$member
  project_id=$other revision_number=x changed_since=2000-01-01T00:00:00 changed_since=2999-01-01T00:00:00Z
  changed_since=x fields=unknown fields= limit=0 limit=-1 limit=x limit=9 sort_key=name sort_dir=asc
  sort_key=name&sort_dir=desc sort_key=name&sort_dir=up sort_key=unknown&sort_dir=asc limit=1&marker=$missing
  sort_key=admin_state_up&sort_dir=asc&sort_key=name&sort_dir=desc marker=@b verbose=true`.split(/\s+/);
const PAGES = `limit=1 limit=2&marker=@a limit=2&marker=@c limit=3 limit=1&page_reverse=True
  limit=1&marker=@c&page_reverse=true limit=5&marker=@b&page_reverse=True limit=1&page_reverse=x`.split(
  /\s+/,
);

const lists = (key: string): Step[] => [
  [`POST ${key}s as a`, { name: "a", description: "first" }],
  [`POST ${key}s as b`, { name: "b", admin_state_up: false }],
  [`POST ${key}s as c`, { name: "c" }],
  [`PUT ${key}s/@a/tags`, { tags: ["red", "blue"] }],
  `PUT ${key}s/@b/tags/red`,
  ...QUERIES.map((query) => `GET ${key}s?fields=name&${query}`),
  ...PAGES.map((query) => `GET ${key}s?fields=id&fields=name&sort_key=name&sort_dir=asc&${query}`),
  `GET ${key}s/@a?fields=name&fields=unknown`,
  `GET ${key}s/@a?unknown=1`,
];

const revisions =
  (key: string): Scenario =>
  async (session) => {
    const one = `${key}s/$${key}`;
    const shown = await ask(session, "member", `GET ${ROOT}/${one}`);
    const current = `revision_number=${at(shown.body, `${key}.revision_number`)}`;
    const tags = [
      "revision_number=99",
      "revision_number=x",
      `${current},${current}`,
      current,
      current,
      "other",
    ];
    await play(session, [
      ...tags.map((tag): Step => [`PUT ${one}`, { name: "$$name" }, { "If-Match": tag }]),
      [`DELETE ${one}`, undefined, { "If-Match": "revision_number=99" }],
    ]);
  };

const TAGS = "networks/$network/tags";
const manyTags = (count: number) => Array.from({ length: count }, (_, index) => `tag${index}`);

export const conventionScenarios: Record<string, Scenario> = {
  ...Object.fromEntries(
    STACKS.flatMap((key) => [
      [`bodies of ${key}s`, script(...bodies(key))],
      [`lists of ${key}s`, script(...lists(key))],
      [`revisions of ${key}s`, revisions(key)],
    ]),
  ),
  spellings: script(
    "admin GET network_segment_ranges/$range",
    "admin GET network-segment-ranges/$range/tags",
    "GET security_groups?fields=name",
    "GET address_scopes",
    "GET availability-zones",
    "admin GET service-profiles",
    "GET qos/policies/$policy/minimum_packet_rate_rules/$minimumRate",
    "GET qos/policies/$policy/packet_rate_limit_rules/$rateLimit",
    "GET qos/policies/$policy/tags",
    "GET unknown",
    "GET extensions/unknown",
    "admin GET qos/ports",
  ),
  tags: script(
    ...["PUT", "POST"].flatMap((method) =>
      each(`${method} ${TAGS}`, {}, [
        {},
        ...values(
          "tags",
          "red",
          [7],
          [""],
          ["a", "a"],
          ["a,b"],
          ["x".repeat(256)],
          manyTags(51),
          [],
          ["A", "a"],
          ["b"],
        ),
      ]),
    ),
    ...["PUT", "PUT", "GET", "DELETE", "GET", "DELETE"].map((method) => `${method} ${TAGS}/two%20words`),
    `PUT ${TAGS}/${"x".repeat(256)}`,
    [`PUT ${TAGS}`, { tags: manyTags(50) }],
    `PUT ${TAGS}/last`,
    "GET networks/$missing/tags",
    "GET networks/$public/tags",
    "PUT networks/$public/tags/red",
  ),
  quotas: script(
    "admin DELETE quotas/$member",
    ...[-2, "x", null, 1.5, 2 ** 31, "1"].map(
      (network): Step => ["admin PUT quotas/$member", { quota: { network } }],
    ),
    ["admin PUT quotas/$member", { quota: { unknown: 1 } }],
    ["admin PUT quotas/$member", {}],
    ["POST networks", [{}, {}]],
    "GET networks/$lan",
    ["POST networks", {}],
    ["admin POST networks", { project_id: "$member" }],
    ["admin PUT quotas/$member", { quota: { network: 0 } }],
    ["admin PUT quotas/$member", { quota: { network: 0, force: true } }],
    ["admin PUT quotas/$member", { quota: { port: 1, router: 0, subnet: 1, security_group: 1, trunk: 0 } }],
    ["POST ports", { network_id: "$lan" }],
    ["POST subnets", { network_id: "$lan", ip_version: 4, cidr: "10.2.0.0/24" }],
    ["POST routers", {}],
    ["POST security-groups", {}],
    "GET quotas/$member/details",
    "admin GET quotas",
  ),
};
