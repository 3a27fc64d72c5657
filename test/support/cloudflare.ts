/** As much of Cloudflare's API as wrangler needs to deploy, on loopback. Its D1 and its Worker run in workerd. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Hono } from "hono";
import { Miniflare } from "miniflare";
import { inject } from "vitest";
import { launch } from "./process.ts";

const ok = (result) => Response.json({ success: true, errors: [], messages: [], result });
export const refusal = (status, code, message) =>
  Response.json({ success: false, errors: [{ code, message }], messages: [], result: null }, { status });

const LOCAL = { cf: false, telemetry: { enabled: false }, d1Databases: ["DB"] };

export class Cloudflare {
  home = mkdtempSync(join(tmpdir(), "deploy-"));
  /** A build of the test's own to change, where it finds wrangler. */
  build = mkdtempSync(`${inject("buildDirectory")}-deploy-`);
  databases = [];
  buckets = [];
  /** Each upload: `{id, metadata, modules, bindings}`. */
  versions = [];
  assets = [];
  schedules = [];
  /** `METHOD /path` of each request, with a query's SQL. */
  requests = [];
  /** May answer a request, which it gets as above, in the API's place. */
  interfere = (_request) => undefined;
  #migrationTag;
  #url = "";
  #runtime = new Miniflare({ ...LOCAL, modules: true, script: "", d1Persist: join(this.home, "d1") });
  #server = createServer(async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const body = method === "GET" ? undefined : await buffer(incoming);
    const path = url.replace("/accounts/account", "");
    const line = `${method} ${path.split("?")[0]}${path.endsWith("/query") ? ` ${JSON.parse(body).sql}` : ""}`;
    this.requests.push(line);
    const answer = this.interfere(line) ?? (await this.#api.request(path, { method, headers, body }));
    outgoing.writeHead(answer.status, { "Content-Type": "application/json" }).end(await answer.text());
  });

  #api = new Hono()
    .get("/d1/database", () => ok(this.databases))
    .post("/d1/database", async ({ req }) => {
      this.databases.push({ uuid: randomUUID(), jurisdiction: null, ...(await req.json()) });
      return ok(this.databases.at(-1));
    })
    .get("/d1/database/:id", () => ok(this.databases[0]))
    .post("/d1/database/:id/query", async ({ req }) =>
      this.query((await req.json()).sql).then(ok, ({ message }) => refusal(400, 7500, message)),
    )
    .get("/d1/database/:id/time_travel/bookmark", () => ok({ bookmark: `mark-${this.requests.length}` }))
    .post("/r2/buckets", async ({ req }) => {
      this.buckets.push({ ...(await req.json()), jurisdiction: req.header("cf-r2-jurisdiction") });
      return ok({});
    })
    .get("/r2/buckets/:name", ({ req }) => {
      const bucket = this.buckets.find(
        (each) => each.name === req.param("name") && each.jurisdiction === req.header("cf-r2-jurisdiction"),
      );
      return bucket ? ok(bucket) : refusal(404, 10006, "The specified bucket does not exist.");
    })
    .post("/graphql", () => Response.json({ data: null, errors: [{ message: "not authorized" }] }))
    .get("/workers/subdomain", () => ok({ subdomain: "example" }))
    .get("/workers/scripts", () =>
      ok(this.versions.slice(-1).map(({ name }) => ({ id: name, migration_tag: this.#migrationTag }))),
    )
    .post("/workers/scripts/:name/assets-upload-session", async ({ req }) => {
      this.assets = Object.keys((await req.json()).manifest);
      return ok({ jwt: "assets", buckets: [] });
    })
    .put("/workers/scripts/:name", async ({ req }) => ok({ deployment_id: await this.#upload(req) }))
    .use("/workers/*", async (_, next) =>
      this.versions.length > 0 ? next() : refusal(404, 10007, "This Worker does not exist on your account."),
    )
    .post("/workers/scripts/:name/versions", async ({ req }) =>
      ok({ id: await this.#upload(req), resources: { script: {} } }),
    )
    .get("/workers/services/:name", () => ok({ default_environment: { script: { tag: "tag" } } }))
    .get("/workers/scripts/:name/deployments", () =>
      ok({ deployments: [{ versions: [{ version_id: this.versions.at(-1).id, percentage: 100 }] }] }),
    )
    .get("/workers/scripts/:name/versions/:id", () => ok({ resources: { bindings: this.#shown() } }))
    .get("/workers/scripts/:name/settings", () => ok({ bindings: this.#shown() }))
    .get("/workers/scripts/:name/secrets", () =>
      ok(this.#shown().filter(({ type }) => type === "secret_text")),
    )
    .put("/workers/scripts/:name/schedules", async ({ req }) => {
      this.schedules = await req.json();
      return ok({});
    })
    .all("/workers/scripts/:name/subdomain", () => ok({ enabled: true, previews_enabled: false }))
    .post("/workers/scripts/:name/deployments", () => ok({}))
    .patch("/workers/scripts/:name/script-settings", () => ok({}))
    .notFound(({ req }) => refusal(404, 7003, `The mock has no ${req.method} ${req.path}`));

  #shown() {
    return this.versions
      .at(-1)
      .bindings.map((each) => (each.type === "secret_text" ? { name: each.name, type: each.type } : each));
  }

  async #upload(req) {
    const { metadata: text, ...modules } = await req.parseBody();
    const metadata = JSON.parse(text);
    const given = metadata.bindings.filter(({ type }) => type !== "inherit");
    const kept = (this.versions.at(-1)?.bindings ?? []).filter(
      ({ name, type }) =>
        !given.some((each) => each.name === name) &&
        (metadata.keep_bindings?.includes(type) || metadata.bindings.some((each) => each.name === name)),
    );
    const id = randomUUID();
    this.#migrationTag = metadata.migrations?.new_tag ?? this.#migrationTag;
    this.versions.push({ id, name: req.param("name"), metadata, modules, bindings: [...given, ...kept] });
    return id;
  }

  async start() {
    cpSync(inject("buildDirectory"), this.build, { recursive: true });
    mkdirSync(join(this.build, "console"), { recursive: true });
    writeFileSync(join(this.build, "console", "index.html"), "<title>Console</title>");
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.#url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  async stop() {
    this.#server.close();
    await this.#runtime.dispose();
    for (const folder of [this.home, this.build]) rmSync(folder, { recursive: true, force: true });
  }

  async query(sql) {
    const db = await this.#runtime.getD1Database("DB");
    return db.batch([db.prepare(sql.trim())]);
  }

  binding(name) {
    return this.versions.at(-1).bindings.find((each) => each.name === name);
  }

  /** The requests since the last call that changed something. */
  takeWrites() {
    return this.requests.splice(0).filter((line) => !/^(GET|POST \/graphql|POST \S+ select)/.test(line));
  }

  /** Runs the real command, and through it the real wrangler. */
  deploy(args = [], env = {}) {
    const account = { CLOUDFLARE_API_TOKEN: "token", CLOUDFLARE_ACCOUNT_ID: "account" };
    return launch("rackwire", ["deploy", ...args], {
      buildDirectory: this.build,
      cwd: this.home,
      env: { HOME: this.home, TMPDIR: this.home, CLOUDFLARE_API_BASE_URL: this.#url, ...account, ...env },
    }).ended;
  }

  /** Runs what was uploaded last, with the bindings that came with it, and sends it a request. */
  async fetch(path, init) {
    const { metadata, modules, bindings } = this.versions.at(-1);
    const entries = (field, value) =>
      Object.fromEntries(
        bindings.filter((each) => each[field]).map((each) => [each.name, value(each[field])]),
      );
    await this.#runtime.setOptions({
      ...LOCAL,
      d1Persist: join(this.home, "d1"),
      modules: [
        { type: "ESModule", path: "worker.js", contents: await modules[metadata.main_module].text() },
      ],
      compatibilityDate: metadata.compatibility_date,
      bindings: entries("text", String),
      r2Buckets: entries("bucket_name", String),
      durableObjects: entries("class_name", (className) => ({ className, useSQLite: true })),
    });
    return this.#runtime.dispatchFetch(`https://rackwire.example${path}`, init);
  }
}

/** An empty account for one test, given that test's context. */
export function ownCloudflare({ onTestFinished }) {
  const cloudflare = new Cloudflare();
  onTestFinished(() => cloudflare.stop());
  return cloudflare.start();
}
