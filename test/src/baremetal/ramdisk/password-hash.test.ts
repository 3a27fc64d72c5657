import { expect, test } from "vitest";
import { hashPassword } from "../../../../src/baremetal/ramdisk/password-hash.ts";

test.each([
  [
    "Hello world!",
    "$6$saltstring$svn8UoSVapNtMuq1ukKS4tPQd8iKwSMHWjl/O817G3uBnIFNjnQJuesI68u4OTLiBFdcbYEdFCoEOfaS35inz1",
  ],
  [
    "é".repeat(70),
    "$6$0123456789abcdef$i.X/1lCsJ/qorDAB9GEgS1lw9KArEGTBkXLTwt3.mUnr4Uzn9nZz2NZL2zlaH.sFL0dapZ89tffxfJvgGJnyP.",
  ],
])("%s has the hash that openssl passwd -6 gives", async (password, hash) => {
  expect(await hashPassword(password, hash.split("$")[2])).toBe(hash);
});

test("each hash has its own salt", async () => {
  expect(await hashPassword("same")).not.toBe(await hashPassword("same"));
});
