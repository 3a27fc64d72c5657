/** Signing in, and the general pages. `shell.long.test.ts` has the slower cases. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { createProject, createUser } from "../support/identity.ts";
import { ADMIN_PASSWORD } from "../support/rackwire.ts";
import { expectAccessible, MARKUP, signIn, useConsole } from "./support/console.ts";

const { rackwire, open } = useConsole();

const button = (within, name) => within.getByRole("button", { name, exact: true });
const heading = (page, name) => page.getByRole("heading", { name, exact: true, level: 1 }).waitFor();
const panel = (page, name) => page.getByRole("region", { name });

async function act(page, subject, action) {
  await button(page, `Actions for ${subject}`).click();
  await page.getByRole("menuitem", { name: action, exact: true }).click();
  return page.getByRole("dialog");
}

test("a sign-in leads to the page asked for, outlasts a reload, and is revoked by signing out", async () => {
  const page = await open("/nowhere?a=1", { user: null });
  await signIn(page, "admin", "not it");
  await page.getByRole("alert").waitFor();
  await expectAccessible(page);
  await signIn(page, "admin", ADMIN_PASSWORD);
  await heading(page, "Page not found");

  const stream = page.waitForRequest(/events\/stream/);
  await page.reload();
  const auth = { "X-Auth-Token": (await stream).headers()["x-auth-token"] };
  const status = async () => (await rackwire.request("GET", "/v1/nodes", undefined, { auth })).status;
  await heading(page, "Page not found");
  expect(page.url()).toBe(`${rackwire.url}/console/nowhere?a=1`);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").innerText()).toBe("Go to the overview");

  expect(await status()).toBe(200);
  await button(page, "Account").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await heading(page, "Sign in to Rackwire");
  expect(await status()).toBe(401);
  expect(await page.evaluate("JSON.stringify([localStorage, sessionStorage])")).not.toContain("secret");
});

test("the overview and the events follow changes with no reload, and show markup as text", async () => {
  const page = await open("/");
  const attention = panel(page, "Needs attention");
  await attention.getByText("All is well").waitFor();

  const { uuid } = await rackwire.enrol({ name: "r1" });
  await rackwire.ok("PUT", "/v1/nodes/r1/maintenance", { reason: MARKUP });
  await attention.getByRole("link", { name: "r1 is in maintenance" }).getByText(MARKUP).waitFor();
  await page.getByRole("link", { name: "Machines 1 0 deployed" }).waitFor();
  await expectAccessible(page);
  await rackwire.ok("DELETE", "/v1/nodes/r1/maintenance");
  await attention.getByText("All is well").waitFor();

  await panel(page, "Recent activity").getByRole("button", { name: "baremetal.node.create.end" }).click();
  await page.getByRole("link", { name: "Its events" }).click();
  await heading(page, "Events");
  expect(await page.getByLabel("Resource").inputValue()).toBe(uuid);
  const rows = page.getByRole("main").getByRole("listitem");
  await expect.poll(() => rows.count()).toBe(3);

  await button(page, "Clear the filters").click();
  await page.getByRole("combobox", { name: "Type" }).pressSequentially("identity.project.*");
  await page.getByText("No event matches").waitFor();
  expect(new URL(page.url()).search).toBe("?type=identity.project.*");
  await createProject(rackwire, { name: `${MARKUP}1` });
  await rows.getByText(MARKUP).click();
  await expectAccessible(page);
});

test("an admin makes a project and a user, gives a role, and is asked before a deletion", async () => {
  const page = await open("/projects");
  const dialog = page.getByRole("dialog");
  await button(page, "New project").click();
  await dialog.getByLabel("Name").fill("admin");
  await button(dialog, "Create project").click();
  await dialog.getByRole("alert").waitFor();
  await dialog.getByLabel("Name").fill(MARKUP);
  await button(dialog, "Create project").click();
  await heading(page, MARKUP);

  await page.getByRole("link", { name: "Users" }).click();
  await button(page, "New user").click();
  await dialog.getByLabel("Name").fill("alice");
  await dialog.getByLabel("Password", { exact: true }).fill("her password");
  await button(dialog, "Create user").click();
  await heading(page, "alice");
  await button(page, "Give a role").click();
  for (const [name, option] of [
    ["Where", MARKUP],
    ["Role", "member"],
  ]) {
    await dialog.getByRole("combobox", { name }).click();
    await page.getByRole("option", { name: option, exact: true }).click();
  }
  await button(dialog, "Give the role").click();
  await panel(page, "Roles")
    .getByRole("row", { name: `${MARKUP} member` })
    .waitFor();
  await dialog.waitFor({ state: "detached" });
  await expectAccessible(page);
  const id = page.url().split("/").at(-1);
  expect((await rackwire.ok("GET", `/v3/role_assignments?user.id=${id}`)).role_assignments).toHaveLength(1);

  await act(page, "alice", "Delete");
  expect(await button(dialog, "Delete user").isDisabled()).toBe(true);
  await dialog.getByLabel("Type alice to confirm").fill("alice");
  await button(dialog, "Delete user").click();
  await heading(page, "Users");
  expect((await rackwire.request("GET", `/v3/users/${id}`)).status).toBe(404);
});

test("the line for a new bridge, pasted into a shell, connects it", async () => {
  const page = await open("/bridges");
  const dialog = page.getByRole("dialog");
  await button(page, "Add a bridge").click();
  await dialog.getByLabel("Name").fill("site-a");
  await dialog.getByLabel("BMC networks").fill("127.0.0.7/8");
  await dialog.getByLabel("Image sources").fill("http://127.0.0.1/it's/$HOME/");
  await button(dialog, "Add bridge").click();
  await dialog.getByText("127.0.0.7/8 is not an address").waitFor();
  await dialog.getByLabel("BMC networks").fill("127.0.0.0/8, ::1");
  await button(dialog, "Add bridge").click();
  const line = await dialog.getByText("mkdir").innerText();

  const cwd = mkdtempSync(join(tmpdir(), "rackwire-pasted-"));
  symlinkSync(join(inject("buildDirectory"), "rackwire-bridge.js"), join(cwd, "rackwire-bridge"));
  const shell = spawn("sh", ["-c", line], {
    cwd,
    detached: true,
    stdio: "ignore",
    env: { PATH: `${cwd}:${process.env.PATH}` },
  });
  onTestFinished(() => {
    process.kill(-shell.pid, "SIGKILL");
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  });
  await dialog.getByText("It has connected").waitFor();
  await button(dialog, "Done").click();

  await button(await act(page, "site-a", "Rotate the token"), "Rotate the token").click();
  await button(dialog, "Done").click();
  await page.getByRole("row", { name: "site-a Away" }).waitFor();
  await dialog.waitFor({ state: "detached" });
  await expectAccessible(page);
  await (await act(page, "site-a", "Revoke")).getByRole("textbox").fill("site-a");
  await button(dialog, "Revoke").click();
  await page.getByRole("row", { name: "site-a" }).waitFor({ state: "detached" });
});

test("a project's member is refused nothing, and manages its webhooks", async () => {
  const receiver = createServer((_request, response) => response.writeHead(503).end());
  onTestFinished(() => receiver.close().closeAllConnections());
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${receiver.address().port}/in`;
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { webhook_destinations: [url] });
  const { name, password } = await createUser(rackwire, { project: await createProject(rackwire) });

  const page = await open("/users", { user: null });
  const refused = [];
  page.on("response", (response) => response.status() >= 400 && refused.push(response.url()));
  await signIn(page, name, password);
  await page.getByText("The page needs a role on the system.").waitFor();
  expect(await page.getByRole("navigation").innerText()).not.toMatch(/Bridges|Guests|Users/);
  await page.getByRole("link", { name: "Overview", exact: true }).click();
  await page.getByText("All is well").waitFor();

  const dialog = page.getByRole("dialog");
  await page.getByRole("link", { name: "Webhooks", exact: true }).click();
  await button(page, "New webhook").click();
  await dialog.getByLabel("URL").fill(url);
  await dialog.getByLabel("Name").fill(MARKUP);
  await button(dialog, "Create webhook").click();
  await dialog.getByText(/^whsec_/).waitFor();
  await button(dialog, "Done").click();
  await page.getByRole("link", { name: MARKUP }).click();
  await button(page, "Send a test").click();
  await panel(page, "Deliveries")
    .getByRole("row", { name: /failed rackwire.webhook.test.*503/ })
    .waitFor();
  await expectAccessible(page);
  expect(refused).toEqual([]);
});
