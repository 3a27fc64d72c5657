import { beforeAll, describe, expect, it, vi } from "vitest";
import { describe as summarise } from "../../../src/events/describing.ts";
import { clusterOf } from "../../support/cluster.ts";
import { openEventStream } from "../../support/event-stream.ts";
import { ADMIN, createDomain, createProject, createUser, SYSTEM, signIn } from "../../support/identity.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { restartAfter } from "../../support/stored-state.ts";

const EVENTS = "/rackwire/v1/events";
const rackwire = useRackwire();
const as = {};
const projects = {};

const page = (query, auth = as.admin) => rackwire.ok("GET", `${EVENTS}?${query}`, undefined, { auth });
const head = async () => (await page("limit=1")).cursor;
const stream = (query, auth = as.admin) => openEventStream(`${rackwire.url}${EVENTS}/stream?${query}`, auth);
const typesOf = (events) => events.map(({ type }) => type);
const make = async (member, fields, auth = as.owner) =>
  (await rackwire.ok("POST", `/v2.0/${member.replaceAll("_", "-")}s`, { [member]: fields }, { auth }))[
    member
  ];

async function all(path, auth = as.admin) {
  const events = [];
  for (let next = path; next; ) {
    const answer = await rackwire.ok("GET", next, undefined, { auth });
    events.push(...answer.events);
    next = answer.next;
  }
  return events;
}
const list = (query, auth = undefined) => all(`${EVENTS}?${query}`, auth);
const timeline = (path, auth = undefined) => all(`/rackwire/v1/timeline/${path}?order=asc`, auth);

async function withPolicy(rules, work) {
  await rackwire.ok("PUT", "/rackwire/v1/policy", { rules });
  await work().finally(() => rackwire.ok("PUT", "/rackwire/v1/policy", { rules: {} }));
}

beforeAll(async () => {
  as.admin = await signIn(rackwire, ADMIN, SYSTEM);
  for (const who of ["owner", "lessee", "outsider"]) {
    projects[who] = await createProject(rackwire);
    as[who] = (await createUser(rackwire, { project: projects[who] })).auth;
  }
});

it.each([
  ["identity.bootstrap", { name: "admin" }, "User admin was set up as the administrator"],
  ["identity.token.revoked", {}, "User x had a token revoked"],
  [
    "identity.role_assignment.deleted",
    { role_id: "r", scope: { project: "p" } },
    "User x lost the role r on the project p",
  ],
  [
    "identity.authenticate.failure",
    { user_name: "ann", address: null, reason: "credentials" },
    "User ann could not sign in: the credentials were wrong",
    "warning",
  ],
  [
    "baremetal.allocation.create.end",
    { state: "error", last_error: "None fits" },
    "Allocation x found no node: None fits",
    "error",
  ],
  ["baremetal.deploytemplate.create.end", { name: "CUSTOM_A" }, "Deploy template CUSTOM_A was created"],
  ["rackwire.node.erase.end", { method: "metadata" }, "Node x finished erasing its disks (metadata)"],
  ["rackwire.node.health", { health: "Critical" }, "Node x reports its health as Critical", "warning"],
  ["rackwire.node.nmi_injected", {}, "Node x was sent an NMI"],
  ["rackwire.webhook.disable", { reason: "Gone." }, "Webhook x was disabled: Gone.", "warning"],
  ["tag.update.end", { tags: ["a", "b"] }, "Resource x now has the tags a, b"],
  ["quota.delete.end", {}, "Project x had its quotas reset"],
  ["l3_agent.router.remove", {}, "Router x left a gateway"],
])("%s is told in plain words", (type, payload, summary, level = "info") => {
  expect(summarise({ type, resourceId: "x", projects: [], actor: null, payload })).toMatchObject({
    summary,
    level,
  });
});

