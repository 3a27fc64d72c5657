import { test } from "vitest";
import { expectAccessible, useConsole } from "./support/console.ts";

const { open } = useConsole();

test("signing in leads to the page that was asked for", async () => {
  const page = await open("/");
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  await expectAccessible(page);
});
