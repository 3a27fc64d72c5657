import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ownCloudflare } from "../../support/cloudflare.ts";
import { basic } from "../../support/rackwire.ts";

test("a first deployment is all in one place, and its admin signs in with secrets that only one file holds", async (context) => {
  const cloudflare = await ownCloudflare(context);
  const { code, stdout, output } = await cloudflare.deploy(["--name", "dc1", "--location", "weur", "--json"]);
  expect(code, output).toBe(0);

  const result = JSON.parse(stdout);
  const [{ id, metadata, modules }] = cloudflare.versions;
  expect(result).toMatchObject({ url: "https://dc1.example.workers.dev", version: id, restore_point: null });
  expect(cloudflare.databases).toMatchObject([{ name: "dc1", primary_location_hint: "weur" }]);
  expect(cloudflare.buckets).toMatchObject([{ name: "dc1", locationHint: "weur" }]);
  expect(metadata.placement).toEqual({ mode: "targeted", region: "aws:eu-west-3" });
  expect(cloudflare.binding("RACKWIRE_LOCATION").text).toBe("weur");
  expect(cloudflare.binding("DB").id).toBe(cloudflare.databases[0].uuid);
  expect(Object.keys(modules)).toEqual(["worker.js"]);
  expect(cloudflare.assets).toContain("/index.html");
  expect(cloudflare.schedules).toEqual([{ cron: "* * * * *" }]);

  const { keys, adminPassword } = JSON.parse(readFileSync(result.secrets_file, "utf8"));
  expect(statSync(result.secrets_file).mode & 0o777).toBe(0o600);
  expect(cloudflare.binding("RACKWIRE_SECRET_KEYS")).toMatchObject({ type: "secret_text", text: keys[0] });
  const files = readdirSync(cloudflare.home, { recursive: true })
    .map((name) => join(cloudflare.home, name))
    .filter((path) => statSync(path).isFile());
  for (const secret of [keys[0], adminPassword]) {
    expect(output).not.toContain(secret);
    expect(files.filter((path) => readFileSync(path).includes(secret))).toEqual([result.secrets_file]);
  }

  const answer = await cloudflare.fetch("/v2.0/networks", {
    method: "POST",
    headers: { ...basic("admin", adminPassword), "Content-Type": "application/json" },
    body: JSON.stringify({ network: { name: "first", project_id: "p1" } }),
  });
  expect(answer.status, await answer.text()).toBe(201);
}, 600_000);