describe("the list", () => {
  it("says what happened, who did it, when, and in which request", async () => {
    const started = Date.now();
    const made = await rackwire.request("POST", "/v1/nodes", { driver: "fake-hardware", name: "first" });
    const [event] = await list(`request_id=${made.headers.get("x-openstack-request-id")}&type=baremetal.*`);
    expect(event).toMatchObject({
      type: "baremetal.node.create.end",
      resource_id: made.body.uuid,
      resource_name: "first",
      actor_name: "admin",
      summary: "Node first was created",
      level: "info",
      payload: { provision_state: "enroll" },
    });
    expect(Date.parse(event.time)).toBeGreaterThanOrEqual(started);
  });

  it("gives each entry of the log once, in either order, whatever the page size", async () => {
    const before = (await head()) + 1;
    const ids = (await rackwire.changes()).map(({ sequence }) => sequence).filter((id) => id < before);
    const idsOf = async (query) => (await list(`${query}&before=${before}`)).map(({ id }) => id);
    expect(ids.length).toBeGreaterThan(14);
    expect(await idsOf("limit=7&order=asc")).toEqual(ids);
    expect(await idsOf("limit=7")).toEqual(ids.toReversed());
    expect(await idsOf(`limit=1&after=${ids.at(-4)}`)).toEqual(ids.slice(-3));
    expect(await idsOf(`limit=2&order=desc&after=${ids.at(-4)}`)).toEqual(ids.slice(-3).toReversed());
  });

  it("applies every filter, alone and together", async () => {
    const network = await make("network", { name: "filtered" });
    await rackwire.ok("PUT", `/v2.0/networks/${network.id}`, { network: { name: "renamed" } });
    const before = (await head()) + 1;
    const whole = await list(`before=${before}`);
    const [update, creation] = whole.filter((event) => event.resource_id === network.id);
    const cases = {
      [`resource_id=${network.id}`]: (event) => event.resource_id === network.id,
      "type=network.create.end&type=identity.user.created": ({ type }) =>
        /^(network.create.end|identity.user.created)$/.test(type),
      "type=identity.*,network.update.end": ({ type }) => /^(identity\.|network.update.end)/.test(type),
      [`actor=${creation.actor}`]: ({ actor }) => actor === creation.actor,
      "actor=admin": ({ actor, actor_name }) => actor === "admin" || actor_name === "admin",
      [`project_id=${projects.owner.id}`]: (event) => event.projects.includes(projects.owner.id),
      [`since=${creation.time}`]: ({ time }) => time >= creation.time,
      [`until=${update.time}`]: ({ time }) => time < update.time,
      [`project_id=${projects.owner.id}&resource_id=${network.id}&actor=admin`]: ({ id }) => id === update.id,
    };
    for (const [query, isWanted] of Object.entries(cases)) {
      const found = await list(`${query}&before=${before}&limit=10`);
      expect(found, query).toEqual(whole.filter(isWanted));
      expect(found.length, query).toBeGreaterThan(0);
      expect(found.length, query).toBeLessThan(whole.length);
    }
  });

  it.each([
    "limit=0",
    "limit=1001",
    "after=-1",
    "after=1&after=2",
    "order=up",
    "since=yesterday",
    "until=2026-02-31",
    "since=2026-01-01T25:00",
    "type=",
    "type=a*b",
    "actor=",
    "colour=red",
  ])("refuses %s", async (query) => {
    expect((await rackwire.request("GET", `${EVENTS}?${query}`)).status).toBe(400);
  });

  it("holds sign-ins, and refusals without their query", async () => {
    const after = await head();
    const user = await createUser(rackwire, { project: projects.outsider });
    await signIn(rackwire, { ...user, password: "wrong" }).catch(() => undefined);
    const refused = await rackwire.request("GET", "/rackwire/v1/settings?secret=hush", undefined, user);
    const events = await list(`after=${after}&type=identity.authenticate.*,rackwire.request.*`);
    expect(events.filter((event) => [event.actor, event.resource_id].includes(user.id))).toMatchObject([
      { type: "identity.authenticate.success", actor_name: user.name },
      { type: "identity.authenticate.failure", level: "warning" },
      {
        type: "rackwire.request.refuse",
        request_id: refused.headers.get("x-openstack-request-id"),
        payload: { method: "GET", path: "/rackwire/v1/settings", reason: refused.error },
      },
    ]);
    expect(JSON.stringify(events)).not.toMatch(/hush|"wrong"/);
  });
});

