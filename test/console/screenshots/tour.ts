/** Finds the pages as a user would: each link of the navigation, its first item, and their tabs. */
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { ADMIN_PASSWORD } from "../../support/rackwire.ts";
import { accessibilityViolations, screenshots, settle, signIn } from "../support/browser.ts";
import { useConsole } from "../support/console.ts";
import { fillDemo } from "./demo.ts";

const { SCREENSHOT_FOLDER: folder, SCREENSHOT_PATTERN: pattern } = process.env;
const { rackwire, open } = useConsole([]);

async function tour(page, faults) {
  const arrive = async (path) => {
    await page.goto(path);
    await page.getByRole("heading", { level: 1 }).waitFor();
    await settle(page);
  };
  async function shoot(name) {
    if (!new RegExp(pattern).test(name)) return;
    faults.push(...(await screenshots(page, folder, name)).map((kind) => `${name}: too wide in ${kind}`));
    faults.push(...(await accessibilityViolations(page)).map((violation) => `${name}: ${violation}`));
  }
  async function shootWithTabs(name) {
    await shoot(name);
    for (const tab of await page.getByRole("main").getByRole("tab").all()) {
      if ((await tab.getAttribute("aria-selected")) === "true" || (await tab.isDisabled())) continue;
      await tab.click();
      await shoot(
        `${name}-${(await tab.innerText())
          .toLowerCase()
          .match(/[a-z]+/g)
          .join("-")}`,
      );
    }
  }

  await page.getByLabel("User name").waitFor();
  await shoot("sign-in");
  await signIn(page, "admin", ADMIN_PASSWORD);
  const links = page.getByRole("navigation", { name: "Pages" }).getByRole("link");
  await links.first().waitFor();
  for (const path of await links.evaluateAll((all) => all.map((link) => link.pathname))) {
    const name = path.split("/").slice(2).join("-") || "overview";
    await arrive(path);
    const [item] = await page
      .locator(`main a[href^="${path}/"]`)
      .evaluateAll((all) => all.map((link) => link.pathname));
    await shootWithTabs(name);
    const create = page
      .getByRole("main")
      .getByRole("button", { name: /^(New|Add|Allocate|Create|Enrol)\b/ })
      .first();
    if (await create.isVisible()) {
      await create.click();
      await page.getByRole("dialog").waitFor();
      await shoot(`${name}-new`);
    }
    if (!item || name === "overview") continue;
    // A simulated machine has more to show than a fake one.
    await arrive(name === "machines" ? `${path}/sim-1` : item);
    await shootWithTabs(`${name}-item`);
  }
  const { ports } = await rackwire.ok("GET", "/v2.0/ports?name=frontend-1");
  await arrive(`/console/networks/ports/${ports[0].id}`);
  await shootWithTabs("port");
  await arrive("/console/nowhere");
  await shoot("not-found");
}

test("every page is photographed, and axe finds nothing serious on any", { timeout: 1_800_000 }, async () => {
  const receiver = createServer(({ url }, response) => response.writeHead(url === "/down" ? 503 : 204).end());
  onTestFinished(() => receiver.close().closeAllConnections());
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  await fillDemo(rackwire, `http://127.0.0.1:${receiver.address().port}`);
  const faults = [];
  await tour(await open("/", { user: null }), faults);
  expect(faults).toEqual([]);
});
