import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError, Option } from "commander";
import { parseNetwork } from "../../agent-bridge/networks.ts";
import { applyConfigFile } from "./config-file.ts";
import { readOutsideKeystone } from "./outside-keystone.ts";
import { addOvnOptions, type OvnFlags, readOvnFlags } from "./ovn.ts";
import { DEFAULT_TLS_PORT, isExposed, type ServeOptions, serve } from "./serve.ts";
import { DEFAULT_STATE_DIRECTORY } from "./state.ts";

const STOP_LIMIT_MS = 40_000;

interface Flags extends OvnFlags {
  config?: string;
  host: string;
  port: number;
  tlsPort?: number;
  tlsHost?: string;
  tlsCert?: string;
  tlsKey?: string;
  trustedProxies?: string[];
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

function networks(list: string): string[] {
  return list
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((text) => {
      const network = parseNetwork(text);
      if (!network)
        throw new InvalidArgumentError(`Expected addresses, or networks with no host bits set, not ${text}.`);
      return network.join("/");
    });
}

function readFlags(flags: Flags, env: NodeJS.ProcessEnv): ServeOptions {
  const { host, tlsHost = host, trustedProxies = [], tlsCert: cert, tlsKey: key } = flags;
  const noauth = flags.auth === "noauth";
  if (noauth && isExposed({ host, tlsHost, trustedProxies })) {
    throw new Error(
      "--auth noauth makes everyone admin, so it is refused with a --host or --tls-host that is not loopback, and behind a proxy.",
    );
  }
  const keystone = readOutsideKeystone(env, flags.keystoneUrl);
  if (keystone && noauth)
    throw new Error("--auth noauth checks no tokens, so it cannot be used with an outside Keystone.");
  if ((cert !== undefined || key !== undefined) && !(cert && key))
    throw new Error("a certificate of your own takes both --tls-cert and --tls-key.");
  if (tlsHost === "" && host !== "") throw new Error("--tls-host is empty.");
  return {
    buildDirectory: dirname(fileURLToPath(import.meta.url)),
    stateDirectory: resolve(flags.state),
    host,
    port: flags.port,
    tlsHost,
    tlsPort: flags.tlsPort,
    certificateFiles: cert && key ? { cert: resolve(cert), key: resolve(key) } : undefined,
    trustedProxies,
    noauth,
    keystone,
    dnsDomain: flags.dnsDomain,
    rapiUsers: flags.rapiUsers,
    bridge: flags.bridge,
    ovn: readOvnFlags(flags),
    demo: flags.bridge && flags.demo,
    firstPassword: env.RACKWIRE_ADMIN_PASSWORD,
    resetAdmin: flags.resetAdmin ?? false,
  };
}

async function run(flags: Flags, env: NodeJS.ProcessEnv): Promise<void> {
  const starting = serve(readFlags(flags, env));
  const reload = async () => {
    if (!flags.tlsCert)
      return console.log("There is no --tls-cert to reload. Other settings need a restart.");
    (await starting).reloadCertificate();
    console.log(`Reloaded ${flags.tlsCert}.`);
  };
  // A plain start still ends with its terminal.
  if (flags.tlsCert || flags.config) {
    process.on("SIGHUP", () =>
      reload().catch((error: Error) => console.error(`The certificate in use stays. ${error.message}`)),
    );
  }
  const started = await starting.catch((error: unknown) => {
    if (!/already in use|EADDRINUSE/i.test(String(error))) throw error;
    throw new Error("a port is in use. Stop what has it, or choose others with --port and --tls-port.");
  });
  // Miniflare's own listeners would exit at once, before the bridge has logged out of its BMCs.
  const signalled = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.removeAllListeners(signal).on(signal, resolve);
  });
  console.log(started.banner);

  await signalled;
  setTimeout(() => {
    console.error("Gave up waiting for a clean stop. Unfinished work resumes at the next start.");
    process.exit(1);
  }, STOP_LIMIT_MS);
  await started.stop();
  process.exit(0);
}

export function serveCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("serve")
    .description("run Rackwire on this host, with a local bridge and a simulated rack")
    .option("--config <file>", "take these options from a TOML file; the command line wins")
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--port <number>", "the HTTP port; 0 picks one", port, 8787)
    .option(
      "--tls-port <number>",
      `the HTTPS port; 0 picks one (default: ${DEFAULT_TLS_PORT}, if it is free)`,
      port,
    )
    .option("--tls-host <address>", "where HTTPS listens (default: as --host)")
    .option(
      "--tls-cert <file>",
      "the certificate and its chain, in place of a self-signed one; SIGHUP reloads it",
    )
    .option("--tls-key <file>", "its private key")
    .option(
      "--trusted-proxies <list>",
      "believe X-Forwarded-For and -Proto from these addresses or networks",
      networks,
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
  return addOvnOptions(command).action(({ config }: Flags) => {
    if (config !== undefined) applyConfigFile(command, config);
    return run(command.opts<Flags>(), env);
  });
}
