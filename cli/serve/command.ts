import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError, Option } from "commander";
import { readOutsideKeystone } from "./outside-keystone.ts";
import { addOvnOptions, type OvnFlags, readOvnFlags } from "./ovn.ts";
import { DEFAULT_TLS_PORT, isLoopback, serve } from "./serve.ts";
import { DEFAULT_STATE_DIRECTORY } from "./state.ts";

interface Flags extends OvnFlags {
  host: string;
  port: number;
  tlsPort?: number;
  state: string;
  auth: "credentials" | "noauth";
  keystoneUrl?: string;
  dnsDomain?: string;
  rapiUsers?: string;
  bridge: boolean;
  demo: boolean;
  resetAdmin?: true;
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Expected a number from 0 to 65535.");
  return Number(text);
}

async function run(flags: Flags, env: NodeJS.ProcessEnv): Promise<void> {
  if (flags.auth === "noauth" && !isLoopback(flags.host)) {
    throw new Error(
      "--auth noauth makes everyone admin, so it is refused with a --host that is not loopback.",
    );
  }
  const keystone = readOutsideKeystone(env, flags.keystoneUrl);
  if (keystone && flags.auth === "noauth")
    throw new Error("--auth noauth checks no tokens, so it cannot be used with an outside Keystone.");
  const ended = withResolver<"signal" | "crash">();
  const started = await serve({
    buildDirectory: dirname(fileURLToPath(import.meta.url)),
    stateDirectory: resolve(flags.state),
    host: flags.host,
    port: flags.port,
    tlsPort: flags.tlsPort,
    noauth: flags.auth === "noauth",
    keystone,
    dnsDomain: flags.dnsDomain,
    rapiUsers: flags.rapiUsers,
    bridge: flags.bridge,
    ovn: readOvnFlags(flags),
    demo: flags.bridge && flags.demo,
    firstPassword: env.RACKWIRE_ADMIN_PASSWORD,
    resetAdmin: flags.resetAdmin ?? false,
    onExit: () => ended.resolve("crash"),
  }).catch((error: unknown) => {
    if (!/already in use|EADDRINUSE/i.test(String(error))) throw error;
    throw new Error("a port is in use. Stop what has it, or choose others with --port and --tls-port.");
  });
  // Miniflare's own listeners would exit at once, before the bridge has logged out of its BMCs.
  for (const signal of ["SIGINT", "SIGTERM"])
    process.removeAllListeners(signal).on(signal, () => ended.resolve("signal"));
  console.log(started.banner);

  const cause = await ended.promise;
  await started.stop();
  if (cause === "crash")
    throw new Error("workerd ended unexpectedly. Nothing is lost; start Rackwire again.");
  process.exit(0);
}

/** `Promise.withResolvers` needs Node 22. */
function withResolver<Value>() {
  let resolve: (value: Value) => void = () => undefined;
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

export function serveCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("serve")
    .description("run Rackwire on this host, with a local bridge and a simulated rack")
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--port <number>", "the HTTP port; 0 picks one", port, 8787)
    .option(
      "--tls-port <number>",
      `the HTTPS port; 0 picks one (default: ${DEFAULT_TLS_PORT}, if it is free)`,
      port,
    )
    .option("--state <folder>", "where everything is stored", DEFAULT_STATE_DIRECTORY)
    .addOption(
      new Option("--auth <mode>", "noauth makes everyone admin")
        .choices(["credentials", "noauth"])
        .default("credentials"),
    )
    .option("--keystone-url <url>", "accept the tokens of this Keystone, in place of the embedded one")
    .option("--reset-admin", "restore the user admin, with RACKWIRE_ADMIN_PASSWORD or a new random password")
    .option("--dns-domain <name>", "set the setting dns_domain, under which ports get their names")
    .option("--rapi-users <file>", "take the users of the Ganeti remote API from this file, as it changes")
    .option("--no-demo", "no simulated rack and no sample nodes")
    .option("--no-bridge", "no local bridge either, for use with real ones");
  return addOvnOptions(command).action((flags: Flags) => run(flags, env));
}
