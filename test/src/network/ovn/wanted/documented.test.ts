import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { ovnSettings } from "../../../../../src/network/ovn/settings-schema.ts";
import { DELIBERATE } from "../../../../conformance/ovn/deliberate.ts";

it("the manual has every setting, and every difference that the comparison with Neutron allows", () => {
  const page = readFileSync("docs/ovn-rows.md", "utf8");
  const expected = [...Object.keys(ovnSettings), ...DELIBERATE.map(({ title }) => `| ${title} |`)];
  expect(expected.filter((text) => !page.includes(text))).toEqual([]);
});
