/** The console in a real Chromium. */
import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
export const DESKTOP = { width: 1360, height: 860 };
export const PHONE = { width: 390, height: 844 };
const TALLEST = 2400;

function findChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
  );
  const found = process.env.RACKWIRE_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("Chromium is not on PATH. Install it, or put its path in RACKWIRE_CHROMIUM.");
  return found;
}

export const launchBrowser = () => chromium.launch({ executablePath: findChromium(), args: FLAGS });

/** A tab in a profile of its own. `faults` gathers page errors, CSP violations and requests to other origins. */
export async function newTab(browser, url) {
  const context = await browser.newContext({ baseURL: url, viewport: DESKTOP, reducedMotion: "reduce" });
  context.setDefaultTimeout(30_000);
  const faults = [];
  await context.exposeFunction("reportFault", (fault) => faults.push(fault));
  await context.addInitScript(`document.addEventListener("securitypolicyviolation", (event) =>
    reportFault("CSP: " + event.violatedDirective + " blocked " + event.blockedURI + " in " + event.sourceFile))`);
  context.on("weberror", (error) => faults.push(`Page error: ${error.error().stack}`));
  context.on("dialog", (dialog) => faults.push(`Dialog: ${dialog.message()}`) && dialog.dismiss());
  context.on("request", (request) => {
    if (!request.url().startsWith(`${url}/`) && !/^(data|blob):/.test(request.url()))
      faults.push(`Request to another origin: ${request.url()}`);
  });
  return { page: await context.newPage(), faults };
}

export async function signIn(page, user, password) {
  await page.getByLabel("User name").fill(user);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/** Until nothing is loading, and nothing is fading in. */
export async function settle(page) {
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  await page.evaluate("document.fonts.ready.then(() => {})");
  await page.evaluate(`new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))).then(() =>
    Promise.allSettled(document.getAnimations().filter((each) => each instanceof CSSTransition).map((each) => each.finished)))`);
}

async function setTheme(page, colorScheme) {
  await page.emulateMedia({ colorScheme });
  await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
  await settle(page);
}

/** What axe finds serious or critical on the page as it stands, in both themes. */
export async function accessibilityViolations(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const found = [];
  // Only the colours differ in the second.
  for (const [theme, rules] of [
    ["dark", { runOnly: ["color-contrast", "link-in-text-block"] }],
    ["light", {}],
  ]) {
    await setTheme(page, theme);
    const violations = await page.evaluate(
      `axe.run(${JSON.stringify({ ...rules, resultTypes: ["violations"], preload: false })}).then((result) => result.violations)`,
    );
    for (const { id, impact, nodes } of violations)
      if (["serious", "critical"].includes(impact))
        found.push(
          ...nodes.map((node) => `${theme}: ${id}: ${node.html.slice(0, 200)}: ${node.failureSummary}`),
        );
  }
  return found;
}

/** Writes NAME-light.png, NAME-dark.png and NAME-phone.png. Gives those in which the page scrolls sideways. */
export async function screenshots(page, folder, name) {
  mkdirSync(folder, { recursive: true });
  const tooWide = [];
  for (const [kind, theme, size] of [
    ["dark", "dark", DESKTOP],
    ["phone", "light", PHONE],
    ["light", "light", DESKTOP],
  ]) {
    await page.setViewportSize(size);
    await setTheme(page, theme);
    // A window as tall as the page, in which the navigation reaches the bottom too.
    const isDialog = (await page.getByRole("dialog").count()) > 0;
    const height = isDialog ? size.height : await page.evaluate("document.documentElement.scrollHeight");
    await page.setViewportSize({ ...size, height: Math.min(height, TALLEST) });
    await page.screenshot({ path: join(folder, `${name}-${kind}.png`), animations: "disabled" });
    if (await page.evaluate("document.documentElement.scrollWidth > innerWidth")) tooWide.push(kind);
  }
  await page.setViewportSize(DESKTOP);
  return tooWide;
}
