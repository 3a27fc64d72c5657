import { beforeAll, expect, test } from "vitest";
import { createProject, createUser } from "../support/identity.ts";
import { expectAccessible, MARKUP, useConsole } from "./support/console.ts";
import { choose, networksOf, press, submit } from "./support/networks.ts";

const { rackwire, open } = useConsole();
const { make, find, network } = networksOf(rackwire);
let project_id;
let outside;

beforeAll(async () => {
  project_id = (await createProject(rackwire, { name: "shop" })).id;
  outside = await network("public", "203.0.113.0/24", { "router:external": true });
});

test("a network with a subnet and a router are built through the pages, and show in the topology", async () => {
  const page = await open("/networks");
  const dialog = page.getByRole("dialog");
  await press(page, "Create network");
  await dialog.getByLabel("Name").fill(MARKUP);
  await dialog.getByLabel("Description").fill(`about ${MARKUP}`);
  await choose(page, "Project", "shop");
  await dialog.getByLabel("Address range").fill("10.5.0.0/24");
  await dialog.getByLabel("Addresses to give out").fill("10.6.0.1-10.6.0.9");
  await press(dialog, "Create network");
  await dialog.getByRole("alert").getByText("10.6.0.1").waitFor();
  expect(await find("networks", { name: MARKUP })).toEqual([]);
  await expectAccessible(page);

  await dialog.getByLabel("Addresses to give out").fill("10.5.0.10 - 10.5.0.19");
  await submit(page, "Create network");
  await page.getByRole("heading", { name: MARKUP }).waitFor();
  await page.getByText(`about ${MARKUP}`).waitFor();
  await page.getByText("1 of 10", { exact: true }).waitFor();
  expect(await find("subnets", { cidr: "10.5.0.0/24" })).toMatchObject([
    { project_id, gateway_ip: "10.5.0.1", allocation_pools: [{ start: "10.5.0.10", end: "10.5.0.19" }] },
  ]);

  await page.getByRole("link", { name: "Routers" }).click();
  await press(page, "Create router");
  await dialog.getByLabel("Name").fill("edge");
  await choose(page, "Project", "shop");
  await choose(page, "External network", "public");
  await submit(page, "Create router");
  await press(page, "Attach subnet");
  await choose(page, "Subnet", "10.5.0.0/24");
  await submit(page, "Attach subnet");
  await page.getByRole("link", { name: "10.5.0.1" }).waitFor();

  await page.getByRole("link", { name: "Topology" }).click();
  const picture = page.getByRole("group", { name: "Topology" });
  await picture.getByRole("link", { name: `Network ${MARKUP}, 10.5.0.0/24` }).waitFor();
  const [built] = await find("networks", { name: MARKUP });
  await make("port", { name: "latecomer", network_id: built.id, project_id });
  await picture.getByRole("link", { name: "Port latecomer" }).waitFor();
  await expectAccessible(page);

  await page.getByText("Outline").click();
  const below = (parent, name) => parent.getByRole("listitem").filter({ hasText: name });
  await below(below(below(page, "External network public"), /^Router edge/), `Network ${MARKUP}`)
    .getByRole("link", { name: "Port latecomer" })
    .click();
  await page.getByRole("region", { name: "Timeline" }).getByText("latecomer was created").waitFor();
});

test("a security group's rules are added and removed, and the trace follows them with no reload", async () => {
  const { id: network_id } = await network("lan", "10.7.0.0/24", { project_id });
  const page = await open("/security-groups");
  const dialog = page.getByRole("dialog");
  await press(page, "Create group");
  await dialog.getByLabel("Name").fill(MARKUP);
  await choose(page, "Project", "shop");
  await submit(page, "Create group");
  await press(page, "Add inbound rule");
  await dialog.getByLabel("Ports").fill("9000-80");
  await dialog.getByLabel("Address or range").fill("10.7.0.0/24");
  await press(dialog, "Add rule");
  await dialog.getByText("Give a port or a range").waitFor();
  await dialog.getByLabel("Ports").fill("8000-8080");
  await submit(page, "Add rule");
  await press(page, "Remove All traffic to Anywhere (IPv6)");
  await submit(page, "Remove");
  await page.getByRole("cell", { name: "TCP 8000–8080", exact: true }).waitFor();
  await expectAccessible(page);
  const [group] = await find("security-groups", { name: MARKUP });
  const rules = group.security_group_rules.toSorted((a, b) => a.direction.localeCompare(b.direction));
  expect(rules).toMatchObject([
    { direction: "egress", ethertype: "IPv4" },
    { protocol: "tcp", port_range_min: 8000, port_range_max: 8080, remote_ip_prefix: "10.7.0.0/24" },
  ]);

  const port = (name, ip_address) =>
    make("port", { name, network_id, project_id, fixed_ips: [{ ip_address }], security_groups: [group.id] });
  await Promise.all([port("client", "10.7.0.5"), port("server", "10.7.0.6")]);
  await page.getByRole("link", { name: "Packet trace" }).click();
  await choose(page, "From port", "client");
  await page.getByRole("combobox", { name: "To address" }).fill("serv");
  await page.getByRole("option", { name: "10.7.0.6" }).click();
  await page.getByLabel("Protocol").selectOption("TCP");
  await page.getByLabel("Port number").fill("8080");
  await page.getByLabel("Take every port as plugged in").check();
  await press(page, "Trace");
  const verdict = page.getByRole("status", { name: "Verdict" });
  await verdict.getByText("It arrives").waitFor();
  await page.getByRole("region", { name: "The way back" }).waitFor();
  expect(page.url()).toContain("to=10.7.0.6&protocol=tcp&port=8080");

  await rackwire.ok("DELETE", `/v2.0/security-group-rules/${rules[1].id}`);
  await verdict.getByText("It is stopped").waitFor();
  await verdict.getByText("onerror=alert(1)><b>").waitFor();
  await expectAccessible(page);
});

test("a project's member sees its address use, and is offered only what it may do", async () => {
  const project = await createProject(rackwire);
  const { name, password } = await createUser(rackwire, { project, roles: ["member"] });
  const own = await network("own", "10.8.0.0/29", { project_id: project.id });
  await make("port", { network_id: own.id, project_id: project.id });
  const page = await open("/networks", { user: name, password });
  await page.getByRole("row", { name: "own" }).getByText("2 of 5").waitFor();
  expect(await page.getByRole("table").getByRole("link").allTextContents()).toEqual(["own", "public"]);

  await page.getByRole("link", { name: "public" }).click();
  await page.getByText("0 on your ports").waitFor();
  expect(page.url()).toContain(outside.id);
  expect(await page.getByRole("button", { name: /Delete|Edit|Add / }).count()).toBe(0);
});
