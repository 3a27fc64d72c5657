import { beforeAll, describe, expect, test } from "vitest";
import { createProject, createUser } from "../support/identity.ts";
import { expectAccessible, MARKUP, useConsole } from "./support/console.ts";
import { button, choose, faultOf, names, region, row, simulated } from "./support/machines.ts";

describe("with the simulated rack", () => {
  const { rackwire, open } = useConsole([]);
  const node = (name) => rackwire.ok("GET", `/v1/nodes/${name}`);

  test("machines in different states are deployed together, and each has its own result", async () => {
    await rackwire.provision("sim-2", "manage");
    await rackwire.ok("PATCH", "/v1/nodes/sim-3", [
      { op: "add", path: "/driver_info/redfish_password", value: "wrong" },
    ]);
    // An earlier image's hash would win over the new checksum.
    await rackwire.ok("PATCH", "/v1/nodes/sim-1", [
      { op: "add", path: "/instance_info/image_os_hash_algo", value: "md5" },
      { op: "add", path: "/instance_info/image_os_hash_value", value: "0".repeat(32) },
    ]);
    await rackwire.ok("PUT", "/v1/nodes/sim-4/maintenance", {});
    const { image_source, image_checksum } = (await node("sim-1")).instance_info;
    const page = await open("/machines?q=sim-");
    const dialog = page.getByRole("dialog");
    await page.getByLabel("Select sim-1").click();
    await page.getByLabel("Select sim-4").click({ modifiers: ["Shift"] });
    await button(page, "Deploy").click();
    await dialog.getByText("Left out: sim-4 is in maintenance.").waitFor();
    await dialog.getByText("Check the BMC (2 machines)").waitFor();
    await expectAccessible(page);
    await dialog.getByLabel("Image URL").fill(image_source);
    await dialog.getByLabel("Checksum").fill(image_checksum);
    await dialog.getByLabel("may be destroyed").check();
    await button(dialog, "Deploy").click();

    // The run goes on while another section is shown.
    await page.getByRole("link", { name: "Networks" }).first().click();
    await expect.poll(async () => (await node("sim-2")).provision_state, { timeout: 90_000 }).toBe("active");
    await page.goBack();
    const run = region(page, "Deploy 3 machines");
    await run.getByText("1 failed, 2 done").waitFor({ timeout: 90_000 });
    await row(page, "sim-1").getByText("Active").waitFor();
    expect(simulated(rackwire).map(({ disk }) => disk.state)).toEqual([
      "written",
      "written",
      "blank",
      "blank",
    ]);
    await button(run, "Details").click();
    await button(run, "Select the failed").click();
    await page.getByText("1 selected").waitFor();
    await expectAccessible(page);
  });

  test("a deployed machine takes typing and a long paste, and a failed rebuild names its step", async () => {
    const page = await open("/machines/sim-1?tab=console");
    const dialog = page.getByRole("dialog");
    await expectAccessible(page);
    await button(page, "Connect").click();
    const screen = page.locator(".xterm-rows");
    await screen.getByText("sim-1#").waitFor();
    await page.keyboard.insertText(`${"\x01".repeat(1_200_000)}\r`);
    await page.keyboard.type("uname\n");
    await screen.getByText("Rackwire's simulated image").waitFor();
    await page.keyboard.press("Control+]");
    await page.keyboard.press("Enter");
    await page.getByText("Disconnected").waitFor();
    await button(page, "Reconnect").click();
    await page.getByText("Connected", { exact: true }).waitFor();
    await rackwire.ok("PUT", "/v1/nodes/sim-1/states/console", { enabled: false });
    await page.getByText("The console has been disabled.").waitFor();

    await page.getByRole("tab", { name: "Overview" }).click();
    await choose(page, "Actions", /^Rebuild/);
    await dialog.getByLabel("Checksum").fill("0".repeat(64));
    await dialog.getByLabel("may be destroyed").check();
    await button(dialog, "Rebuild").click();
    await region(page, "Last error").getByText("checksum").waitFor();
    await page.getByText("Deployment stopped at: Download and verify the image").waitFor();
    await expectAccessible(page);

    await choose(page, "Actions", /^Undeploy/);
    await button(dialog, "Undeploy").click();
    await page.getByText("Undeploy sim-1: done.").waitFor({ timeout: 90_000 });
    expect(simulated(rackwire)[0]).toMatchObject({ power: "off", disk: { state: "erased" } });
  });

  test("a deployment that cannot work is refused before any disk is erased", async () => {
    const { driver_info, instance_info } = await node("sim-4");
    await rackwire.enrol({
      name: "portless",
      driver: "redfish",
      instance_info,
      driver_info: { redfish_address: driver_info.redfish_address },
    });
    const page = await open("/machines/portless");
    const dialog = page.getByRole("dialog");
    await button(page, "Deploy").click();
    await dialog.getByLabel("may be destroyed").check();
    await button(dialog, "Deploy").click();
    await dialog.getByRole("alert").getByText(/port/).waitFor();
    await expectAccessible(page);
    expect((await node("portless")).provision_state).toBe("enroll");
  });

  test("a machine is renamed and inspected, and given a port", async () => {
    await rackwire.provision("sim-4", "manage");
    const page = await open("/machines/sim-4?tab=inventory");
    const dialog = page.getByRole("dialog");
    await button(page, "Edit").click();
    await dialog.getByLabel(/^Name/).fill("sim-3");
    await button(dialog, "Save").click();
    expect(await faultOf(dialog.getByLabel(/^Name/))).toContain("already exists");
    await dialog.getByLabel(/^Name/).fill("renamed");
    await button(dialog, "Save").click();
    await page.getByRole("heading", { name: "renamed", exact: true }).waitFor();

    // Inspection needs the BMC's password, which the edit must have kept.
    await button(page, "Inspect").click();
    await button(dialog, "Inspect").click();
    await region(page, "Processors and memory").getByText("16 GiB").waitFor();
    await expectAccessible(page);

    await page.getByRole("tab", { name: "Ports" }).click();
    await button(page, "Add a port").click();
    await dialog.getByLabel("MAC address").fill("3cec.ef00.0001");
    await button(dialog, "Add").click();
    await region(page, "Ports").getByText("3c:ec:ef:00:00:01").waitFor();
    await expectAccessible(page);
  });

  test("enrolment can go on to available, for an owner", async () => {
    const project = await createProject(rackwire, { name: MARKUP });
    const page = await open("/machines?dialog=enrol");
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel(/^Name/).fill("straight");
    await dialog.getByLabel("Driver").selectOption("fake-hardware");
    await dialog.getByPlaceholder("No project").click();
    await page.getByRole("option", { name: MARKUP }).click();
    await dialog.getByPlaceholder("The default").fill("nowhere");
    await dialog.getByLabel("erase the disks").check();
    await dialog.getByLabel("may be destroyed").check();
    await button(dialog, "Enrol and erase").click();
    expect(await faultOf(dialog.getByPlaceholder("The default"))).toContain("No bridge supports");
    await expectAccessible(page);
    await dialog.getByPlaceholder("The default").clear();
    await button(dialog, "Enrol and erase").click();
    await page.getByText("Enrol straight: done.").waitFor();
    await region(page, "Machine").getByText(MARKUP).waitFor();
    expect(await node("straight")).toMatchObject({ provision_state: "available", owner: project.id });

    await button(page, "Actions").click();
    await expectAccessible(page);
    await page.getByRole("menuitem", { name: /^Start maintenance/ }).click();
    await dialog.getByLabel("Reason").fill("A fan");
    await expectAccessible(page);
    await page.keyboard.press("Enter");
    await region(page, /^In maintenance/)
      .getByText("A fan")
      .waitFor();
    await button(page, "Edit").click();
    await expectAccessible(page);
  });

  test("a machine that is left without its ports says so", async () => {
    const page = await open("/machines?dialog=enrol");
    await page.route(
      ({ pathname }) => /^\/v1\/(ports|nodes\/.*)$/.test(pathname),
      (route) => (route.request().method() === "GET" ? route.continue() : route.abort()),
    );
    await page.getByLabel(/^Name/).fill("half");
    await page.getByRole("dialog").getByLabel("Driver").selectOption("fake-hardware");
    await page.getByLabel("MAC addresses").fill("02:00:00:00:00:09");
    await button(page, "Enrol").click();
    await page.getByText("half was enrolled without all of its ports").waitFor();
    await page.getByRole("tab", { name: "Ports" }).click();
    await page.getByText("No ports yet").waitFor();
    await button(page, "Add a port").click();
    await page.getByRole("dialog").waitFor();
    await expectAccessible(page);
  });

  test("attached network ports show with their addresses", async () => {
    const { uuid } = await rackwire.enrol({ name: "wired", network_interface: "flat" });
    await rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: "02:00:00:00:00:0a" });
    const { id: project_id } = await createProject(rackwire);
    const create = async (kind, fields) =>
      (await rackwire.ok("POST", `/v2.0/${kind}s`, { [kind]: { project_id, ...fields } }))[kind];
    const { id: network_id } = await create("network", {});
    await create("subnet", { network_id, ip_version: 4, cidr: "10.9.0.0/24" });
    const port = await create("port", { network_id, name: MARKUP });
    const page = await open("/machines/wired?tab=ports");
    await page.getByText("No network port is attached").waitFor();
    await rackwire.ok("POST", "/v1/nodes/wired/vifs", { id: port.id });
    await page.getByRole("row", { name: MARKUP }).getByText(port.fixed_ips[0].ip_address).waitFor();
    await expectAccessible(page);
  });

  test("a project's reader sees only its machines, no actions, and no redaction taken for an error", async () => {
    const project = await createProject(rackwire);
    const { name: user, password } = await createUser(rackwire, { project, roles: ["reader"] });
    const page = await open("/machines", { user, password });
    await page.getByText("This project owns no machine").waitFor();
    await expectAccessible(page);
    await rackwire.enrol({ name: "leased", lessee: project.id });
    await expect.poll(() => names(page)).toEqual(["leased"]);
    expect(await page.getByRole("checkbox").count()).toBe(0);
    await page.getByRole("link", { name: "leased" }).click();
    await region(page, "Management").waitFor();
    expect(await page.getByRole("main").textContent()).not.toMatch(/Redacted|Last error|Actions/);
    await page.goto("/console/machines/sim-1");
    await page.getByText("No such machine").waitFor();
    await expectAccessible(page);
  });
});

