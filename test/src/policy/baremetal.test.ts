import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, it } from "vitest";
import { MOST_SQL_TERMS } from "../../../src/policy/extent.ts";
import { createDomain, createProject, createUser } from "../../support/identity.ts";
import { useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();
const who = {};
let owner;
let lessee;

const override = (rules) => rackwire.ok("PUT", "/rackwire/v1/policy", { rules });
const ask = (name, method, path, body = undefined) =>
  rackwire.request(method, path, body, { auth: who[name] });
const patch = (name, path) => ask(name, "PATCH", "/v1/nodes/n0", [{ op: "add", path, value: "x" }]);

async function pages(name, path = "/v1/nodes?limit=2") {
  const { body } = await ask(name, "GET", path);
  const page = body.nodes.map((node) => node.name);
  return body.next ? [page, ...(await pages(name, body.next))] : [page];
}

beforeAll(async () => {
  const projects = {
    owner: await createProject(rackwire),
    lessee: await createProject(rackwire),
    other: await createProject(rackwire),
  };
  [owner, lessee] = [projects.owner.id, projects.lessee.id];
  for (const [name, project] of Object.entries(projects))
    who[name] = (await createUser(rackwire, { project })).auth;
  who.system = (await createUser(rackwire, { system: true, roles: ["reader"] })).auth;
  const holders = [
    { owner, lessee },
    {},
    { owner },
    { lessee },
    { owner, lessee },
    {},
    { owner },
    { owner },
    { lessee },
  ];
  for (const [at, held] of holders.entries()) {
    const { uuid } = await rackwire.enrol({
      name: `n${at}`,
      driver_info: { rack: "r7", fake_password: "hunter2" },
      ...held,
    });
    await rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: `52:54:00:00:00:0${at}` });
  }
});
afterEach(() => override({}));

describe("by default", () => {
  it("each project pages through only what it owns or leases, in full pages", async () => {
    expect(await pages("owner")).toEqual([["n0", "n2"], ["n4", "n6"], ["n7"]]);
    expect((await pages("lessee")).slice(0, 2)).toEqual([
      ["n0", "n3"],
      ["n4", "n8"],
    ]);
    expect(await pages("other")).toEqual([[]]);
    expect((await pages("system")).flat()).toHaveLength(9);
    expect((await ask("owner", "GET", "/v1/ports")).body.ports).toHaveLength(5);
  });

  it("another's node is answered just as a missing one is, even as a marker", async () => {
    const [hidden, missing] = [
      await ask("owner", "GET", "/v1/nodes/n1"),
      await ask("owner", "GET", "/v1/nodes/nX"),
    ];
    expect([hidden.status, hidden.error]).toEqual([404, missing.error.replace("nX", "n1")]);
    const { uuid } = await rackwire.ok("GET", "/v1/nodes/n1");
    expect((await ask("owner", "GET", `/v1/nodes?marker=${uuid}`)).status).toBe(404);
  });

  it.each(["last_error", "reservation"])("only those who may read %s can sort by it", async (key) => {
    const status = async (name) => (await ask(name, "GET", `/v1/nodes?sort_key=${key}`)).status;
    expect([await status("system"), await status("owner"), await status("lessee")]).toEqual([200, 200, 403]);
  });

  it("a domain's admin cannot tell which nodes and ports exist", async () => {
    who.domain = (
      await createUser(rackwire, { domain: await createDomain(rackwire), roles: ["admin"] })
    ).auth;
    const [port] = (await rackwire.ok("GET", "/v1/ports")).ports;
    for (const path of ["nodes/n0", "nodes/nX", `ports/${port.uuid}`, "ports/nX"])
      expect((await ask("domain", "GET", `/v1/${path}`)).status, path).toBe(403);
  });

  it("a project's service user has its own project's runbooks, and no others", async () => {
    who.service = (await createUser(rackwire, { project: { id: lessee }, roles: ["service"] })).auth;
    const steps = [{ interface: "bios", step: "factory_reset", order: 1 }];
    const statuses = async (name, fields) => {
      await rackwire.ok("POST", "/v1/runbooks", { name, steps, ...fields });
      const status = async (method) => (await ask("service", method, `/v1/runbooks/${name}`)).status;
      return [await status("GET"), await status("DELETE")];
    };
    expect(await statuses("own", { owner: lessee })).toEqual([200, 204]);
    expect(await statuses("theirs", { owner })).toEqual([403, 403]);
    expect(await statuses("common", { public: true })).toEqual([200, 403]);
  });

  it("a lessee is not told about the infrastructure, by any path", async () => {
    expect((await ask("owner", "GET", "/v1/nodes/n0")).body.driver_info).toEqual({
      rack: "r7",
      fake_password: "******",
    });
    for (const path of ["/n0", "/n0?fields=driver_info", "/detail", "?fields=driver_info"]) {
      const { text } = await ask("lessee", "GET", `/v1/nodes${path}`);
      expect(text).toContain("Redacted - requires baremetal:node:get:driver_info");
      expect(text).not.toContain('"r7"');
    }
    expect((await patch("lessee", "/extra/a")).text).not.toContain('"r7"');
  });

  it.each([
    ["owner", "/properties/a", 200],
    ["owner", "/owner", 403],
    ["lessee", "/extra/a", 200],
    ["lessee", "/properties/a", 403],
    ["lessee", "/lessee", 403],
    ["other", "/extra/a", 404],
  ])("a member of the %s who patches %s gets %i", async (name, path, status) => {
    expect((await patch(name, path)).status).toBe(status);
  });
});

