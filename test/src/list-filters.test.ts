/** Fuzzes each API's list parameters against a model: the whole list, filtered and sorted here. */
import { beforeAll, describe, expect, test } from "vitest";
import { SOURCES } from "../../src/cluster/query/routes.ts";
import { pathsOf } from "../../src/network/conventions/endpoints.ts";
import { registry } from "../../src/network/dispatch.ts";
import { MOST_SQL_TERMS } from "../../src/policy/extent.ts";
import { clusterOf } from "../support/cluster.ts";
import { fuzz, ODD_TEXTS, randomText, spoilJson, spoilText } from "../support/fuzz.ts";
import { networkAdmin, networkUser } from "../support/network.ts";
import { useRackwire } from "../support/rackwire.ts";

const rackwire = useRackwire();
const TEXTS = [
  "a",
  "A",
  "ab",
  "a%",
  "a_",
  "'",
  '"',
  "\\",
  "é",
  "10",
  "9",
  "1.0",
  "null",
  "a b",
  "a&b=c",
  "🦀",
];
const cycled = (values, at, step = 1) => values[(at * step) % values.length];

const urlOf = (path, parameters) => `${path}?${new URLSearchParams(parameters)}`;
const column = (rows, name) => rows.map((row) => row[name]);

/** As SQLite orders them: nulls first, and text by its bytes. */
function compare(one, other) {
  if (one === null || other === null) return Number(one !== null) - Number(other !== null);
  return typeof one === "string" ? Buffer.compare(Buffer.from(one), Buffer.from(other)) : one - other;
}

const sorted = (rows, keys) =>
  rows.toSorted((one, other) =>
    keys.reduce(
      (order, [key, direction]) => order || compare(one[key], other[key]) * (direction === "desc" ? -1 : 1),
      0,
    ),
  );

/** Each of `filters` gives its parameters, and the test of a row. */
function chosen(random, most, filters) {
  const made = random.some(most, filters).map((make) => make());
  return {
    parameters: made.flatMap(([pairs]) => pairs),
    passes: (row) => made.every(([, holds]) => holds(row)),
  };
}

async function walk(first, pageOf, auth = undefined) {
  const rows = [];
  for (let url = first, pages = 0; url; pages++) {
    expect(pages).toBeLessThan(200);
    const [found, next] = pageOf(await rackwire.ok("GET", url, undefined, { auth }));
    rows.push(...found);
    url = next;
  }
  return rows;
}

async function expectAnswerOrRefusal(...request) {
  const { status, error, text } = await rackwire.request(...request);
  if (status !== 200) expect([status < 500, typeof error], text).toEqual([true, "string"]);
  return status;
}

const spoilt = (random, parameters) =>
  parameters.map(([name, value]) => [
    name,
    random.pick([value, randomText(random), spoilText(random, String(value))]),
  ]);

