/** Finds things on the pages of machines. */
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const names = (page) => page.getByRole("rowheader").getByRole("link").allTextContents();
export const row = (page, name) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name, exact: true }) });

/** What the simulated rack knows of its machines, which the API does not show. */
export const simulated = (rackwire) =>
  JSON.parse(readFileSync(join(rackwire.state, "rack.json"), "utf8")).machines;

/** From the last menu of that name: a filter and a column are called Power too. */
export async function choose(page, menu, item) {
  await button(page, menu).last().click();
  await page.getByRole("menuitem", { name: item }).click();
}

/** The text beside a field, once it is marked as wrong. */
export const faultOf = (field) =>
  field.and(field.page().locator("[aria-invalid=true]")).evaluate((input) =>
    input
      .getAttribute("aria-describedby")
      .split(" ")
      .map((id) => input.ownerDocument.getElementById(id)?.textContent)
      .join(" "),
  );
