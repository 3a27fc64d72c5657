/** Runs the built Worker in workerd, with its database migrated. */
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { readAsset } from "./assets.ts";
import { readBindings } from "./bindings.ts";
import { DATABASE_OBJECT, linkObjectFolders, migrator } from "./database.ts";
import { migrate } from "./migrate.ts";
import { keepingSignals, superviseWorkerd } from "./workerd.ts";

export interface ControlPlaneOptions {
  /** Holds the Worker, `wrangler.toml`, the migrations and the console. */
  buildDirectory: string;
  dataDirectory: string;
  host: string;
  port: number;
  /** The Worker's secrets and variables. */
  variables: Record<string, string>;
  isReady(): boolean;
  onExit(): void;
}

/** Miniflare says why workerd could not listen only if its output happens to arrive before its exit. */
async function requireFreePort({ host, port }: ControlPlaneOptions): Promise<void> {
  const probe = createServer((early) => early.destroy());
  await once(probe.listen(port, host), "listening");
  await once(probe.close(), "close");
}

/** Only `serve` needs it, and it takes a while to load. It is made for development, so it trusts its callers. */
function loadMiniflare() {
  // `import` would first search all its source for exports, which takes a sixth of a start.
  const miniflare: typeof import("miniflare") = createRequire(import.meta.url)("miniflare");
  const { CoreHeaders, HOST_CAPNP_CONNECT: rpcHost, Runtime } = miniflare;
  // Miniflare lets this header replace `request.cf`. Without one, workerd puts the client's true address there.
  Object.assign(CoreHeaders, { CF_BLOB: undefined });
  // A CONNECT to this name opens workerd's RPC, whose caller sets `request.cf` and can fire the cron trigger.
  // No option turns it off, so in workerd's config it becomes spaces, which no request line can name.
  const { updateConfig } = Runtime.prototype;
  Runtime.prototype.updateConfig = function (config, ...rest) {
    for (let at = config.indexOf(rpcHost); at >= 0; at = config.indexOf(rpcHost, at))
      config.fill(" ", at, at + rpcHost.length);
    return updateConfig.call(this, config, ...rest);
  };
  return miniflare;
}

let loaded: ReturnType<typeof loadMiniflare> | undefined;

const ENTRY = `export * from "./local-database.js";
export * from "./worker.js";
export { default } from "./worker.js";`;

async function readModules(buildDirectory: string) {
  const module = (path: string, contents: string) => ({ type: "ESModule" as const, path, contents });
  const built = ["worker.js", "local-database.js"].map(async (path) =>
    module(path, await readFile(join(buildDirectory, path), "utf8")),
  );
  return [module("entry.js", ENTRY), ...(await Promise.all(built))];
}

export async function startControlPlane(options: ControlPlaneOptions) {
  await requireFreePort(options);
  loaded ??= loadMiniflare();
  const { Miniflare, Response } = loaded;

  const {
    database,
    assets,
    options: configured,
  } = await readBindings(join(options.buildDirectory, "wrangler.toml"));
  const { d1Databases: _replaced, name, durableObjects, ...bindings } = configured;
  const progress = new EventEmitter();
  const migrated = once(progress, "migrated");
  const worker = {
    ...bindings,
    name,
    modules: await readModules(options.buildDirectory),
    bindings: options.variables,
    durableObjects: { ...durableObjects, LOCAL_DATABASE: DATABASE_OBJECT },
    serviceBindings: {
      async [assets.binding]({ url }: { url: string }) {
        const asset = await readAsset(join(options.buildDirectory, "console"), url);
        return asset
          ? new Response(asset.content, { headers: { "Content-Type": asset.type } })
          : new Response(null, { status: 404 });
      },
      async LOCAL_START({ url }: { url: string }) {
        await migrated;
        return new Response(null, { status: url.endsWith("/migrated") || options.isReady() ? 200 : 503 });
      },
    },
    // The direct socket leaves out miniflare's development routes, and their cost.
    unsafeDirectSockets: [{ host: options.host, port: options.port }],
  };
  const front = migrator(name, bindings.compatibilityDate);
  const keys = Object.values(durableObjects).map(({ className }) => `${name}-${className}`);
  const folders = await linkObjectFolders(options.dataDirectory, keys);
  const runtime = keepingSignals(
    () =>
      new Miniflare({
        workers: [front.worker, worker],
        defaultPersistRoot: options.dataDirectory,
        durableObjectsPersist: folders.directory,
        host: "127.0.0.1",
        port: 0,
        cf: false,
        telemetry: { enabled: false },
      }),
  );
  try {
    const flush = await superviseWorkerd(() => runtime.ready, options.onExit).finally(folders.remove);
    await migrate(front.databaseIn(runtime), join(options.buildDirectory, database.migrations_dir));
    progress.emit("migrated");
    return {
      port: Number((await runtime.unsafeGetDirectURL(name)).port),
      stop: () => flush().then(() => runtime.dispose()),
    };
  } catch (error) {
    await runtime.dispose().catch(() => undefined);
    throw error;
  }
}
