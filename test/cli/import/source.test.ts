import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generate } from "selfsigned";
import { afterAll, expect, test } from "vitest";
import { parseExact, writeExact } from "../../../cli/exact-json.ts";
import { Ironic } from "../../../cli/import/ironic-source.ts";
import { openOpenStack } from "../../../cli/import/openstack.ts";
import { mockIronic } from "../../support/mock-ironic.ts";

const folder = mkdtempSync(join(tmpdir(), "rackwire-source-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const nodes = [1, 2, 3, 4, 5].map((uuid) => ({ uuid }));
const readNodes = async (options, env = {}) =>
  (await Ironic.negotiate((await openOpenStack(env, options, "baremetal")).service)).list("node");

test("every page is read, at a version that both sides have, wherever the links point", async () => {
  const source = await mockIronic({ nodes }, { version: 200 });
  expect(await readNodes({ from: `${source.url}/v1/` })).toEqual(nodes);
  expect(source.requests.at(-1).headers["x-openstack-ironic-api-version"]).toBe("1.115");
  await expect(readNodes({ from: (await mockIronic({}, { version: 22 })).url })).rejects.toThrow(
    "needs 1.31",
  );
});

test("a source gets its own credentials, and never Rackwire's", async () => {
  const { url, requests } = await mockIronic({ nodes }, { password: "old" });
  const clouds = { old: { auth_type: "http_basic", endpoint: url, username: "mover" } };
  const env = { OS_CLIENT_CONFIG_FILE: file("clouds.yaml", JSON.stringify({ clouds })), OS_PASSWORD: "own" };
  await expect(readNodes({ from: "old" }, env)).rejects.toThrow("Set RACKWIRE_SOURCE_PASSWORD");
  await expect(readNodes({ from: url }, env)).rejects.toThrow("401");
  expect(requests.some(({ headers }) => headers.authorization)).toBe(false);

  const given = { ...env, RACKWIRE_SOURCE_USERNAME: "mover", RACKWIRE_SOURCE_PASSWORD: "old" };
  for (const from of ["old", url]) expect(await readNodes({ from }, given)).toEqual(nodes);
  await expect(readNodes({ from: url.replace("//", "//mover:old@") })).rejects.toThrow(
    "no credentials in it",
  );
});

test("a private CA is trusted only when it is named", async () => {
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
  const made = await generate([{ name: "commonName", value: "ironic" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions,
  });
  const { url } = await mockIronic({ nodes }, { tls: { key: made.private, cert: made.cert } });
  await expect(readNodes({ from: url })).rejects.toThrow("--ca-file");
  expect(await readNodes({ from: url, caFile: file("ca.pem", made.cert) })).toEqual(nodes);
});

test.each([
  [403, "GET /v1/nodes/detail at the source"],
  [302, "302"],
  ["<html>", "not JSON"],
  [{ other: [] }, 'expected a list "nodes"'],
  [{ nodes, next: "?marker=1" }, "in a circle"],
])("an answer of %j stops the import", async (answer, message) => {
  await expect(readNodes({ from: (await mockIronic({ nodes: answer })).url })).rejects.toThrow(message);
});

test("numbers pass as they were written", () => {
  const text = '{"a":[1.0,-0,1e3,18446744073709551615,7,0.5],"b":"1.0 \\" 2.0"}';
  expect(writeExact(parseExact(text))).toBe(text);
});
