import { beforeAll, expect, test } from "vitest";
import { DESKTOP, PHONE, settle } from "./support/browser.ts";
import { MARKUP, useConsole } from "./support/console.ts";
import { audit, choose, networksOf, press, submit } from "./support/networks.ts";

const { rackwire, open } = useConsole();
const { make, find, network } = networksOf(rackwire);
const ids = {};
let owned;

const attach = (router, body) => rackwire.ok("PUT", `/v2.0/routers/${router.id}/add_router_interface`, body);

beforeAll(async () => {
  const outside = await network("public", "203.0.113.0/24", { "router:external": true });
  owned = { project_id: outside.project_id };
  const marked = { ...owned, name: MARKUP, description: MARKUP };
  const inside = await network(MARKUP, "10.1.0.0/24", marked);
  const router = await make("router", { ...marked, external_gateway_info: { network_id: outside.id } });
  await attach(router, { subnet_id: inside.subnet.id });
  const group = await make("security_group", marked);
  await make("security_group_rule", {
    ...owned,
    description: MARKUP,
    security_group_id: group.id,
    direction: "ingress",
    remote_group_id: group.id,
  });
  const port = await make("port", { ...marked, network_id: inside.id, security_groups: [group.id] });
  await make("floatingip", { ...owned, description: MARKUP, floating_network_id: outside.id });
  const bare = await make("router", { ...owned, name: "bare" });
  Object.assign(ids, {
    outside: outside.id,
    network: inside.id,
    router: router.id,
    bare: bare.id,
    group: group.id,
    port: port.id,
  });
});

test.each([
  ["/topology", []],
  ["/topology?view=outline", []],
  ["/networks", ["Create network"]],
  ["/networks/:network", ["Edit", "Delete", "Add subnet", "Add port"]],
  ["/networks/ports/:port", ["Change groups"]],
  ["/routers", ["Create router"]],
  ["/routers/:router", ["Attach subnet", "Detach", "Remove gateway"]],
  ["/routers/:bare", ["Set gateway"]],
  ["/floating-ips", ["Allocate", "Associate", "Release"]],
  ["/security-groups", ["Create group"]],
  ["/security-groups/:group", ["Add inbound rule", "Remove"]],
  ["/trace", []],
  ["/trace?from=:port&to=203.0.113.99", []],
  ["/networks/unknown", []],
])("%s and its dialogs are accessible, fit a phone, and keep markup as text", async (path, buttons) => {
  await audit(await open(path.replace(/:(\w+)/, (_, name) => ids[name])), buttons);
});

test("a floating IP is allocated, associated, disassociated and released", async () => {
  const page = await open("/floating-ips?q=storefront");
  await press(page, "Allocate floating IP");
  await choose(page, "External network", "public");
  await page.getByLabel("Description").fill("storefront");
  await submit(page, "Allocate");
  const now = async () => (await find("floatingips", { description: "storefront" }))[0];
  const { floating_ip_address: address } = await now();
  await press(page, `Associate ${address}`);
  await choose(page, "Port", MARKUP);
  await submit(page, "Associate");
  expect((await now()).port_id).toBe(ids.port);
  await press(page, `Disassociate ${address}`);
  await submit(page, "Disassociate");
  expect((await now()).port_id).toBeNull();
  await press(page, `Release ${address}`);
  await submit(page, "Release");
  expect(await now()).toBeUndefined();
});

