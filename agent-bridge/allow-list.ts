/**
 * Addresses, URLs and paths come from API users, so the bridge touches only those that its config lists.
 *
 * Each check returns what it approved (resolved addresses, a real path). Use that, not the input:
 * a second lookup could give another answer.
 */
import { lookup } from "node:dns/promises";
import { realpath } from "node:fs/promises";
import { isIP } from "node:net";
import { isAbsolute, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { BridgeConfig } from "./config.ts";
import { CommandFailure } from "./handler.ts";
import { contains, type Network, parseNetwork, plainAddress, withoutBrackets } from "./networks.ts";
import { printableUrl } from "./printable-url.ts";

type ImageSource = { network: Network } | { prefix: URL } | { directory: string };
type Rules = BridgeConfig["allow"] & { credentials?: Record<string, { networks: string[] }> };
export type Resolver = (host: string) => Promise<string[]>;

export class AllowList {
  readonly #bmcNetworks: Network[];
  readonly #machineNetworks: Network[];
  readonly #imageSources: ImageSource[];
  readonly #caDirectories: string[];
  readonly #credentialNetworks: Map<string, Network[]>;
  readonly #resolver: Resolver;

  constructor(rules: Rules, resolver: Resolver = resolveHost) {
    const networks = (texts: string[]) => texts.map(parseNetwork).filter((each) => each !== undefined);
    this.#bmcNetworks = networks(rules.bmc_networks);
    this.#machineNetworks = networks(rules.machine_networks);
    this.#imageSources = rules.image_sources.flatMap((source) => parseImageSource(source) ?? []);
    this.#caDirectories = rules.ca_directories;
    this.#credentialNetworks = new Map(
      Object.entries(rules.credentials ?? {}).map(([name, each]) => [name, networks(each.networks)]),
    );
    this.#resolver = resolver;
  }

  /** The allowed addresses of a BMC's host; at least one. With a credential, only those that it is bound to. */
  async bmcAddresses(host: string, credential?: string): Promise<string[]> {
    const allowed = await this.#addressesIn(this.#bmcNetworks, host, `The BMC ${host}`, "bmc_networks");
    if (credential === undefined) return allowed;
    const bound = allowed.filter((address) =>
      contains(this.#credentialNetworks.get(credential) ?? [], address),
    );
    if (bound.length > 0) return bound;
    throw new CommandFailure(
      "refused",
      `The credential ${credential} may not be sent to the BMC at ${allowed.join(", ")}. Correct the node's address, or credentials.${credential}.networks in the bridge's config.`,
    );
  }

  /** The allowed addresses of a ramdisk agent's host; at least one. */
  machineAddresses(host: string): Promise<string[]> {
    return this.#addressesIn(this.#machineNetworks, host, `The machine ${host}`, "machine_networks");
  }

  /** Whether a peer may fetch the boot server's files, as a BMC does with virtual media. */
  isBmc(address: string): boolean {
    return contains(this.#bmcNetworks, address);
  }

  /** Whether a peer may use the boot server. */
  isMachine(address: string): boolean {
    return contains(this.#machineNetworks, address);
  }

  /** The addresses from which an `http:` or `https:` image may be fetched; at least one. */
  async imageAddresses(url: URL): Promise<string[]> {
    if (this.#imageSources.some((source) => "prefix" in source && isUnderPrefix(url, source.prefix))) {
      return this.#resolve(url.hostname);
    }
    const networks = this.#imageSources.flatMap((source) => ("network" in source ? [source.network] : []));
    if (!isHttp(url)) throw refusal(printableUrl(url), "image_sources");
    return this.#addressesIn(networks, url.hostname, printableUrl(url), "image_sources");
  }

  /** The real path of a `file:` image. */
  async imageFile(url: URL): Promise<string> {
    const path = localPath(url);
    if (!path) throw refusal(printableUrl(url), "image_sources");
    const roots = this.#imageSources.flatMap((source) => ("directory" in source ? [source.directory] : []));
    return fileUnder(roots, path, "image_sources");
  }

  /** The real path of a node's CA file. */
  async caFile(path: string): Promise<string> {
    if (!isAbsolute(path)) throw refusal(`The relative path ${path}`, "ca_directories");
    return fileUnder(this.#caDirectories, resolve(path), "ca_directories");
  }

  async #addressesIn(networks: Network[], host: string, subject: string, key: string): Promise<string[]> {
    if (networks.length === 0) throw refusal(subject, key);
    const addresses = await this.#resolve(host);
    const allowed = addresses.filter((address) => contains(networks, address));
    if (allowed.length > 0) return allowed;
    throw refusal(addresses.includes(host) ? subject : `${subject} (${addresses.join(", ")})`, key);
  }

  async #resolve(host: string): Promise<string[]> {
    const name = withoutBrackets(host);
    return (isIP(name) ? [name] : await this.#resolver(name)).map(plainAddress);
  }
}

export async function resolveHost(host: string): Promise<string[]> {
  try {
    return (await lookup(withoutBrackets(host), { all: true })).map(({ address }) => address);
  } catch {
    throw new CommandFailure(
      "unreachable",
      `The name ${host} does not resolve. Check its spelling, and DNS on the bridge's host.`,
    );
  }
}

export function parseImageSource(text: string): ImageSource | undefined {
  const network = parseNetwork(text);
  if (network) return { network };
  if (!URL.canParse(text) || /[?#*]/.test(text)) return undefined;
  const url = new URL(text);
  if (isHttp(url)) return url.username || url.password || !segments(url) ? undefined : { prefix: url };
  const directory = /^file:\/\//i.test(text) && localPath(url);
  return directory ? { directory } : undefined;
}

function isHttp(url: URL): boolean {
  return url.protocol === "http:" || url.protocol === "https:";
}

function isUnderPrefix(url: URL, prefix: URL): boolean {
  const path = segments(url);
  if (!path || !isHttp(url) || url.origin !== prefix.origin) return false;
  return segments(prefix)?.every((segment, index) => segment === path[index]) ?? false;
}

/** The decoded segments, unless some server could read one as a step upwards (`..%2f`, `%252e`, `..;`). */
function segments(url: URL): string[] | undefined {
  const decode = (text: string) =>
    text.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  let decoded = url.pathname;
  while (decode(decoded) !== decoded) decoded = decode(decoded);
  if (/[/\\]\.\.\s*([/\\;?#]|$)/.test(decoded) || decoded.includes("\0")) return undefined;
  return url.pathname.replace(/\/$/, "").split("/").map(decode);
}

function localPath(url: URL): string | undefined {
  try {
    return resolve(fileURLToPath(url));
  } catch {
    return undefined;
  }
}

async function fileUnder(roots: string[], path: string, key: string): Promise<string> {
  const isUnder = (file: string) => (root: string) =>
    file === root || file.startsWith(root.endsWith(sep) ? root : root + sep);
  const realRoots = await Promise.all(roots.map((root) => realpath(root).catch(() => root)));
  // Checked before the disk is asked, so that the answer does not reveal which files exist elsewhere.
  if (![...roots, ...realRoots].some(isUnder(path))) throw refusal(`The file ${path}`, key);
  const real = await realpath(path).catch(() => {
    throw new CommandFailure("failed", `The bridge cannot find ${path}. Check the path and its permissions.`);
  });
  if (!realRoots.some(isUnder(real))) throw refusal(`The target of the link ${path}`, key);
  return real;
}

function refusal(subject: string, key: string): CommandFailure {
  return new CommandFailure(
    "refused",
    `${subject} is outside the bridge's allow-list. Correct it, or add it to allow.${key} in the bridge's config.`,
  );
}
