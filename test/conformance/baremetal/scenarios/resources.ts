/** For each resource: its fields when created, patched and listed, across versions. */
import type { Scenario } from "../../differential/dialect.ts";
import { at, type Request, succeeded } from "../../differential/server.ts";
import type { Session } from "../../differential/session.ts";
import { operations } from "../operations.ts";
import { type Resource, resources } from "../resources.ts";
import { type Collection, MINIMAL, make } from "../vocabulary.ts";
import { ODD_QUERY_VALUES, ODD_VALUES, versionsAround } from "./variety.ts";

type ResourceScenario = (session: Session, collection: Collection, resource: Resource) => Promise<void>;

/** The first value around the version that brought the field, then every value and some odd ones at the latest. */
function trials(
  session: Session,
  resource: Resource,
  [since, ...values]: Resource["fields"][string],
): [unknown, Request["version"]][] {
  const odd = session.random.some(ODD_VALUES, values.length > 0 ? 3 : 1);
  const early = since > resource.since ? versionsAround(since) : [];
  return [
    ...early.map((version): [unknown, number] => [values[0] ?? "text", version]),
    ...[...values, ...odd].map((value): [unknown, string] => [value, "latest"]),
  ];
}

const create: ResourceScenario = async (session, collection, resource) => {
  for (const [field, samples] of Object.entries(resource.fields)) {
    for (const [value, version] of trials(session, resource, samples)) {
      if (collection === "volume/targets") session.forget("node", "otherNode");
      await session.send(
        `POST /v1/${collection}`,
        { uuid: "$$uuid", ...MINIMAL[collection], [field]: value },
        version,
      );
    }
  }
  for (const missing of Object.keys(MINIMAL[collection])) {
    await session.send(`POST /v1/${collection}`, {
      uuid: "$$uuid",
      ...MINIMAL[collection],
      [missing]: undefined,
    });
  }
  for (const body of [undefined, [], null, 1, "{", { ...MINIMAL[collection], unknown: 1 }]) {
    await session.send(`POST /v1/${collection}`, body);
  }
};

async function anew(session: Session, collection: Collection, fields: object = {}): Promise<string> {
  // A node has one target at each boot index.
  if (collection === "volume/targets") session.forget();
  return `/v1/${collection}/${await make(session, collection, fields)}`;
}

const patch: ResourceScenario = async (session, collection, resource) => {
  let path = await anew(session, collection);
  for (const [field, samples] of Object.entries(resource.fields)) {
    const changes = trials(session, resource, samples).map(([value, version]) => ({
      version,
      operation: { op: session.random.pick(["add", "replace"]), path: `/${field}`, value },
    }));
    const removals = ["latest", Math.max(samples[0] - 1, resource.since)].map((version) => ({
      version,
      operation: { op: "remove", path: `/${field}` },
    }));
    for (const { operation, version } of [...changes, ...removals]) {
      const { agreed } = await session.send(`PATCH ${path}`, [operation], version);
      if (!agreed) path = await anew(session, collection);
    }
    if (samples.length > 1) path = await anew(session, collection);
  }
};

const PATCHES: unknown[] = [
  undefined,
  {},
  [],
  [{}],
  [
    { op: "add", path: "/extra/b", value: { c: [1] } },
    { op: "add", path: "/extra/b/c/-", value: 2 },
    { op: "remove", path: "/extra/b/c/0" },
  ],
  [{ op: "add", path: "/extra/x/y", value: 1 }],
  [{ op: "add", path: "/extra/a~1b~0c", value: 1 }],
  [{ op: "add", path: "/extra/with space", value: 1 }],
  [{ op: "add", path: "/extra/a" }],
  [{ op: "add", path: "/extra/a", value: null }],
  [{ op: "add", path: "/extra/a", value: 1, unknown: 1 }],
  [{ op: "add", path: "/extra/", value: 1 }],
  [{ op: "add", path: "extra", value: {} }],
  [{ op: "add", path: "/", value: {} }],
  [{ op: "add", path: "/unknown", value: 1 }],
  [{ op: "replace", path: "/extra/missing", value: 1 }],
  [{ op: "remove", path: "/extra/missing" }],
  [{ op: "remove", path: "/extra/a", value: 1 }],
  [{ op: "move", from: "/extra/a", path: "/extra/b" }],
  [{ op: "test", path: "/extra/a", value: 1 }],
  [{ op: "replace", path: "/steps/0/step", value: "other" }],
  [{ op: "remove", path: "/steps/0" }],
];

const patchForms: ResourceScenario = async (session, collection, resource) => {
  const fields = "extra" in resource.fields ? { extra: { a: 1 } } : {};
  let path = await anew(session, collection, fields);
  for (const body of PATCHES) {
    const reply = await session.send(`PATCH ${path}`, body, session.random.pick(["latest", 97]));
    if (succeeded(reply) || !reply.agreed) path = await anew(session, collection, fields);
  }
};

