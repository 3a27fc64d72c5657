import { expect, test } from "vitest";
import { expectAccessible, MARKUP, useConsole } from "./support/console.ts";
import { button, choose, faultOf, names, region, row, simulated } from "./support/machines.ts";

const { rackwire, open } = useConsole([]);

const KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example";

const node = (name) => rackwire.ok("GET", `/v1/nodes/${name}`);

test("a simulated machine is enrolled and deployed, and its progress shows with no reload", async () => {
  const { driver_info: bmc, instance_info: image } = await node("sim-1");
  const macOf = async (name) => (await rackwire.ok("GET", `/v1/nodes/${name}/ports`)).ports[0].address;
  const [mac, taken] = [await macOf("sim-1"), await macOf("sim-2")];
  await rackwire.ok("DELETE", "/v1/nodes/sim-1");
  const page = await open("/machines");
  const dialog = page.getByRole("dialog");
  const field = (label) => dialog.getByLabel(label);

  await button(page, "Enrol a machine").click();
  await field(/^Name/).fill("r1-u12");
  await field("MAC addresses").fill("nonsense");
  await button(dialog, "Enrol").click();
  expect(await faultOf(field("BMC address"))).toContain("Give the address");
  expect(await faultOf(field("MAC addresses"))).toContain('"nonsense" is not a MAC address');

  await field("BMC address").fill(bmc.redfish_address);
  await field("BMC user").fill(bmc.redfish_username);
  await field("BMC password").fill(simulated(rackwire)[0].password);
  await field("Its certificate").selectOption("authority");
  await field(/^Authority/).fill(bmc.redfish_verify_ca);
  await field("Resource class").fill("compute");
  await field("MAC addresses").fill(`${mac} ${taken}`);
  await button(dialog, "Enrol").click();
  expect(await faultOf(field("MAC addresses"))).toContain(`${taken} already exists`);
  expect((await rackwire.request("GET", "/v1/nodes/r1-u12")).status).toBe(404);
  await expectAccessible(page);

  await field("MAC addresses").fill(mac.toUpperCase().replaceAll(":", "-"));
  await button(dialog, "Enrol").click();
  await page.getByText("Enrol r1-u12: done.").waitFor();
  expect(await node("r1-u12")).toMatchObject({ provision_state: "manageable", resource_class: "compute" });

  await button(page, "Deploy").click();
  await field("Image URL").fill(image.image_source);
  await field("Checksum").fill("abc");
  await field("SSH public keys").fill(KEY);
  await field("User data").fill("#cloud-config\n");
  await button(dialog, "Deploy").click();
  expect(await faultOf(field("Checksum"))).toContain("Give an MD5");
  expect(await faultOf(field("may be destroyed"))).toContain("Confirm this");
  await dialog.getByText("Clean, which erases every disk").waitFor();
  await expectAccessible(page);

  // A reload would lose this record.
  await page.evaluate(`window.shown = new Set();
    new MutationObserver(() => shown.add(document.querySelector("[aria-label=Progress] [role=status]")?.textContent))
      .observe(document.body, { subtree: true, childList: true, characterData: true })`);
  await field("Checksum").fill(image.image_checksum);
  await field("may be destroyed").check();
  await button(dialog, "Deploy").click();
  await page.getByText("Active", { exact: true }).waitFor({ timeout: 90_000 });
  expect(await page.evaluate("[...shown]")).toEqual(
    expect.arrayContaining([expect.stringMatching(/^Cleaning: /), expect.stringMatching(/^Deployment: /)]),
  );
  const { disk, power } = simulated(rackwire)[0];
  expect({ power, sha256: disk.sha256 }).toEqual({ power: "on", sha256: image.image_checksum });
  const drive = Buffer.from(disk.configDrive, "base64").toString();
  expect(drive).toContain(KEY);
  expect(drive).toContain("#cloud-config");
});