describe("with 10,000 machines", () => {
  const { rackwire, open } = useConsole();
  const isLaterPage = ({ pathname, searchParams }) => pathname === "/v1/nodes" && searchParams.has("marker");

  beforeAll(async () => {
    let last = 0;
    const fill = async () => {
      while (last < 10_000)
        await rackwire.enrol({
          name: `node-${++last}`,
          resource_class: `class-${last % 7}`,
          description: "In a rack",
        });
    };
    await Promise.all(Array.from({ length: 8 }, fill));
  }, 900_000);

  test("only a screenful is in the page, and the search and the keyboard reach the last", async () => {
    const page = await open("/machines");
    await page.getByText("10,000 machines", { exact: true }).waitFor();
    expect(await page.locator("tr").count()).toBeLessThan(40);
    expect(await page.getByRole("table").getAttribute("aria-rowcount")).toBe("10001");

    await page.getByRole("link", { name: "node-1", exact: true }).focus();
    await page.keyboard.press("End");
    await row(page, "node-9995").waitFor();
    expect(await page.evaluate("document.activeElement.textContent")).toBe("node-10000");
    expect(await page.locator("tr").count()).toBeLessThan(40);
    await expectAccessible(page);

    await page.keyboard.press("/");
    await page.keyboard.type("node-10000");
    await expect.poll(() => names(page)).toEqual(["node-10000"]);
  });

  test("a bulk action sends a few requests at a time, and can be told to send no more", async () => {
    const page = await open("/machines?q=node-99");
    await page.getByText("111 of 10,000 machines", { exact: true }).waitFor();
    const held = [];
    await page.route("**/states/power", (route) => held.push(route));
    await page.getByLabel("Select all 111").check();
    await choose(page, "Power", /^Power off/);
    const confirm = button(page.getByRole("dialog"), "Power off");
    expect(await confirm.isDisabled()).toBe(true);
    await page.getByLabel("Type 111 to confirm").fill("111");
    await confirm.click();
    const run = region(page, "Power off 111 machines");
    await run.getByText("3 working, 108 waiting").waitFor();
    await expectAccessible(page);
    await button(run, "Send no more").click();
    await Promise.all(held.map((route) => route.continue()));
    await run.getByText("108 stopped, 3 done").waitFor();
    expect(held).toHaveLength(3);
  });

  test("the first page shows while the rest loads, and neither a failure nor a deletion loses a row", async () => {
    const page = await open("/networks");
    await page.route(isLaterPage, (route) => route.abort());
    await page.getByRole("link", { name: "Machines" }).click();
    await page.getByText("This could not be loaded").waitFor();
    await row(page, "node-1").waitFor();
    await expectAccessible(page);

    await page.unroute(isLaterPage);
    const deleteMarker = async (route) => {
      await page.getByText("100 machines, loading").waitFor();
      await rackwire.ok("DELETE", `/v1/nodes/${new URL(route.request().url()).searchParams.get("marker")}`);
      await route.continue();
    };
    await page.route(isLaterPage, deleteMarker, { times: 1 });
    await button(page, "Try again").click();
    await page.getByText("9,999 machines", { exact: true }).waitFor();
  });
});
