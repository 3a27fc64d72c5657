/** Hosts with bridges of their own, which install cloud images and can be lost. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { BridgeProcess } from "../support/bridge-process.ts";
import { clusterOf } from "../support/cluster.ts";
import { expectAccessible, useConsole } from "./support/console.ts";
import { press, submit } from "./support/networks.ts";

const { rackwire, open } = useConsole(["--no-demo", "--no-bridge"]);
const cluster = clusterOf(rackwire);
const folder = mkdtempSync(join(tmpdir(), "rackwire-hosts-"));
const bridges = {};

beforeAll(async () => {
  for (const [at, name] of ["east", "west"].entries()) {
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name });
    const hypervisor = {
      name,
      address: `127.0.0.${at + 1}`,
      hypervisors: ["fake"],
      built_in_oses: ["cloud-image", "noop"],
      file_storage_paths: [{ path: "/srv/ganeti/file-storage", kept_in: join(folder, name) }],
    };
    const allow = { image_sources: [`file://${folder}/`] };
    bridges[name] = await new BridgeProcess({
      url: rackwire.url,
      token,
      hardware_types: [],
      allow,
      hypervisor,
    }).start();
  }
  await vi.waitUntil(async () => (await cluster.get("/2/nodes")).length === 2, { timeout: 30_000 });
});

afterAll(async () => {
  for (const bridge of Object.values(bridges)) await bridge.stop();
  rmSync(folder, { recursive: true });
});

test("a guest is made from a cloud image, and its user data is not shown again", async () => {
  writeFileSync(join(folder, "disk.raw"), Buffer.alloc(4096, 1));
  const page = await open("/guests");
  await press(page, "Create guest");
  await page.getByRole("dialog").getByLabel("Name").fill("cloudy");
  await page.getByLabel("Image URL").fill(`file://${folder}/disk.raw`);
  await page.getByLabel("SSH keys").fill("ssh-ed25519 AAAA");
  await page.getByLabel("User data").fill("#cloud-config\npassword: swordfish");
  await page.getByLabel("Disk, GiB").fill("1");
  await expectAccessible(page);
  await submit(page, "Create guest");
  await page.getByRole("log").getByText("Done.").waitFor();
  const guest = await cluster.get("/2/instances/cloudy");
  expect(guest).toMatchObject({ os: "cloud-image", custom_osparams: { ssh_keys: "ssh-ed25519 AAAA" } });
  const job = await cluster.get(`/2/jobs/${page.url().split("/").at(-1)}`);
  expect(job.ops[0].osparams_private).toHaveProperty("user_data");
  expect(JSON.stringify([guest, job])).not.toContain("swordfish");
});

test("the guest of a lost host is failed over only on the operator's word", async () => {
  await cluster.create("stranded", { pnode: "east" });
  const page = await open("/guests/stranded");
  await page.getByText("Running", { exact: true }).waitFor();
  await bridges.east.kill("SIGTERM");
  await page.getByText("Host away").waitFor();
  await page.getByRole("link", { name: "east" }).click();
  await page.getByRole("region", { name: "east" }).getByText("Not connected").waitFor();
  await press(page, "Actions for east");
  await page.getByRole("menuitem", { name: "Mark offline" }).click();
  await submit(page, "Mark offline");
  await page.goBack();
  await page.getByText("Host offline").waitFor();

  await press(page, "Actions for stranded");
  await page.getByRole("menuitem", { name: "Fail over" }).click();
  const dialog = page.getByRole("dialog");
  await press(dialog, "Fail over");
  await dialog.getByRole("alert").waitFor();
  await expectAccessible(page);
  await dialog.getByLabel("I have made sure that east is off").check();
  await submit(page, "Fail over");
  await expect
    .poll(() => cluster.get("/2/instances/stranded"))
    .toMatchObject({ pnode: "west", status: "running" });
});
