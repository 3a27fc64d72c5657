import { expect, test } from "vitest";
import { clusterOf } from "../support/cluster.ts";
import { expectAccessible, MARKUP, useConsole } from "./support/console.ts";
import { choose, networksOf, press, submit } from "./support/networks.ts";

const { rackwire, open } = useConsole();
const cluster = clusterOf(rackwire);

/** Holds new jobs in the queue, until the function that it gives is called. */
async function holdJobs() {
  const rule = await rackwire.ok("POST", "/2/filters", { action: "PAUSE" });
  return () => rackwire.ok("DELETE", `/2/filters/${rule}`);
}

test("a guest is created while its job's log is written, and then migrated", async () => {
  await networksOf(rackwire).network(MARKUP, "10.5.0.0/24");
  await expect.poll(async () => (await cluster.get("/2/nodes")).length).toBe(3);
  const page = await open("/guests");
  const dialog = page.getByRole("dialog");
  await press(page, "Create guest");
  await dialog.getByLabel("Name").fill("web");
  await dialog.getByLabel("Storage").selectOption("No disk");
  await dialog.getByLabel("vCPUs").fill("999");
  await dialog.getByLabel("Memory").fill("0.25");
  await choose(page, "Network", MARKUP);
  await dialog.getByLabel("Address").fill("10.5.0.77");
  await press(dialog, "Create guest");
  await dialog.getByRole("alert").waitFor();
  await expectAccessible(page);

  const release = await holdJobs();
  await dialog.getByLabel("vCPUs").fill("2");
  await submit(page, "Create guest");
  const log = page.getByRole("log");
  await log.getByText("In the queue").waitFor();
  await release();
  await log.getByText("Selected nodes for instance web").waitFor();
  await log.getByText("Done.").waitFor();
  const made = await cluster.get("/2/instances/web");
  expect(made).toMatchObject({
    status: "running",
    beparams: { vcpus: 2, maxmem: 256 },
    "nic.ips": ["10.5.0.77"],
  });

  await page.getByRole("link", { name: "Open guest" }).click();
  await page.getByRole("link", { name: MARKUP }).waitFor();
  const target = made.pnode === "node3" ? "node2" : "node3";
  await press(page, "Migrate");
  await choose(page, "New host", target);
  await submit(page, "Migrate");
  await log.getByText(`migrating instance to ${target}`).waitFor();
  await page.getByRole("region", { name: "Details" }).getByRole("link", { name: target }).waitFor();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Hosts" }).click();
  const host = page.getByRole("region", { name: target });
  await host.getByText(/^256 MiB of/).waitFor();
  await host.getByText("2 of 64").waitFor();
  await expectAccessible(page);
});

test("a queued job is cancelled, and a guest is deleted only once its name is typed", async () => {
  await cluster.create("spare");
  const release = await holdJobs();
  const page = await open("/jobs?show=unfinished");
  await page.getByText("Every job has ended").waitFor();
  const id = await rackwire.ok("PUT", "/2/instances/spare/shutdown");
  await press(page.getByRole("row", { name: "Stop spare" }), `Cancel job ${id}`);
  await submit(page, "Cancel the job");
  expect((await cluster.ended(id)).status).toBe("canceled");
  await release();

  await page.getByRole("link", { name: "Guests" }).click();
  await press(page, "Actions for spare");
  await page.getByRole("menuitem", { name: "Delete" }).click();
  expect(await page.getByRole("dialog").getByRole("button", { name: "Delete" }).isDisabled()).toBe(true);
  await page.getByLabel("Type spare to confirm").fill("spare");
  await submit(page, "Delete");
  await page.getByRole("link", { name: "spare" }).waitFor({ state: "detached" });
  expect((await rackwire.request("GET", "/2/instances/spare")).status).toBe(404);
});
