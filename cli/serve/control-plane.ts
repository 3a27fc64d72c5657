/** Runs the built Worker in workerd, with its database migrated. */
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { readAsset } from "./assets.ts";
import { readBindings } from "./bindings.ts";
import { migrate } from "./migrate.ts";
import { keepingSignals, superviseWorkerd } from "./workerd.ts";

export interface ControlPlaneOptions {
  /** Holds `worker.js`, `wrangler.toml`, the migrations and the console. */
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
async function loadMiniflare() {
  const miniflare = await import("miniflare");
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

export async function startControlPlane(options: ControlPlaneOptions) {
  await requireFreePort(options);
  loaded ??= loadMiniflare();
  const { Miniflare, Response } = await loaded;

  const {
    database,
    assets,
    options: bindings,
  } = await readBindings(join(options.buildDirectory, "wrangler.toml"));
  const contents = await readFile(join(options.buildDirectory, "worker.js"), "utf8");
  const progress = new EventEmitter();
  const migrated = once(progress, "migrated");
  const runtime = keepingSignals(
    () =>
      new Miniflare({
        ...bindings,
        modules: [{ type: "ESModule", path: "worker.js", contents }],
        bindings: options.variables,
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
        defaultPersistRoot: options.dataDirectory,
        // The direct socket leaves out miniflare's development routes, and their cost.
        unsafeDirectSockets: [{ host: options.host, port: options.port }],
        host: "127.0.0.1",
        port: 0,
        cf: false,
        telemetry: { enabled: false },
      }),
  );
  try {
    const flush = await superviseWorkerd(() => runtime.ready, options.onExit);
    await migrate(
      await runtime.getD1Database(database.binding),
      join(options.buildDirectory, database.migrations_dir),
    );
    progress.emit("migrated");
    return {
      runtime,
      port: Number((await runtime.unsafeGetDirectURL()).port),
      stop: () => flush().then(() => runtime.dispose()),
    };
  } catch (error) {
    await runtime.dispose().catch(() => undefined);
    throw error;
  }
}