/** What the filters' sample values find. */
const FINDABLE: Partial<Record<Collection, object[]>> = {
  nodes: [
    {
      chassis_uuid: "$chassis",
      description: "A node",
      instance_uuid: "$id",
      instance_name: "web",
      owner: "a-project",
      shard: "east",
    },
    { resource_class: "gold", lessee: "a-project", retired: true, maintenance: true, name: "$name" },
    { parent_node: "$otherNode" },
  ],
  ports: [
    { address: "$mac", description: "A port", name: "$name" },
    { portgroup_uuid: "$portgroup" },
    { node_uuid: "$otherNode" },
  ],
  portgroups: [{ address: "$mac", name: "$name" }, {}, { node_uuid: "$otherNode" }],
  allocations: [{ owner: "a-project", name: "$name" }, { resource_class: "gold" }, {}],
  "volume/targets": [{}, { boot_index: 2 }, { node_uuid: "$otherNode", boot_index: 1 }],
};

async function populate(session: Session, collection: Collection): Promise<string[]> {
  const ids: string[] = [];
  for (const fields of FINDABLE[collection] ?? [{}, {}, {}])
    ids.push(await make(session, collection, fields));
  return ids;
}

const read: ResourceScenario = async (session, collection, resource) => {
  const [id] = await populate(session, collection);
  const get = (rest: string, version?: Request["version"]) =>
    session.send(`GET /v1/${collection}${rest}`, undefined, version);
  const versions = new Set(
    [...Object.values(resource.fields).map(([since]) => since), 8, 14, 24, 32, 43].flatMap(versionsAround),
  );
  for (const version of [...versions].filter((each) => each >= resource.since)) await get(`/${id}`, version);
  for (const version of [...versionsAround(8), ...versionsAround(43), resource.since, "latest"]) {
    for (const rest of [
      "",
      "/detail",
      "?detail=True",
      "?detail=false&fields=uuid",
      "?detail=true&fields=uuid",
      ...(Number(version) < 8 ? [] : ["/detail?fields=uuid"]),
    ])
      await get(rest, version);
  }
  for (const [field, [since = 1]] of Object.entries({ ...resource.fields, unknown: [1] })) {
    for (const version of since > resource.since ? versionsAround(since) : ["latest"]) {
      await get(`${session.random.pick(["", `/${id}`])}?fields=${field}`, version);
      await get(`?sort_key=${field}&sort_dir=${session.random.pick(["asc", "desc"])}`, version);
    }
  }
  for (const rest of [
    "/$name",
    "/$name.json",
    `/${id}.json`,
    `/${id?.toUpperCase()}`,
    `/${id?.replaceAll("-", "")}`,
    "/$$uuid",
    "/two words",
    ".json",
  ]) {
    for (const version of [Math.max(4, resource.since), 90, 115].filter((each) => each >= resource.since))
      await get(rest, version);
  }
};

const list: ResourceScenario = async (session, collection, resource) => {
  const [id] = await populate(session, collection);
  const get = (rest: string, version?: Request["version"]) =>
    session.send(`GET /v1/${collection}${rest}`, undefined, version);
  const paging: Resource["filters"] = {
    limit: [1, 1, 3, 0, -1, 5000],
    marker: [1, id, "$$uuid"],
    sort_dir: [1, "desc", "DESC"],
    fields: [1, "uuid,created_at", "uuid, created_at", "UUID", "uuid,uuid", "uuid,"],
    detail: [1, "1"],
    unknown: [1, "1"],
  };
  for (const [filter, [since, ...values]] of Object.entries({ ...resource.filters, ...paging })) {
    for (const version of since > resource.since ? versionsAround(since) : [])
      await get(`?${filter}=${values[0]}`, version);
    for (const value of [...values, ...session.random.some(ODD_QUERY_VALUES, 2)])
      await get(`?${filter}=${value}`);
    if (operations.some(({ line }) => line === `GET /v1/${collection}/detail`))
      await get(`/detail?${filter}=${values[0]}${filter === "limit" ? "" : "&limit=1"}`);
  }
  const filters = Object.entries(resource.filters).map(([filter, [, value]]) => `${filter}=${value}`);
  for (const _ of filters) await get(`?${session.random.some(filters, 2).join("&")}`);
  for (const query of [
    "limit=2",
    "limit=1&sort_key=uuid&sort_dir=desc",
    "limit=2&fields=created_at",
    "limit=2&detail=true",
  ]) {
    let next: unknown = `?${query}`;
    while (typeof next === "string") next = at((await get(next.slice(next.indexOf("?")))).body, "next");
  }
};

/** `create` is last, since upstream stores some bad objects that then spoil its lists and cannot be deleted. */
export const resourceScenarios: Record<string, Scenario> = Object.fromEntries(
  Object.entries(resources).flatMap(([collection, resource]) =>
    Object.entries({ read, list, patch, patchForms, create }).map(([name, scenario]) => [
      `${collection} ${name}`,
      // `Object.entries` forgets the keys' type.
      (session: Session) => scenario(session, collection as Collection, resource),
    ]),
  ),
);
