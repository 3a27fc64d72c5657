/** What the tests of the networks' and guests' pages share. */
import { expect } from "vitest";
import { DESKTOP, PHONE, settle } from "./browser.ts";
import { expectAccessible } from "./console.ts";

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/** Picks the option that has this text, in a searchable choice. */
export async function choose(page, label, text) {
  await page.getByRole("combobox", { name: label }).last().click();
  await page.getByRole("listbox").getByRole("option", { name: text }).click();
}

/** Presses a dialog's button, and waits for the dialog to close. */
export async function submit(page, name) {
  await press(page.getByRole("dialog"), name);
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export function networksOf(rackwire) {
  const make = async (member, body) =>
    (await rackwire.ok("POST", `/v2.0/${member.replaceAll("_", "-")}s`, { [member]: body }))[member];
  const find = async (collection, filters) =>
    Object.values(await rackwire.ok("GET", `/v2.0/${collection}?${new URLSearchParams(filters)}`))[0];

  /** With one subnet, and in the project `admin` unless `more` says otherwise. */
  async function network(name, cidr, more = {}) {
    const project_id =
      more.project_id ?? (await rackwire.ok("GET", "/v3/projects?name=admin")).projects[0].id;
    const made = await make("network", { name, project_id, ...more });
    return {
      ...made,
      subnet: await make("subnet", { network_id: made.id, project_id, cidr, ip_version: 4 }),
    };
  }
  return { make, find, network };
}

/** Whether the page, at a phone's width, has to be scrolled sideways. */
export async function overflowsPhone(page) {
  await page.setViewportSize(PHONE);
  await settle(page);
  const overflows = await page.evaluate("document.documentElement.scrollWidth > innerWidth");
  await page.setViewportSize(DESKTOP);
  return overflows;
}

/** Checks a page, and then the dialog of each of these buttons. */
export async function audit(page, buttons = []) {
  await page.getByRole("heading", { level: 1 }).waitFor();
  await expectAccessible(page);
  expect(await overflowsPhone(page)).toBe(false);
  expect(await page.locator("main img, main b").count()).toBe(0);
  for (const name of buttons) {
    await page.getByRole("button", { name }).first().click();
    await page.getByRole("dialog").waitFor();
    await expectAccessible(page);
    await submit(page, "Cancel");
  }
}
