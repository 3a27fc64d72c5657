/** One server and one browser for the tests of a file. */
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { ADMIN_PASSWORD, Rackwire } from "../../support/rackwire.ts";
import { accessibilityViolations, launchBrowser, newTab, screenshots, signIn } from "./browser.ts";

export { screenshots, signIn };

export const MARKUP = `<img src=x onerror=alert(1)><b>"&amp;'</b>`;

export async function expectAccessible(page) {
  expect(await accessibilityViolations(page)).toEqual([]);
}

/** `args` are those of `rackwire serve`: `[]` gives the simulated rack. */
export function useConsole(args = undefined, env = undefined) {
  const rackwire = new Rackwire(args, env);
  let browser;
  const tabs = [];
  beforeAll(async () => {
    [browser] = await Promise.all([launchBrowser(), rackwire.start()]);
  });
  afterEach(async () => {
    const used = tabs.splice(0);
    for (const { page } of used) await page.context().close();
    expect(used.flatMap(({ faults }) => faults)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), rackwire.stop()]));

  /** A page at `/console` + `path`, until the test ends. With `user: null`, it does not sign in. */
  async function open(path = "/", { user = "admin", password = ADMIN_PASSWORD } = {}) {
    const tab = await newTab(browser, rackwire.url);
    tabs.push(tab);
    await tab.page.goto(`/console${path}`);
    if (user) {
      await signIn(tab.page, user, password);
      await tab.page.getByRole("banner").waitFor();
    }
    return tab.page;
  }

  return { rackwire, open };
}
