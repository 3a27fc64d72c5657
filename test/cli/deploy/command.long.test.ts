import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ownCloudflare, refusal } from "../../support/cloudflare.ts";
import { launch } from "../../support/process.ts";

vi.setConfig({ testTimeout: 1_800_000 });

const KEY = Buffer.alloc(32, 1).toString("base64");
const OTHER_KEY = Buffer.alloc(32, 2).toString("base64");

async function expectRefusal(cloudflare, message, args = [], env = {}) {
  cloudflare.takeWrites();
  const { code, output } = await cloudflare.deploy(args, env);
  expect(output).toMatch(message);
  expect(code).toBe(1);
  expect(cloudflare.takeWrites()).toEqual([]);
}

test.concurrent("an upgrade takes a restore point first, keeps the place and the key, and cannot be undone by an older build", async (context) => {
  const cloudflare = await ownCloudflare(context);
  const secrets = { RACKWIRE_SECRET_KEYS: KEY, RACKWIRE_ADMIN_PASSWORD: "first password", CI: "true" };
  const first = await cloudflare.deploy(["--jurisdiction", "eu", "--json"], secrets);
  expect(first.code, first.output).toBe(0);
  expect(JSON.parse(first.stdout).secrets_file).toBeNull();
  expect([cloudflare.databases, cloudflare.buckets]).toMatchObject([
    [{ jurisdiction: "eu" }],
    [{ jurisdiction: "eu" }],
  ]);

  const migration = join(cloudflare.build, "migrations", "9999_later.sql");
  writeFileSync(migration, "create table later (id integer);");
  cloudflare.takeWrites();
  const args = ["--json", "--state", "another-machine"];
  const upgrade = await cloudflare.deploy(args, { RACKWIRE_SECRET_KEYS: OTHER_KEY });
  expect(upgrade.code, upgrade.output).toBe(0);
  const { restore_point, ...result } = JSON.parse(upgrade.stdout);
  expect(result).toMatchObject({
    jurisdiction: "eu",
    creates: [],
    migrations: ["9999_later.sql"],
    secrets: [],
  });
  const order = ["bookmark", "create table later", "POST /workers/scripts/rackwire/versions"];
  expect(cloudflare.requests.flatMap((line) => order.filter((each) => line.includes(each)))).toEqual(order);
  expect(upgrade.output).toContain(`wrangler rollback ${cloudflare.versions[0].id} --name rackwire`);
  expect(upgrade.output).toContain(`time-travel restore rackwire --bookmark ${restore_point.bookmark}`);
  const noted = readFileSync(join(cloudflare.home, "another-machine", "restore-points.jsonl"), "utf8");
  expect(JSON.parse(noted)).toEqual(restore_point);
  expect(cloudflare.binding("RACKWIRE_SECRET_KEYS").text).toBe(KEY);
  expect(cloudflare.binding("RACKWIRE_JURISDICTION").text).toBe("eu");
  expect(cloudflare.binding("BLOBS").jurisdiction).toBe("eu");

  await expectRefusal(cloudflare, /made with --jurisdiction eu, and cannot change/, ["--location", "weur"]);
  rmSync(migration);
  await expectRefusal(cloudflare, /newer Rackwire \(it has the migration 9999_later.sql\)/);
});

test.concurrent("a deployment that failed halfway goes on, in the same place and with the same key", async (context) => {
  const cloudflare = await ownCloudflare(context);
  cloudflare.interfere = (line) =>
    line.includes("0002_events") ? refusal(400, 7500, "D1 was reset") : undefined;
  const failed = await cloudflare.deploy(["--location", "oc", "--state", "kept"]);
  expect(failed.output).toMatch(/D1 was reset[\s\S]*Run the same command again/);
  expect(failed.code).toBe(1);
  const { keys } = JSON.parse(readFileSync(join(cloudflare.home, "kept", "secrets.json"), "utf8"));

  cloudflare.interfere = () => undefined;
  await expectRefusal(cloudflare, /made with --location oc/, ["--location", "weur", "--state", "kept"]);
  await expectRefusal(cloudflare, /a new key could not read its secrets/, ["--location", "oc"]);
  const again = await cloudflare.deploy(["--state", "kept"]);
  expect(again.code, again.output).toBe(0);
  expect([cloudflare.databases.length, cloudflare.buckets.length]).toEqual([1, 1]);
  expect(cloudflare.binding("RACKWIRE_SECRET_KEYS").text).toBe(keys[0]);
  expect(cloudflare.binding("RACKWIRE_LOCATION").text).toBe("oc");
});

test.concurrent("a dry run changes nothing, signed in or not", async (context) => {
  const cloudflare = await ownCloudflare(context);
  const signedOut = await cloudflare.deploy(["--dry-run"], { CLOUDFLARE_API_TOKEN: undefined });
  expect(signedOut.output).toMatch(/not signed in[\s\S]*Would create: +database\n +bucket[\s\S]*gzip/);
  expect([signedOut.code, cloudflare.requests]).toEqual([0, []]);
  const { stdout } = await cloudflare.deploy(["--dry-run", "--json", "--state", "kept"]);
  expect(JSON.parse(stdout)).toMatchObject({ account_read: true, creates: ["database", "bucket"] });
  expect(cloudflare.takeWrites()).toEqual([]);
  expect(existsSync(join(cloudflare.home, "kept"))).toBe(false);
});

test.concurrent("bad options, and secrets that are bad or would be lost, are refused", async (context) => {
  const cloudflare = await ownCloudflare(context);
  await expectRefusal(cloudflare, /lower-case letters/, ["--name", "../Rack"]);
  await expectRefusal(cloudflare, /Allowed choices are weur/, ["--location", "mars"]);
  await expectRefusal(cloudflare, /cannot be used with/, ["--location", "weur", "--jurisdiction", "eu"]);
  await expectRefusal(cloudflare, /base64 keys of 32 bytes/, [], { RACKWIRE_SECRET_KEYS: "short" });
  await expectRefusal(cloudflare, /would probably be lost/, [], { CI: "true" });
});

test.concurrent("what is not Rackwire's, or cannot be read, is left alone", async (context) => {
  const cloudflare = await ownCloudflare(context);
  cloudflare.buckets.push({ name: "rackwire" });
  await expectRefusal(cloudflare, /has a bucket named rackwire/);
  cloudflare.databases.push({ name: "rackwire", uuid: crypto.randomUUID() });
  await cloudflare.query("create table orders (id integer)");
  await expectRefusal(cloudflare, /has a database named rackwire that is not Rackwire's/);
  cloudflare.versions.push({ id: crypto.randomUUID(), bindings: [] });
  await expectRefusal(cloudflare, /has a Worker named rackwire that is not Rackwire's/);
  cloudflare.interfere = (line) =>
    line.endsWith("/deployments") ? refusal(500, 10013, "Unknown") : undefined;
  await expectRefusal(cloudflare, /`wrangler deployments status` failed/);
});

test.concurrent("without wrangler, it says how to get it", async (context) => {
  const { build, home } = await ownCloudflare(context);
  cpSync(build, join(home, "dist"), { recursive: true });
  writeFileSync(join(home, "package.json"), '{"type": "module"}');
  const options = { buildDirectory: join(home, "dist"), cwd: home, env: { HOME: home, PATH: home } };
  const { code, output } = await launch("rackwire", ["deploy", "--dry-run"], options).ended;
  expect(output).toMatch(/npm install --global wrangler@\d/);
  expect(code).toBe(1);
});