describe("a project's reader", () => {
  let node;
  let network;
  let after;
  beforeAll(async () => {
    after = await head();
    node = await rackwire.enrol({ owner: projects.owner.id, lessee: projects.lessee.id });
    await rackwire.provision(node.uuid, "manage");
    await rackwire.ok("POST", "/v1/ports", { node_uuid: node.uuid, address: "52:54:00:00:00:01" });
    network = await make("network", {});
    await make("subnet", { network_id: network.id, cidr: "192.0.2.0/24", ip_version: 4 });
    const port = await make("port", { network_id: network.id });
    await rackwire.ok("PUT", `/v2.0/ports/${port.id}`, {
      port: { "binding:host_id": "secret-host", name: "bound" },
    });
    await make("security_group_rule", {
      security_group_id: port.security_groups[0],
      direction: "ingress",
      protocol: "tcp",
    });
    await rackwire.ok("PUT", `/v2.0/networks/${network.id}/tags/blue`, undefined, { auth: as.owner });
    await clusterOf(rackwire).run("PUT", "/2/tags?tag=seen");
  });

  it("sees its own of both OpenStack APIs, and nothing of the cluster or the system", async () => {
    const events = await list(`after=${after}`, as.owner);
    expect(typesOf(events)).toEqual(
      expect.arrayContaining([
        "baremetal.node.provision_set.end",
        "baremetal.port.create.end",
        ...["network", "subnet", "port", "security_group_rule"].map((member) => `${member}.create.end`),
        "tag.update.end",
      ]),
    );
    expect(events.filter((event) => !event.projects.includes(projects.owner.id))).toEqual([]);
  });

  it("sees nothing of another project, however it asks", async () => {
    const inDomain = (await createUser(rackwire, { domain: await createDomain(rackwire), roles: ["admin"] }))
      .auth;
    for (const auth of [as.outsider, inDomain]) {
      for (const query of [
        "",
        `&resource_id=${node.uuid}`,
        `&project_id=${projects.owner.id}`,
        "&type=port.*",
      ]) {
        const events = await list(`after=${after}${query}`, auth);
        expect(events.filter(({ projects: owners }) => owners.includes(projects.owner.id))).toEqual([]);
        expect(typesOf(events).filter((type) => !type.startsWith("identity."))).toEqual([]);
      }
      const path = `/rackwire/v1/timeline/nodes/${node.uuid}`;
      expect((await rackwire.request("GET", path, undefined, { auth })).status).toBe(404);
    }
  });

  it("is not shown what the resource itself would hide from it", async () => {
    const told = async (auth) => JSON.stringify(await list(`after=${after}`, auth));
    expect(await told(as.admin)).toMatch(/"binding:host_id":"secret-host"/);
    expect(await told(as.owner)).not.toMatch(/secret-host|host_id|"actor_name":"admin"/);
    expect(await told(as.owner)).toMatch(/last_error/);
    expect(await told(as.lessee)).toMatch(/provision_set/);
    expect(await told(as.lessee)).not.toMatch(/last_error|network\./);
  });

  it("cannot learn another user's name by filtering on it", async () => {
    const [{ actor_name: own }] = await list(`after=${after}&type=network.create.end`, as.owner);
    expect(await list(`after=${after}&actor=${own}`, as.owner)).not.toEqual([]);
    expect(await list(`after=${after}&actor=admin`, as.owner)).toEqual([]);
  });

  it("may use every filter at once, with as many types as are allowed", async () => {
    const [made] = await list(`after=${after}&type=baremetal.node.create.end`, as.owner);
    const query = new URLSearchParams({
      type: ["*", ...Array.from({ length: 19 }, (_, n) => `t${n}.*`)].join(),
      actor: made.actor,
      since: made.time,
      until: "2999-01-01",
      project_id: projects.owner.id,
      order: "asc",
    });
    expect((await all(`/rackwire/v1/timeline/nodes/${node.uuid}?${query}`, as.owner))[0]).toEqual(made);
  });

  it("sees its webhooks' events only while it may see the webhooks", async () => {
    await rackwire.ok("PATCH", "/rackwire/v1/settings", { webhook_destinations: [rackwire.url] });
    const webhook = { url: rackwire.url, enabled: false };
    await rackwire.ok("POST", "/rackwire/v1/webhooks", webhook, { auth: as.owner });
    const told = async () => typesOf(await list("type=rackwire.webhook.*", as.owner));
    expect(await told()).toEqual(["rackwire.webhook.create"]);
    await withPolicy({ "rackwire:webhook:get": "system_scope:all" }, async () =>
      expect(await told()).toEqual([]),
    );
  });

  it("sees its own sign-ins, and not its colleagues'", async () => {
    const colleague = await createUser(rackwire, { project: projects.owner });
    const events = await list("type=identity.authenticate.*", colleague.auth);
    expect(events.map(({ actor }) => actor)).toEqual([colleague.id]);
  });

  it("loses what an override takes away", () =>
    withPolicy(
      { "baremetal:node:get": "role:reader and project_id:%(node.owner)s", get_subnet: "rule:admin_only" },
      async () => {
        expect(typesOf(await list(`after=${after}`, as.lessee))).toEqual(["baremetal.port.create.end"]);
        const owners = typesOf(await list(`after=${after}`, as.owner));
        expect(owners).toContain("baremetal.node.create.end");
        expect(owners).not.toContain("subnet.create.end");
      },
    ));
});