test("a VLAN network gets an IPv6 subnet and a port, is edited, and is deleted only once it is unused", async () => {
  const page = await open("/networks");
  const dialog = page.getByRole("dialog");
  await press(page, "Create network");
  await dialog.getByLabel("Name").fill("rack");
  await dialog.getByLabel("Carried on").selectOption("A VLAN");
  await dialog.getByLabel("Physical network").fill("public");
  await dialog.getByLabel("VLAN ID").fill("120");
  await dialog.getByLabel("With a subnet").uncheck();
  await submit(page, "Create network");
  await page.getByText("VLAN 120 on public").waitFor();
  await press(page, "Add subnet");
  await dialog.getByLabel("Address range").fill("fd00:7::/64");
  await submit(page, "Add subnet");
  await press(page, "Add port");
  await dialog.getByLabel("Name").fill("probe");
  await dialog.getByLabel("Address").fill("fd00:7::99");
  await submit(page, "Add port");
  await page.getByText("1 of 2⁶⁴").waitFor();
  await press(page, "Edit");
  await dialog.getByLabel("Name").fill("rack-7");
  await submit(page, "Save");
  await page.getByRole("heading", { name: "rack-7" }).waitFor();
  await press(page, "Delete");
  await press(dialog, "Delete");
  await dialog.getByRole("alert").getByText("in use").waitFor();
  await submit(page, "Cancel");

  await page.getByRole("link", { name: "probe" }).click();
  await press(page, "Change groups");
  await choose(page, "Security groups", MARKUP);
  await dialog.getByRole("heading").click();
  await submit(page, "Save");
  expect((await find("ports", { name: "probe" }))[0].security_groups).toContain(ids.group);
  await press(page, "Delete");
  await submit(page, "Delete");
  await page.getByRole("heading", { name: "rack-7" }).waitFor();
  await press(page, "Delete");
  await submit(page, "Delete");
  await page.getByRole("heading", { name: "Networks" }).waitFor();
  expect(await find("networks", { name: "rack-7" })).toEqual([]);
});

test("a router gets and loses a gateway, and a subnet is detached", async () => {
  const { subnet } = await network("annex", "10.2.0.0/24");
  await attach({ id: ids.bare }, { subnet_id: subnet.id });
  const page = await open(`/routers/${ids.bare}`);
  await press(page, "Set gateway");
  await choose(page, "External network", "public");
  await submit(page, "Set gateway");
  expect((await find("routers", { id: ids.bare }))[0].external_gateway_info.network_id).toBe(ids.outside);
  await press(page, "Remove gateway");
  await submit(page, "Remove");
  await press(page, "Detach 10.2.0.0/24");
  await submit(page, "Detach");
  await page.getByText("No subnets attached").waitFor();
  expect(await find("ports", { device_id: ids.bare })).toEqual([]);
});

test("with dozens of networks no two boxes overlap at any width, and a search keeps the way to its match", async () => {
  const routers = [];
  for (const name of ["r0", "r1", "r2"])
    routers.push(
      await make("router", { ...owned, name, external_gateway_info: { network_id: ids.outside } }),
    );
  for (let at = 0; at < 48; at++) {
    const { id: network_id, subnet } = await network(`tenant-${at}`, `10.100.${at}.0/24`, owned);
    await attach(routers[at % 3], { subnet_id: subnet.id });
    if (at % 10 > 0) continue;
    await attach(routers[(at + 1) % 3], { port_id: (await make("port", { ...owned, network_id })).id });
    await rackwire.ok("POST", "/v2.0/ports", { ports: Array(6).fill({ ...owned, network_id }) });
  }
  const page = await open("/topology");
  const picture = page.getByRole("group", { name: "Topology" });
  await expect.poll(() => picture.getByRole("link", { name: "Network tenant-" }).count()).toBe(48);
  expect(await picture.getByRole("link", { name: "3 more ports" }).count()).toBe(5);
  for (const size of [PHONE, DESKTOP]) {
    await page.setViewportSize(size);
    const boxes = () =>
      picture
        .getByRole("link")
        .evaluateAll((links) => links.map((link) => link.getBoundingClientRect().toJSON()));
    await settle(page);
    await expect.poll(async () => (await boxes()).every(({ right }) => right <= size.width)).toBe(true);
    const all = await boxes();
    const meet = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(all.filter((a) => all.some((b) => meet(a, b)))).toEqual([]);
  }

  await page.getByRole("searchbox").fill("10.100.47.");
  const labels = () =>
    picture
      .getByRole("link")
      .evaluateAll((links) => links.map((link) => link.querySelector("title").textContent.split(",")[0]));
  await expect.poll(labels).toEqual(["External network public", "Router r2", "Network tenant-47"]);
  await picture.getByRole("link", { name: "Router r2" }).press("Enter");
  await page.getByRole("heading", { name: "r2" }).waitFor();
}, 300_000);