test("the table filters, sorts and acts in bulk, and reads its list only once", async () => {
  for (const name of ["bulk-10", "bulk-9", "bulk-8"]) await rackwire.enrol({ name, resource_class: "bulk" });
  const driver_info = { redfish_username: "lacks an address" };
  await rackwire.enrol({ name: "bulk-broken", resource_class: "bulk", driver: "redfish", driver_info });
  await rackwire.provision("bulk-8", "manage");
  const page = await open("/machines?class=bulk&sort=-name");
  await expect.poll(() => names(page)).toEqual(["bulk-broken", "bulk-10", "bulk-9", "bulk-8"]);
  const lists = [];
  page.on("request", (request) => request.url().includes("/v1/nodes?") && lists.push(request.url()));

  await page.getByLabel("Select all 4").check();
  await choose(page, "Actions", /^Manage.*3 of 4/);
  const run = region(page, "Manage 3 machines");
  await run.getByText("1 failed, 2 done").waitFor();
  expect(await run.getByRole("listitem").textContent()).toMatch(/^bulk-broken.*redfish_address/);
  await row(page, "bulk-9").getByText("Manageable").waitFor();
  await expectAccessible(page);

  await choose(page, "Actions", /^Provide/);
  const dialog = page.getByRole("dialog", { name: "Provide 3 machines?" });
  await dialog.getByText('Left out: bulk-broken is in the state "enroll"').waitFor();
  await expectAccessible(page);
  expect((await node("bulk-9")).provision_state).toBe("manageable");
  await button(dialog, "Provide").click();
  await region(page, "Provide 3 machines").getByText("3 done").waitFor();

  await page.getByRole("group", { name: "Filters" }).getByRole("button", { name: "State" }).click();
  await page.getByRole("menuitemcheckbox", { name: "Available" }).click();
  await page.keyboard.press("Escape");
  await page.getByText("4 selected, 1 not shown").waitFor();
  expect(new URL(page.url()).search).toBe("?class=bulk&sort=-name&state=available");

  await rackwire.ok("DELETE", "/v1/nodes/bulk-10");
  await rackwire.ok("PATCH", "/v1/nodes/bulk-9", [{ op: "add", path: "/resource_class", value: "other" }]);
  await rackwire.enrol({ name: "bulk-new", resource_class: "bulk" });
  await rackwire.provision("bulk-new", "manage");
  await rackwire.provision("bulk-new", "provide");
  await expect.poll(() => names(page)).toEqual(["bulk-new", "bulk-8"]);

  await page.getByRole("link", { name: "bulk-new" }).focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "bulk-8" }).waitFor();
  await page.goBack();
  await page.getByRole("searchbox").fill("no such thing");
  await button(page, "Clear the search and filters").click();
  await page
    .getByRole("searchbox")
    .fill((await rackwire.ok("GET", "/v1/nodes/sim-3/ports")).ports[0].address);
  await expect.poll(() => names(page)).toEqual(["sim-3"]);
  expect(lists).toEqual([]);
});

test("a machine's page shows markup as text, its steps while they run, and the end of an abort", async () => {
  const { uuid } = await rackwire.enrol({
    name: "marked",
    description: MARKUP,
    resource_class: MARKUP,
    extra: { [MARKUP]: MARKUP },
  });
  await rackwire.provision(uuid, "manage");
  const clean_steps = ["power_on", "hold", "power_off"].map((step) => ({ interface: "power", step }));
  const page = await open("/machines?q=onerror");
  await expect.poll(() => row(page, "marked").getByText(MARKUP, { exact: true }).count()).toBe(2);
  await page.getByRole("link", { name: "marked" }).click();

  await rackwire.provision(uuid, "clean", { clean_steps });
  await rackwire.ok("PUT", `/v1/nodes/${uuid}/maintenance`, { reason: MARKUP });
  await expect
    .poll(() => page.getByRole("list", { name: "Steps" }).getByRole("listitem").allTextContents())
    .toEqual(["Power on, donepower.power_on", "Hold, heldpower.hold", "Power off, to dopower.power_off"]);
  await expect.poll(() => page.getByText(MARKUP, { exact: true }).count()).toBe(5);
  await expectAccessible(page);

  await choose(page, "Actions", /^Abort/);
  await button(page.getByRole("dialog"), "Abort").click();
  await region(page, "Last error").getByText("aborted by request").waitFor();
  await page.getByRole("tab", { name: "Timeline" }).click();
  await page.getByRole("tabpanel").getByText("clean failed").first().waitFor();
  await expectAccessible(page);
  expect(await page.locator("main :is(img, b)").count()).toBe(0);

  await rackwire.ok("DELETE", `/v1/nodes/${uuid}`);
  await page.getByText("This machine is gone").waitFor();
});

test("the serial console shows what the machine prints", async () => {
  const page = await open("/machines/sim-2?tab=console");
  await button(page, "Connect").click();
  await page.getByText("Connected", { exact: true }).waitFor();
  await choose(page, "Power", /^Power on/);
  await page.locator(".xterm-rows").getByText("power-on").waitFor();
  await expectAccessible(page);
});