describe("Ironic's lists", () => {
  let nodes;
  beforeAll(async () => {
    for (let at = 0; at < 18; at++) {
      const values = [...TEXTS, null, null];
      await rackwire.enrol({
        owner: cycled(values, at),
        lessee: cycled(values, at, 3),
        shard: cycled(["a", "b", null], at),
        description: cycled(values, at, 5),
        retired: at % 4 === 0,
      });
    }
    nodes = (await rackwire.ok("GET", "/v1/nodes/detail")).nodes.map((node, id) => ({ ...node, id }));
  });

  function randomQuery(random) {
    const { pick } = random;
    const lower = (text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const by = (name, values, holds) => () => {
      const value = pick(values);
      return [[[name, value]], (node) => holds(node, value)];
    };
    const query = chosen(random, 2, [
      by("owner", TEXTS, (node, text) => node.owner === text),
      by("project", TEXTS, (node, text) => node.owner === text || node.lessee === text),
      by("description_contains", TEXTS, ({ description }, text) =>
        lower(description ?? "").includes(lower(text)),
      ),
      by("shard", ["a", "a,b", "c"], (node, text) => text.split(",").includes(node.shard)),
      by("sharded", ["true", "False"], (node, text) => (node.shard !== null) === (text === "true")),
      by("retired", ["true", "False"], (node, text) => node.retired === (text === "true")),
    ]);
    const [key, direction] = [
      pick(["id", "uuid", "owner", "lessee", "shard", "retired"]),
      pick(["asc", "desc"]),
    ];
    query.parameters.push(["sort_key", key], ["sort_dir", direction], ["limit", pick([3, 9, 1000])]);
    return { ...query, keys: [key, "id"].map((each) => [each, direction]) };
  }

  fuzz(
    "page through just the nodes that pass, in order",
    { cases: 40, kinds: [true] },
    async (random, note) => {
      const { parameters, passes, keys } = note(randomQuery(random));
      const found = await walk(urlOf("/v1/nodes", parameters), (page) => [page.nodes, page.next]);
      expect(column(found, "uuid")).toEqual(column(sorted(nodes.filter(passes), keys), "uuid"));
      return found.length > 3;
    },
  );

  const PATHS =
    "nodes nodes/detail ports portgroups chassis allocations runbooks deploy_templates volume/targets";
  const NAMES = `node node_uuid address portgroup shard owner resource_class state conductor conductor_groups driver
    chassis_uuid instance_uuid parent_node fields marker limit sort_key sort_dir detail description_contains`;

  fuzz("answer or refuse spoilt parameters", { cases: 100, kinds: [200, 400] }, (random, note) => {
    const values = [nodes[0].uuid, "1", "true", "uuid,name", "52:54:00:00:00:01", ...Object.keys(nodes[0])];
    const parameters = random.some(2, NAMES.split(/\s+/)).map((name) => [name, random.pick(values)]);
    return expectAnswerOrRefusal(
      "GET",
      note(urlOf(`/v1/${random.pick(PATHS.split(" "))}`, spoilt(random, parameters))),
    );
  });
});

describe("Neutron's lists", () => {
  const TAGS = ["red", "blue", "é"];
  let admin, member, networks;
  beforeAll(async () => {
    [admin, member] = [await networkAdmin(rackwire), await networkUser(rackwire)];
    await admin.ok("POST", "networks", {
      networks: Array.from({ length: 18 }, (_, at) => ({
        name: cycled([...TEXTS.slice(0, 12), ""], at),
        mtu: cycled([1400, 999, 1300], at),
        admin_state_up: at % 4 > 0,
        shared: at % 5 === 0,
        tags: TAGS.filter((_, bit) => (at >> bit) & 1),
        project_id: at < 5 ? member.project : undefined,
      })),
    });
    networks = await admin.get("networks");
  });

  function randomQuery(random) {
    const { pick, some } = random;
    const equal = (name, values) => () => {
      const wanted = [pick(values), ...some(3, values)];
      return [wanted.map((value) => [name, value]), (network) => wanted.includes(network[name])];
    };
    const tagged = (name, holds) => () => {
      const wanted = [pick(TAGS), ...some(2, [...TAGS, "absent"])];
      const pairs = pick([[[name, wanted.join()]], wanted.map((tag) => [name, tag])]);
      return [pairs, ({ tags }) => holds(wanted.map((tag) => tags.includes(tag)))];
    };
    const query = chosen(random, 2, [
      equal("name", [...TEXTS, ""]),
      equal("mtu", [1400, 999, 1]),
      equal("admin_state_up", [true, false]),
      equal("shared", [true, false]),
      tagged("tags", (held) => !held.includes(false)),
      tagged("tags-any", (held) => held.includes(true)),
      tagged("not-tags", (held) => held.includes(false)),
      tagged("not-tags-any", (held) => !held.includes(true)),
    ]);
    const keys = some(3, ["name", "mtu", "admin_state_up", "project_id"]).map((key) => [
      key,
      pick(["asc", "desc"]),
    ]);
    for (const [key, direction] of keys) query.parameters.push(["sort_key", key], ["sort_dir", direction]);
    query.parameters.push(["limit", pick([4, 9, 100])], ["fields", "id"]);
    return { ...query, keys: [...keys, ["id", "asc"]] };
  }

  fuzz(
    "page through just the networks that pass, either way",
    { cases: 40, kinds: [true] },
    async (random, note) => {
      const { parameters, passes, keys } = note(randomQuery(random));
      const isReverse = random.oneIn(2);
      const found = await walk(
        urlOf("/v2.0/networks", [...parameters, ["page_reverse", isReverse]]),
        (page) => [
          isReverse ? page.networks.toReversed() : page.networks,
          page.networks_links.find(({ rel }) => rel === (isReverse ? "previous" : "next"))?.href,
        ],
      );
      const expected = sorted(networks.filter(passes), keys);
      expect(column(found, "id")).toEqual(column(isReverse ? expected.toReversed() : expected, "id"));
      return found.length > 4;
    },
  );

  const collections = registry.collections.filter(
    (each) => !each.parent && (each.operations?.includes("list") ?? true),
  );
  const attributesOf = (of, trait) =>
    [...registry.shapeOf(of).attributes].filter(([, { field }]) => field[trait]);

  fuzz("answer or refuse spoilt parameters", { cases: 100, kinds: [200, 400] }, (random, note) => {
    const of = random.pick(collections);
    const names = [
      ...attributesOf(of, "filterable").map(([name]) => name),
      ...registry.shapeOf(of).hooks.flatMap((hooks) => Object.keys(hooks.filters ?? {})),
      ..."changed_since tags marker limit fields".split(" "),
    ];
    const values = [
      "1",
      "true",
      "192.0.2.0/24",
      "ip_address=192.0.2.1",
      "2026-01-31T12:00:00Z",
      networks[0].id,
    ];
    const parameters = random.some(3, names).map((name) => [name, random.pick(values)]);
    return expectAnswerOrRefusal("GET", note(urlOf(`/v2.0${pathsOf(of)[0]}`, spoilt(random, parameters))));
  });

  async function expectListAsShown(rule) {
    await rackwire.ok("PUT", "/rackwire/v1/policy", { rules: { get_network: rule } });
    const own = column(
      networks.filter(({ project_id }) => project_id === member.project),
      "id",
    );
    const listed = column(await member.get(`networks?project_id=${member.project}`), "id");
    const shown = await Promise.all(own.map((id) => member.request("GET", `networks/${id}`)));
    expect(listed).toEqual(own.filter((_, at) => shown[at].status === 200));
    return listed.length > 0 && listed.length < own.length;
  }

  fuzz(
    "hold just what a policy lets its caller see one at a time",
    { cases: 15, kinds: [] },
    (random, note) => {
      const network = random.pick(networks.slice(0, 5));
      const name = random.pick(Object.keys(network));
      const spelt =
        new Map([
          [true, "True"],
          [false, "False"],
          [null, "None"],
        ]).get(network[name]) ?? network[name];
      const value = /^[\w.:-]+$/.test(spelt) && !random.oneIn(4) ? spelt : random.pick(["1", "0", "None"]);
      const literal = String(value).replaceAll(":", "");
      const check = random.pick([
        `'${literal}':%(${name})s`,
        `field:networks:${name}=${random.pick(["", "~^"])}${literal}`,
      ]);
      return expectListAsShown(note(random.pick(["", "not "]) + check));
    },
  );

  test("fit the largest rule that passes review, with every filter", async () => {
    const filters = attributesOf(
      collections.find(({ plural }) => plural === "networks"),
      "filterable",
    ).map(([name]) => [name, "1"]);
    for (const check of ["field:networks:shared=True", "True:%(shared)s", "project_id:%(qos_policy_id)s"]) {
      await expectListAsShown(Array(MOST_SQL_TERMS).fill(check).join(" or "));
      const { status } = await member.request(
        "GET",
        urlOf("networks", [...filters, ["limit", 1], ["marker", networks[0].id], ["page_reverse", true]]),
      );
      expect(status).toBe(200);
    }
  });

  test.each([
    ["not True:%(admin_state_up)s", true],
    ["1400:%(mtu)s", true],
    ["None:%(qos_policy_id)s", false],
    ["field:networks:status=ACTIVE", false],
    ["field:networks:tags=[]", false],
  ])("agree with a show under %s", async (rule, isPart) =>
    expect(await expectListAsShown(rule)).toBe(isPart),
  );
});

describe("Ganeti's queries", () => {
  beforeAll(async () => {
    for (const name of ["web1.a.example", "web10.a.example", "web1.b.example"])
      await clusterOf(rackwire).create(name, { start: false });
  });
  const query = (resource, fields, qfilter) => ["PUT", `/2/query/${resource}`, { fields, qfilter }];

  fuzz(
    "find the same by a key as by reading everything",
    { cases: 40, kinds: [true] },
    async (random, note) => {
      const resource = random.pick(["instance", "node", "group"]);
      const names = ["web1", "web1.a", "web1.b.example", "WEB1", "web%", "web_", "node1", "node", "default"];
      const term = () => ["=", "name", random.pick([...names, random.pick(ODD_TEXTS)])];
      const filter = note(["|", ...random.many(6, term)]);
      const [narrowed, whole] = await Promise.all(
        [filter, ["&", filter]].map(async (each) =>
          (await rackwire.ok(...query(resource, ["name"], each))).data.sort(),
        ),
      );
      expect(narrowed).toEqual(whole);
      return whole.length > 0;
    },
  );

  fuzz("answer or refuse any term of any field", { cases: 100, kinds: [200, 400] }, (random, note) => {
    const { pick } = random;
    const [resource, { fields, key }] = pick([...SOURCES]);
    const name = pick([key, pick(Object.keys(fields)), pick(Object.keys(fields))]);
    const value = pick([1, -1, 2 ** 53, 1e21, pick(ODD_TEXTS)]);
    const term = pick([
      ["?", name],
      [pick(["=", "=", "<", "=~", "=[]", "!="]), name, value],
    ]);
    const filter = random.oneIn(4) ? spoilJson(random, ["|", term]) : term;
    return expectAnswerOrRefusal(...note(query(resource, random.some(3, Object.keys(fields)), filter)));
  });
});

describe("events", () => {
  const PATH = "/rackwire/v1/events";
  const pageOf = ({ events, next }) => [events, next];
  let events;
  beforeAll(async () => {
    await rackwire.ok("PUT", "/rackwire/v1/policy", { rules: {} });
    events = (await rackwire.ok("GET", `${PATH}?order=asc&limit=150`)).events;
  });

  function randomQuery(random) {
    const { below, many, pick } = random;
    const by = (name, takenFrom, holds) => () => {
      const value = takenFrom(pick(events)) ?? "absent";
      return [[[name, value]], (event) => holds(event, value)];
    };
    const pattern = ({ type }) => pick([type, `${type.slice(0, below(type.length))}*`]);
    const fits = (type, each) => (each.endsWith("*") ? type.startsWith(each.slice(0, -1)) : type === each);
    const time = ({ time }) =>
      pick([time, time.slice(0, -1), time.replace("Z", "+00:00"), `${time.slice(0, 19)}Z`]);
    const moment = (text) => Date.parse(/(Z|\+00:00)$/.test(text) ? text : `${text}Z`);
    const query = chosen(random, 3, [
      by(
        "type",
        (event) => [event, ...many(3, () => pick(events))].map(pattern).join(),
        ({ type }, text) => text.split(",").some((each) => fits(type, each)),
      ),
      by(
        "resource_id",
        (event) => event.resource_id,
        (event, id) => event.resource_id === id,
      ),
      by(
        "request_id",
        (event) => event.request_id,
        (event, id) => event.request_id === id,
      ),
      by(
        "actor",
        (event) => pick([event.actor, event.actor_name]),
        (event, who) => [event.actor, event.actor_name].includes(who),
      ),
      by(
        "project_id",
        (event) => event.projects[0],
        (event, id) => event.projects.includes(id),
      ),
      by("since", time, (event, text) => Date.parse(event.time) >= moment(text)),
      by("until", time, (event, text) => Date.parse(event.time) < moment(text)),
      by(
        "after",
        (event) => event.id,
        (event, id) => event.id > id,
      ),
    ]);
    const order = pick(["asc", "desc"]);
    query.parameters.push(["before", events.at(-1).id + 1], ["order", order], ["limit", pick([20, 1000])]);
    return { ...query, order };
  }

  fuzz("page through just those that pass", { cases: 40, kinds: [true] }, async (random, note) => {
    const { parameters, passes, order } = note(randomQuery(random));
    const found = await walk(urlOf(PATH, parameters), pageOf);
    expect(column(found, "id")).toEqual(column(sorted(events.filter(passes), [["id", order]]), "id"));
    return found.length > 1;
  });

  fuzz("answer or refuse spoilt parameters", { cases: 60, kinds: [200, 400] }, (random, note) => {
    const parameters = [...spoilt(random, random.some(2, randomQuery(random).parameters))];
    return expectAnswerOrRefusal(
      "GET",
      note(urlOf(PATH, [["limit", 1], ...parameters.filter(([name]) => name !== "limit")])),
    );
  });
});