describe("a timeline", () => {
  it("joins a machine with its NICs and the ports bound to it, and outlives both", async () => {
    const network = await make("network", {});
    const port = await make("port", { network_id: network.id });
    const bystander = await make("port", { network_id: network.id });
    const { uuid } = await rackwire.enrol({ name: "joined", network_interface: "flat" });
    await rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: "52:54:00:00:00:02" });
    await rackwire.ok("POST", `/v1/nodes/${uuid}/vifs`, { id: port.id });
    await rackwire.ok("PUT", `/v2.0/ports/${port.id}`, {
      port: { "binding:vnic_type": "baremetal", "binding:host_id": uuid },
    });
    const named = await timeline("nodes/joined");
    expect(typesOf(named)).toEqual(
      expect.arrayContaining([
        "baremetal.node.create.end",
        "baremetal.port.create.end",
        "rackwire.node.vif.attach",
        "port.update.end",
      ]),
    );
    expect(JSON.stringify(named)).not.toContain(bystander.id);
    expect(typesOf(await timeline(`ports/${port.id}`))).toEqual(
      expect.arrayContaining(["port.create.end", "rackwire.node.vif.attach"]),
    );

    await rackwire.ok("DELETE", `/v1/nodes/${uuid}`);
    expect(typesOf(await timeline(`nodes/${uuid}`))).toContain("baremetal.node.delete.end");
    for (const path of ["nodes/joined", `nodes/${port.id}`, `ports/${uuid}`])
      expect((await rackwire.request("GET", `/rackwire/v1/timeline/${path}`)).status, path).toBe(404);
  });

  it("joins a guest with its jobs, failed ones too, and its ports", async () => {
    const cluster = clusterOf(rackwire);
    await cluster.create("web.example.com");
    await cluster.create("other.example.com");
    const { uuid } = await cluster.get("/2/instances/web");
    await make("port", { network_id: (await make("network", {})).id, device_id: uuid });
    const { message } = await cluster.failure("POST", "/2/instances/web/disk/0/grow", { amount: 1 });
    const events = await timeline("instances/web");
    expect(typesOf(events)).toEqual(
      expect.arrayContaining(["cluster.instance.create", "cluster.job.success", "port.create.end"]),
    );
    expect(events.at(-1)).toMatchObject({
      level: "error",
      summary: expect.stringContaining(`failed: ${message}`),
    });
    expect(JSON.stringify(events)).not.toContain("other.example.com");
    expect(
      (
        await rackwire.request("GET", `/rackwire/v1/timeline/instances/${uuid}`, undefined, {
          auth: as.outsider,
        })
      ).status,
    ).toBe(404);

    await cluster.run("DELETE", "/2/instances/web");
    expect((await timeline(`instances/${uuid}`)).at(-1).summary).toMatch(/INSTANCE_REMOVE.* succeeded/);
  });
});

describe("the stream", () => {
  it("gives what the list gives, live and from a cursor, with a user's line breaks kept as text", async () => {
    const live = await stream("type=network.*", as.owner);
    const { id: start } = await live.until(({ name }) => name === "ready");
    const name = "a\n\nevent: expired\ndata: {}\n\nb";
    for (const each of ["one", name, "last"]) await make("network", { name: each });
    await live.until(({ data }) => data.resource_name === "last");
    live.close();
    expect(live.response.headers.get("Content-Type")).toMatch(/^text\/event-stream/);
    expect(live.events()).toEqual(await list(`after=${start}&type=network.*`, as.owner));
    expect(live.events().map((event) => event.resource_name)).toEqual(["one", name, "last"]);

    const resumed = await stream(`type=network.*&after=${start}`, {
      ...as.owner,
      "Last-Event-ID": live.events()[0].id,
    });
    await resumed.until(({ data }) => data.resource_name === "last");
    resumed.close();
    expect(resumed.events()).toEqual(live.events().slice(1));
  });

  it("moves a reader's cursor past events that are not for it, and ends when its token is revoked", async () => {
    const { auth } = await createUser(rackwire, { project: projects.outsider });
    const reader = await stream("", auth);
    await reader.until(({ name }) => name === "ready");
    await make("network", {});
    const latest = await head();
    await reader.until(({ name, id }) => name === "cursor" && Number(id) >= latest);
    await rackwire.ok("DELETE", "/v3/auth/tokens", undefined, {
      headers: { "X-Subject-Token": auth["X-Auth-Token"] },
    });
    await reader.ended;
    expect(reader.messages.at(-1).name).toBe("denied");
    expect(reader.events()).toEqual([]);
  });

  it("says so when a cursor has aged out or is not of this log, as the list does", async () => {
    const old = await head();
    await rackwire.ok("PATCH", "/rackwire/v1/settings", { change_log_retention_days: 1 });
    await restartAfter(
      rackwire,
      `update change_log set created_at = created_at - 2 * 86400000 where sequence <= ${old}`,
    );
    await vi.waitUntil(async () => (await page("order=asc&limit=1")).events[0].id === old + 1);
    for (const cursor of [old - 1, old + 1e6]) {
      const reader = await stream(`after=${cursor}`);
      await reader.ended;
      expect(reader.messages).toMatchObject([{ name: "expired", data: { oldest: old } }]);
      expect((await rackwire.request("GET", `${EVENTS}?after=${cursor}`)).status).toBe(410);
    }
    expect((await page(`after=${old}`)).events[0].type).toBe("rackwire.settings.update");
  });
});
