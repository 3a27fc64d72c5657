/** The built Worker as Cloudflare runs it: several isolates on one database, and the address in a header. */
import { randomBytes, randomUUID } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, inject } from "vitest";
import { readBindings } from "../../../cli/serve/bindings.ts";
import { migrate } from "../../../cli/serve/migrate.ts";
import { ADMIN_PASSWORD, Rackwire } from "../../support/rackwire.ts";

export const newKey = () => randomBytes(32).toString("base64");

/** Each entry of `secrets` is an isolate with those variables. Each gets a client, under the same name. */
export function useIsolates(secrets) {
  const clients = Object.fromEntries(Object.keys(secrets).map((name) => [name, new Rackwire()]));
  const shared = { RACKWIRE_SECRET_KEYS: newKey(), RACKWIRE_ADMIN_PASSWORD: ADMIN_PASSWORD };
  let runtime;
  let database;
  beforeAll(async () => {
    const { options } = await readBindings("wrangler.toml");
    const contents = readFileSync(join(inject("buildDirectory"), "worker.js"), "utf8");
    const workers = Object.entries(secrets).map(([name, variables]) => ({
      ...options,
      name,
      modules: [{ type: "ESModule", path: "worker.js", contents }],
      bindings: { ...shared, ...variables },
      unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
    }));
    runtime = new Miniflare({ workers, cf: false });
    database = await runtime.getD1Database("DB");
    await migrate(database, "migrations");
    for (const name in clients) clients[name].url = (await runtime.unsafeGetDirectURL(name)).origin;
  });
  afterAll(async () => {
    await runtime.dispose();
    for (const client of Object.values(clients)) rmSync(client.state, { recursive: true });
  });
  const rows = async (text, ...values) =>
    (
      await database
        .prepare(text)
        .bind(...values)
        .all()
    ).results;
  // Enrolling needs a bridge, and there is none.
  const addNode = (name, owner = null) =>
    rows(
      "insert into nodes (uuid, name, owner, driver) values (?, ?, ?, 'fake-hardware')",
      randomUUID(),
      name,
      owner,
    );
  return { ...clients, rows, addNode };
}

/** The same client, with its requests coming from the address. */
export function from(client, address) {
  const request = (method, path, body, options = {}) =>
    client.request(method, path, body, { ...options, headers: { "CF-Connecting-IP": address } });
  return { request };
}

export const statusOfNodes = async (client, auth) =>
  (await client.request("GET", "/v1/nodes", undefined, { auth })).status;
