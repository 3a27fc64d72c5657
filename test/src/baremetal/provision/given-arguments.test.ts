import { expect, test } from "vitest";
import { secretsIn, shownArguments } from "../../../../src/baremetal/provision/given-arguments.ts";

test("a signed URL is shown without its query, and is kept out of a device's errors", () => {
  const [plain, signed] = ["https://files.test/bios.bin", "https://me:pw@files.test/bmc.bin?sig=hush"];
  const args = { settings: [{ url: plain }, { url: signed }] };
  expect(shownArguments(args)).toEqual({
    settings: [{ url: plain }, { url: "https://me:******@files.test/bmc.bin?******" }],
  });
  expect(secretsIn(args)).toEqual([signed]);
});
