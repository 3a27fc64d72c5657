/** Sessions that end, servers that go away, and the other ways of signing in. */
import { afterAll, describe, expect, test } from "vitest";
import { inProject, inSystem, MockKeystone } from "../src/identity/outside/mock-keystone.ts";
import { clusterOf, creation } from "../support/cluster.ts";
import { createProject, createUser } from "../support/identity.ts";
import { PHONE } from "./support/browser.ts";
import { expectAccessible, signIn, useConsole } from "./support/console.ts";

const button = (within, name) => within.getByRole("button", { name, exact: true });
const heading = (page, name) => page.getByRole("heading", { name, exact: true, level: 1 }).waitFor();
const connection = (page, state) => page.getByLabel("Connection").getByText(state, { exact: true }).waitFor();

async function choose(page, menu, item) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item, exact: true }).click();
}

describe("with the embedded identity API", () => {
  const { rackwire, open } = useConsole();
  const newAdmin = () => createUser(rackwire, { system: true, roles: ["admin"] });
  const openAs = (path, { name, password }) => open(path, { user: name, password });

  test("the scope is switched by keyboard, in one tab alone, and signing out ends every tab", async () => {
    const page = await open("/bridges");
    const other = await page.context().newPage();
    await other.goto("/console/bridges");
    await heading(other, "Bridges");

    await button(page, "Scope: Whole system").press("Enter");
    await page.getByLabel("Find a project").and(page.locator(":focus")).pressSequentially("adm");
    await page.locator("[data-combobox-selected]", { hasText: "admin" }).waitFor();
    await expectAccessible(page);
    await page.keyboard.press("Enter");
    await heading(page, "Outside this project");
    await other.reload();
    await heading(other, "Bridges");
    await button(page, "Switch to the whole system").click();
    await heading(page, "Bridges");

    await button(page, "Account").click();
    await expectAccessible(page);
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await heading(other, "Sign in to Rackwire");
  });

  test("a project can be named at sign-in, and outlasts being renamed", async () => {
    const project = await createProject(rackwire);
    const { name, password } = await createUser(rackwire, { project });
    const page = await open("/", { user: null });
    await button(page, "Choose a project or domain").click();
    await page.getByLabel("Project").fill("admin");
    await signIn(page, name, password);
    await page.getByText("You have no role in a project named admin.").waitFor();
    await page.getByLabel("Project").fill(project.name);
    await signIn(page, name, password);
    await button(page, `Scope: ${project.name}`).waitFor();
    await rackwire.ok("PATCH", `/v3/projects/${project.id}`, { project: { name: "renamed" } });
    await button(page, "Scope: renamed").waitFor();
    await connection(page, "Live");
  });

  test("a revoked session asks for the password over the page, and loses nothing that was typed", async () => {
    const user = await newAdmin();
    const page = await openAs("/projects", user);
    await button(page, "New project").click();
    await page.getByRole("dialog").getByLabel("Name").fill("half-typed");
    await rackwire.ok("PATCH", `/v3/users/${user.id}`, { user: { password: "another" } });
    const renewal = page.getByRole("dialog", { name: "Your session has ended" });
    await renewal.getByLabel("Password", { exact: true }).click();
    await page.keyboard.type("another\n");
    await renewal.waitFor({ state: "detached" });
    await button(page, "Create project").click();
    await heading(page, "half-typed");
    await connection(page, "Live");
  });

  test("a session offers to go on before it ends, and says so if it has ended meanwhile", async () => {
    const user = await newAdmin();
    const page = await open("/", { user: null });
    await page.clock.install();
    await page.reload();
    await signIn(page, user.name, user.password);
    await heading(page, "Overview");
    await page.clock.fastForward("57:00");
    await button(page, "Stay signed in").click();
    await page.getByLabel("Password", { exact: true }).fill(user.password);
    await button(page, "Sign in").click();
    await button(page, "Stay signed in").waitFor({ state: "detached" });
    await page.clock.fastForward("01:01:00");
    await page.getByRole("dialog", { name: "Your session has ended" }).waitFor();
    await page.reload();
    await page.getByText("Sign in to go on where you were.").waitFor();
    expect(await page.getByLabel("User name").inputValue()).toBe(user.name);
  });

  test("a 401 never makes the browser ask for a password itself", async () => {
    const page = await open("/", { user: null });
    const protocol = await page.context().newCDPSession(page);
    const challenges = [];
    protocol.on("Fetch.requestPaused", ({ requestId }) =>
      protocol.send("Fetch.continueRequest", { requestId }).catch(() => {}),
    );
    protocol.on("Fetch.authRequired", ({ requestId, request }) => {
      challenges.push(new URL(request.url).pathname);
      return protocol.send("Fetch.continueWithAuth", {
        requestId,
        authChallengeResponse: { response: "CancelAuth" },
      });
    });
    await protocol.send("Fetch.enable", { handleAuthRequests: true });
    await signIn(page, "nobody", "wrong");
    await page.getByRole("alert").waitFor();
    // An ordinary fetch does make it ask.
    await page.evaluate('fetch("/v1/chassis").then(() => {})');
    expect(challenges).toEqual(["/v1/chassis"]);
  });

  test("OVN's drift and its stop need attention", async () => {
    const page = await open("/");
    const status = {
      ...(await rackwire.ok("GET", "/rackwire/v1/ovn")),
      attached: true,
      state: "writing",
      repairs: 1,
    };
    status.last_repairs = [{ at: new Date().toISOString(), action: "update", table: "ACL", key: "a1" }];
    await page.route("**/rackwire/v1/ovn", (route) => route.fulfill({ json: status }));
    await page.reload();
    await page.getByText("OVN drifted, and was repaired").waitFor();
    Object.assign(status, { state: "halted", problem: "The mark is another deployment's." });
    await page.reload();
    await page.getByRole("link", { name: "OVN has stopped" }).click();
    await page.getByText("rackwire ovn accept").waitFor();
    await expectAccessible(page);
  });

  test("users change their own password and stay signed in", async () => {
    const user = await newAdmin();
    const page = await openAs("/projects", user);
    await choose(page, "Account", "Change password");
    await page.getByLabel("Current password").fill(user.password);
    for (const label of ["New password", "Repeat it"]) await page.getByLabel(label).fill("a newer one");
    await button(page, "Change password").click();
    await page.getByText("Your password is changed.").waitFor();
    await page.getByRole("link", { name: (await createProject(rackwire)).name }).waitFor();
    expect(await page.getByRole("dialog").count()).toBe(0);
  });

  test("a user is edited, given a password, disabled, and has a role taken away", async () => {
    const user = await createUser(rackwire, {
      name: "bob",
      email: "old@example.com",
      system: true,
      roles: ["reader"],
    });
    const page = await open(`/users/${user.id}`);
    const dialog = page.getByRole("dialog");
    const submit = async (label) => {
      await button(dialog, label).click();
      await dialog.waitFor({ state: "detached" });
    };
    await choose(page, "Actions for bob", "Edit");
    await dialog.getByLabel("Description").fill("On call");
    await rackwire.ok("PATCH", `/v3/users/${user.id}`, { user: { email: "new@example.com" } });
    await submit("Save");
    await choose(page, "Actions for bob", "Set password");
    for (const label of ["New password", "Repeat it"]) await dialog.getByLabel(label).fill("given");
    await submit("Set password");

    const reader = await openAs("/users", { name: "bob", password: "given" });
    await reader.getByRole("link", { name: "bob" }).waitFor();
    expect(await reader.getByRole("button", { name: /New user|Actions for/ }).count()).toBe(0);

    await page.getByRole("button", { name: "Remove reader of bob" }).click();
    await submit("Remove the role");
    await page.getByText("No roles yet").waitFor();
    await choose(page, "Actions for bob", "Disable");
    await submit("Disable");
    expect((await rackwire.ok("GET", `/v3/users/${user.id}`)).user).toMatchObject({
      description: "On call",
      email: "new@example.com",
      enabled: false,
    });
  });

  test("a create whose answer is lost is sent again, and makes one object", async () => {
    const page = await open("/projects");
    let sent = 0;
    await page.route("**/v3/projects", async (route) => {
      if (route.request().method() !== "POST" || ++sent > 1) return route.continue();
      await route.fetch();
      await route.abort();
    });
    await button(page, "New project").click();
    await page.getByRole("dialog").getByLabel("Name").fill("once");
    await button(page, "Create project").click();
    await heading(page, "once");
    expect(sent).toBe(2);
  });

  test("a list follows every page, and keeps its order and page in the URL", async () => {
    for (let number = 1; number <= 55; number++) await createProject(rackwire, { name: `many-${number}` });
    const page = await open("/", { user: null });
    await page.route("**/v3/projects", (route) =>
      route.continue({ url: `${route.request().url()}?limit=20` }),
    );
    await page.goto("/console/projects?q=many");
    const { name, password } = await newAdmin();
    await signIn(page, name, password);
    await button(page, "Name").click();
    await button(page, "Name").click();
    await button(page, "2").click();
    await page.getByText("51–55 of 55").waitFor();
    await page.reload();
    await page.getByText("51–55 of 55").waitFor();
    expect(await page.getByRole("table").getByRole("link").allInnerTexts()).toEqual(
      [5, 4, 3, 2, 1].map((number) => `many-${number}`),
    );
  });

  test("on a phone the navigation opens from a button, and a chosen theme is kept", async () => {
    const page = await open("/");
    await page.setViewportSize(PHONE);
    await page.getByRole("navigation").waitFor({ state: "hidden" });
    await button(page, "Navigation").click();
    await page.getByRole("link", { name: "Users" }).click();
    await heading(page, "Users");
    await page.getByRole("navigation").waitFor({ state: "hidden" });
    await page.locator("main:focus").waitFor();
    await choose(page, "Account", "Dark");
    await page.reload();
    await page.locator("html[data-mantine-color-scheme=dark]").waitFor();
  });

  test("after an outage the page says so, and then catches up", async () => {
    const page = await open("/projects");
    await connection(page, "Live");
    await page.route("**/events/stream*", (route) => route.abort());
    await rackwire.kill();
    await connection(page, "Reconnecting");
    await rackwire.start();
    const { name } = await createProject(rackwire, { name: "a-missed" });
    await page.getByLabel("Search projects").fill(name);
    await page.getByText("No project matches").waitFor();
    await page.unrouteAll();
    await page.getByRole("link", { name }).waitFor();
    await connection(page, "Live");
  });

  test("when its cursor has aged out, a tab reads everything again", async () => {
    const page = await open("/projects?q=unheard");
    await page.getByText("No project matches").waitFor();
    await page.route("**/events/stream?after=*", async (route) => {
      await createProject(rackwire, { name: "unheard" });
      await route.continue({ url: `${rackwire.url}/rackwire/v1/events/stream?after=999999999` });
    });
    // It makes the tab open its stream anew.
    await page.evaluate('document.dispatchEvent(new Event("visibilitychange"))');
    await page.getByRole("link", { name: "unheard" }).waitFor();
    await connection(page, "Live");
  });

  test("the overview tells of a failed job and an offline host, and of what it could not check", async () => {
    const page = await open("/");
    const attention = page.getByRole("region", { name: "Needs attention" });
    await attention.getByText("All is well").waitFor();
    const cluster = clusterOf(rackwire);
    await cluster.job("POST", "/2/instances", creation("huge", { beparams: { memory: 2 ** 30 } }));
    await attention.getByText(/^Job \d+ failed: .*huge/).waitFor();
    await cluster.run("PUT", "/2/nodes/node3/role?force=1&auto-promote=1", '"offline"');
    await attention.getByText("Host node3 is offline").waitFor();
    await page.route("**/v1/nodes?*", (route) => route.abort());
    await page.reload();
    await attention.getByText("The machines could not be checked").waitFor();
  });
});

describe("with --auth noauth", () => {
  const { rackwire, open } = useConsole(["--no-demo", "--auth", "noauth"]);

  test("there is no sign-in, and pages are live", async () => {
    const page = await open("/", { user: null });
    await page.getByText("All is well").waitFor();
    await page.getByRole("link", { name: "Projects" }).click();
    await page.getByRole("link", { name: (await createProject(rackwire)).name }).waitFor();
  });
});

describe("with an outside Keystone", async () => {
  const keystone = await new MockKeystone().start();
  afterAll(() => keystone.stop());
  const { open } = useConsole(["--no-demo", "--keystone-url", keystone.url]);

  test.each([
    ["The whole system", inSystem],
    ["The project p1", inProject("p1")],
  ])("a pasted token signs in: %s", async (description, scope) => {
    const page = await open("/", { user: null });
    const token = keystone.issue(scope, ["admin", "member", "reader"]);
    await page.getByLabel("Token").fill(token);
    await button(page, "Sign in").click();
    await page.getByText(description).waitFor();
    await page.getByText("All is well").waitFor();
    keystone.tokens.delete(token);
    await page.getByRole("dialog", { name: "Your session has ended" }).waitFor();
  });
});
