import { beforeAll, expect, test, vi } from "vitest";
import { clusterOf } from "../support/cluster.ts";
import { createUser } from "../support/identity.ts";
import { expectAccessible, MARKUP, useConsole } from "./support/console.ts";
import { audit, choose, networksOf, press, submit } from "./support/networks.ts";

const { rackwire, open } = useConsole();
const cluster = clusterOf(rackwire);
const statusOf = async (name) => (await cluster.get(`/2/instances/${name}`)).status;

async function act(page, subject, item) {
  await press(page, `Actions for ${subject}`);
  await page.getByRole("menuitem", { name: item }).click();
}

beforeAll(async () => {
  const { id } = await networksOf(rackwire).network(MARKUP, "10.5.0.0/24");
  await vi.waitUntil(async () => (await cluster.get("/2/nodes")).length === 3, { timeout: 30_000 });
  await cluster.create("web.example.com", { pnode: "node1", nics: [{ network: id }] });
  await cluster.failure("PUT", "/2/instances/web/migrate", { target_node: MARKUP });
});

test.each([
  ["/guests", ["Create guest"]],
  ["/guests/web", ["Stop", "Migrate"]],
  ["/guests/web?tab=console", []],
  ["/guests/web?tab=jobs", []],
  ["/guests/web?tab=timeline", []],
  ["/guests/unknown", []],
  ["/hosts", []],
  ["/jobs", []],
  ["/jobs/1", []],
  ["/jobs/2", []],
])("%s and its dialogs are accessible, fit a phone, and keep markup as text", async (path, buttons) => {
  await audit(await open(path), buttons);
});

test("a guest is rebooted, stopped, started and failed over", async () => {
  await cluster.create("db", { pnode: "node1" });
  const page = await open("/guests/db");
  const done = (title) => page.getByText(`${title} db: done.`).waitFor();
  await act(page, "db", "Reboot");
  await submit(page, "Reboot");
  await done("Reboot");
  await press(page, "Stop");
  await submit(page, "Stop");
  await done("Stop");
  expect(await statusOf("db")).toBe("ADMIN_down");
  await press(page, "Start");
  await done("Start");
  await act(page, "db", "Fail over");
  await choose(page, "New host", "node2");
  await expectAccessible(page);
  await submit(page, "Fail over");
  await done("Fail over");
  expect(await cluster.get("/2/instances/db")).toMatchObject({ status: "running", pnode: "node2" });
  await act(page, "db", "Power off");
  await submit(page, "Power off");
  await expect.poll(() => statusOf("db")).toBe("ADMIN_down");
});

test("a guest with a local disk is offered no move", async () => {
  const page = await open("/guests");
  await press(page, "Create guest");
  await page.getByRole("dialog").getByLabel("Name").fill("Pinned");
  await page.getByLabel("Disk, GiB").fill("1");
  await choose(page, "Host", "node3");
  await submit(page, "Create guest");
  await page.getByRole("log").getByText("Done.").waitFor();
  expect(await cluster.get("/2/instances/pinned")).toMatchObject({ pnode: "node3", "disk.sizes": [1024] });
  await page.getByRole("link", { name: "Open guest" }).click();
  await press(page, "Actions for pinned");
  await expect
    .poll(() => page.getByRole("menuitem").allTextContents())
    .toEqual(["Reboot", "Power off", "Delete"]);
});

test("a host is drained, emptied, marked offline and returned to service", async () => {
  const page = await open("/hosts");
  const host = page.getByRole("region", { name: "node1" });
  await act(page, "node1", "Drain");
  await host.getByText("Drained").waitFor();
  await act(page, "node1", "Move its guests off");
  await submit(page, "Move them");
  await page.getByRole("row", { name: "Migrate web.example.com" }).getByText("Done").waitFor();
  await page.goBack();
  await host.getByRole("link", { name: "0 guests" }).waitFor();
  await act(page, "node1", "Mark offline");
  await submit(page, "Mark offline");
  await host.getByText("Offline").waitFor();
  await act(page, "node1", "Return to service");
  await host.getByText("In service").waitFor();
});

test("the system's reader follows guests and jobs, and is offered no change", async () => {
  const { name, password } = await createUser(rackwire, { system: true, roles: ["reader"] });
  const page = await open("/guests", { user: name, password });
  await page.getByRole("link", { name: "web.example.com" }).click();
  await page.getByRole("log").waitFor();
  expect(await page.getByRole("button", { name: /Stop|Migrate|Actions/ }).count()).toBe(0);
});
