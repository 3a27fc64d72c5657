import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { allowing, scratchDirectory } from "./core-fixtures.ts";

const REFUSED = { kind: "refused", message: expect.stringContaining("allow.") };
const resolver = async () => ["127.0.1.5", "::ffff:127.0.0.5"];

test("refuses everything by default", async () => {
  const allow = allowing({}, resolver);
  await expect(allow.bmcAddresses("127.0.0.1")).rejects.toMatchObject(REFUSED);
  await expect(allow.machineAddresses("127.0.0.1")).rejects.toMatchObject(REFUSED);
  await expect(allow.imageAddresses(new URL("http://127.0.0.1/"))).rejects.toMatchObject(REFUSED);
  expect(allow.isMachine("127.0.0.1")).toBe(false);
});

test("keeps only the allowed addresses of a name", async () => {
  const allow = allowing({ bmc_networks: ["127.0.0.0/24"], image_sources: ["127.0.1.5"] }, resolver);
  expect(await allow.bmcAddresses("bmc.test")).toEqual(["127.0.0.5"]);
  expect(await allow.imageAddresses(new URL("https://images.test/a"))).toEqual(["127.0.1.5"]);
});

test("judges an IPv4-mapped address as the IPv4 address that it reaches", async () => {
  const allow = allowing({ bmc_networks: ["::/0"], machine_networks: ["127.0.0.0/24"] });
  await expect(allow.bmcAddresses("[::ffff:7f00:1]")).rejects.toMatchObject(REFUSED);
  expect(await allow.bmcAddresses("[::1]")).toEqual(["::1"]);
  expect(allow.isMachine("::ffff:127.0.0.9")).toBe(true);
  expect(allow.isMachine("127.9")).toBe(false);
});

describe("a URL prefix", () => {
  const allow = allowing({ image_sources: ["https://images.test/os"] }, resolver);

  test.each(["https://images.test/os/a.img", "https://IMAGES.test:443/%6fs/b/a..b%20c.img?v=1"])(
    "allows %s",
    async (url) => expect(await allow.imageAddresses(new URL(url))).toHaveLength(2),
  );

  test.each([
    "https://images.test/os-private/a",
    "https://images.test/os/../a",
    "https://images.test/os/%2e%2e/a",
    "https://images.test/os/..%2fa",
    "https://images.test/os/..%5ca",
    "https://images.test/os/%252e%252e/a",
    "https://images.test/os/..;/a",
    "https://images.test.other.test/os/a",
    "https://images.test@other.test/os/a",
    "https://images.test:8443/os/a",
    "http://images.test/os/a",
  ])("refuses %s", (url) => expect(allow.imageAddresses(new URL(url))).rejects.toMatchObject(REFUSED));

  test("leaves credentials and the query out of a refusal", async () => {
    const url = new URL("https://me:s3cret@other.test/a?key=s3cret");
    await expect(allow.imageAddresses(url)).rejects.toThrow(/^https:\/\/other.test\/a is outside/);
  });
});

test("allows a file only if its real path is inside a listed directory", async () => {
  const root = scratchDirectory();
  for (const name of ["images", "images-private"]) {
    mkdirSync(`${root}/${name}`);
    writeFileSync(`${root}/${name}/a`, "");
  }
  symlinkSync("images", `${root}/listed`);
  symlinkSync("a", `${root}/images/latest`);
  symlinkSync("../images-private/a", `${root}/images/out`);
  const allow = allowing({ image_sources: [`file://${root}/listed`], ca_directories: [`${root}/images`] });
  const image = (path) => allow.imageFile(new URL(`file://${root}/${path}`));

  expect(await image("listed/latest")).toBe(`${root}/images/a`);
  expect(await allow.caFile(`${root}/images/a`)).toBe(`${root}/images/a`);
  await expect(image("listed/missing")).rejects.toThrow(/cannot find/);
  for (const path of ["images/out", "images-private/a", "images/../images-private/a", "missing"]) {
    await expect(image(path)).rejects.toMatchObject(REFUSED);
    await expect(allow.caFile(`${root}/${path}`)).rejects.toMatchObject(REFUSED);
  }
  await expect(image("images/..%2fimages-private/a")).rejects.toMatchObject(REFUSED);
});
