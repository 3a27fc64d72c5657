import { expect, test } from "vitest";
import { placed } from "../../src/placement.ts";

const namespaceIn = (jurisdiction = undefined) => ({
  jurisdiction: namespaceIn,
  getByName: (name, options) => ({ name, jurisdiction, ...options }),
});

test.each([
  ["by its name alone", {}, {}],
  ["with the location as a hint", { RACKWIRE_LOCATION: "oc" }, { locationHint: "oc" }],
  ["within the jurisdiction", { RACKWIRE_JURISDICTION: "eu" }, { jurisdiction: "eu" }],
])("an object is found %s", (_, env, expected) => {
  expect(placed(env, namespaceIn(), "feed")).toEqual({ name: "feed", ...expected });
});
