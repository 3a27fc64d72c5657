/**
 * `npm run screenshots -- FOLDER [PATTERN]` fills a demo server, and photographs the console in both themes and at
 * phone width. It finds the pages as a user would: each link of the navigation, its first item, and their tabs.
 */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { ADMIN_PASSWORD, Rackwire } from "../../support/rackwire.ts";
import {
  accessibilityViolations,
  launchBrowser,
  newTab,
  screenshots,
  settle,
  signIn,
} from "../support/browser.ts";
import { fillDemo } from "./demo.ts";

const [folder, pattern = ""] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: npm run screenshots -- FOLDER [PATTERN OF THE PAGES' NAMES]");
  process.exit(2);
}

async function tour(page, faults) {
  const arrive = async (path) => {
    await page.goto(path);
    await page.getByRole("heading", { level: 1 }).waitFor();
    await settle(page);
  };
  async function shoot(name) {
    if (!new RegExp(pattern).test(name)) return;
    await screenshots(page, folder, name);
    faults.push(...(await accessibilityViolations(page)).map((violation) => `${name}: ${violation}`));
    console.log(name);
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

  await arrive("/console");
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
      .getByRole("button", { name: /^(New|Add|Create|Enrol)/ })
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
  await arrive("/console/nowhere");
  await shoot("not-found");
}

const rackwire = new Rackwire([]);
rackwire.buildDirectory = resolve(`node_modules/.cache/rackwire-screenshots-${process.pid}`);
const receiver = createServer(({ url }, response) => response.writeHead(url === "/down" ? 503 : 204).end());
const browser = await launchBrowser();
try {
  execFileSync(process.execPath, ["scripts/build.js", rackwire.buildDirectory], { stdio: "inherit" });
  await Promise.all([once(receiver.listen(0, "127.0.0.1"), "listening"), rackwire.start()]);
  await fillDemo(rackwire, `http://127.0.0.1:${receiver.address().port}`);
  const { page, faults } = await newTab(browser, rackwire.url);
  await tour(page, faults);
  for (const fault of faults) console.error(fault);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await browser.close();
  if (rackwire.url) await rackwire.stop();
  receiver.close().closeAllConnections();
  rmSync(rackwire.buildDirectory, { recursive: true, force: true });
}