describe("under an override", () => {
  it("lists, pages and single nodes agree on what is hidden", async () => {
    await override({
      "baremetal:node:get": "system_scope:all or (rule:is_node_owner and None:%(node.lessee)s)",
    });
    expect(await pages("owner")).toEqual([["n2", "n6"], ["n7"]]);
    expect(await pages("lessee")).toEqual([[]]);
    expect((await ask("owner", "GET", "/v1/nodes/n0")).status).toBe(404);
    expect((await ask("owner", "GET", "/v1/nodes/n2")).status).toBe(200);
  });

  it("a field can be shown to lessees, but its secrets stay masked", async () => {
    await override({ "baremetal:node:get:driver_info": "rule:is_node_lessee" });
    expect((await ask("lessee", "GET", "/v1/nodes/n0")).body.driver_info).toEqual({
      rack: "r7",
      fake_password: "******",
    });
  });

  it("upstream's rules that nothing applies are listed as having no effect", async () => {
    const names = ["baremetal:allocation:create_pre_rbac", "baremetal:inspection_rule:list_all"];
    expect((await override(Object.fromEntries(names.map((name) => [name, "!"])))).unused).toEqual(names);
  });

  it("the caller's own attributes are in the target", async () => {
    await override({ "baremetal:node:list_all": "project_id:%(project_id)s" });
    expect((await pages("other")).flat()).toHaveLength(9);
  });

  it("a flag reads as True or False in a list, as it does for one row", async () => {
    await override({ "identity:list_projects": "not True:%(target.project.is_admin)s" });
    const names = (await rackwire.ok("GET", "/v3/projects")).projects.map((project) => project.name);
    expect([names.length, names.includes("admin")]).toEqual([3, false]);
  });

  const flat = Array.from({ length: MOST_SQL_TERMS }, (_, at) => `'${at}':%(node.owner)s`);
  it.each([
    ["widest", [...flat.slice(1), "rule:is_node_owner"].join(" or ")],
    ["deepest", `${"not ".repeat(MOST_SQL_TERMS - 2)}(rule:is_node_owner or ${flat[0]})`],
    ["most bracketed", flat.slice(1).reduce((inner, term) => `${term} or (${inner})`, "rule:is_node_owner")],
  ])("the %s rule that is accepted runs in the database", async (_what, rule) => {
    await override({ "baremetal:node:get": rule, "baremetal:port:get": rule });
    const filters =
      "detail=true&limit=2&sort_key=name&maintenance=false&driver=fake-hardware&provision_state=enroll";
    expect((await pages("owner", `/v1/nodes?${filters}`)).flat()).toEqual(["n0", "n2", "n4", "n6", "n7"]);
    const { next } = (await ask("owner", "GET", "/v1/ports/detail?limit=1&sort_key=address")).body;
    expect((await ask("owner", "GET", next)).body.ports[0].address).toBe("52:54:00:00:00:02");
  });

  it("the admin can always change the policy again", async () => {
    const { defaults } = await rackwire.ok("GET", "/rackwire/v1/policy");
    const rules = Object.fromEntries(
      Object.values(defaults)
        .flatMap(Object.keys)
        .map((name) => [name, "!"]),
    );
    await expect(override(rules)).rejects.toThrow('"rackwire:policy:update": it must stay');
    await override({ ...rules, "rackwire:policy:update": undefined });
    expect((await rackwire.request("GET", "/v1/nodes")).status).toBe(403);
    expect((await rackwire.command("policy", "reset")).code).toBe(0);
    expect((await rackwire.request("GET", "/v1/nodes")).status).toBe(200);
  });
});

describe("rackwire policy", () => {
  const set = (content) => {
    const file = join(rackwire.state, "policy.yaml");
    writeFileSync(file, content);
    return rackwire.command("policy", "set", file);
  };

  it("sets a file, lists what has no effect, and shows a file that sets the same", async () => {
    const { stdout } = await set(
      '"baremetal:node:update_extra": [["role:admin"]]\n"baremetal:nod:get": "!"\n',
    );
    expect(stdout).toMatch(/Overrides in force: 1\.\n.*no effect.*\n {2}baremetal:nod:get\n/);
    expect((await patch("owner", "/extra/a")).status).toBe(403);
    expect((await set((await rackwire.command("policy", "show", "--defaults")).stdout)).stdout).toBe(stdout);
  });

  it("shows the defaults of every part of Rackwire's own API under its one root", async () => {
    const { stdout } = await rackwire.command("policy", "show", "--defaults");
    const own = stdout.split("# The defaults of ").find((section) => section.startsWith("/rackwire\n"));
    for (const name of ["sweep", "events:get", "import:create"]) expect(own).toContain(`"rackwire:${name}"`);
    expect(stdout).not.toContain("undefined");
  });

  it("changes nothing if any rule is wrong, and names each", async () => {
    await override({ "baremetal:node:list": "!" });
    const { code, output } = await set(
      '"baremetal:node:get": "rule:typo"\n"baremetal:port:get": "role:a and"\n',
    );
    expect(code).toBe(1);
    expect(output).toMatch(/"baremetal:node:get": it refers to rule:typo/);
    expect(output).toMatch(/"baremetal:port:get": it ends too soon/);
    expect((await rackwire.ok("GET", "/rackwire/v1/policy")).rules).toEqual({ "baremetal:node:list": "!" });
  });
});
