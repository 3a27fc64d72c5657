/** The `[netboot]` table of the bridge's config. Each message reads on from the name of its key. */
import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import * as v from "valibot";
import { kernelArgumentsProblem } from "../../src/bridges/protocol/kernel-arguments.ts";
import { isListenAddress, splitListen } from "../listening.ts";

function isNetwork(cidr: string): boolean {
  const [, address = "", bits] = /^(.+)\/([1-9]\d?)$/.exec(cidr) ?? [];
  return isIPv4(address) && Number(bits) <= 30 && `${ipaddr.IPv4.networkAddressFromCIDR(cidr)}` === address;
}

const contains = (cidr: string, address: string) =>
  ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(cidr));
const networkAddress = (cidr: string) => `${ipaddr.IPv4.networkAddressFromCIDR(cidr)}`;
const toNumber = (address: string) => address.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
const isHostOf = (cidr: string, address: string) =>
  contains(cidr, address) &&
  address !== networkAddress(cidr) &&
  address !== `${ipaddr.IPv4.broadcastAddressFromCIDR(cidr)}`;
const inRange = ([first, last]: [string, string], address: string) =>
  isIPv4(address) && toNumber(first) <= toNumber(address) && toNumber(address) <= toNumber(last);

const text = v.string("must be a string");
const address = v.pipe(
  text,
  v.check((value) => isIPv4(value), 'must be an IPv4 address, such as "10.1.0.1"'),
);
const cidr = v.pipe(
  text,
  v.check(isNetwork, 'must be an IPv4 network with no host bits set, such as "10.1.0.0/24"'),
);
const interfaceName = v.pipe(
  text,
  v.regex(/^\w[\w.-]{0,14}$/, 'must be the name of a network interface, such as "eth1"'),
);
const artifactUrl = v.pipe(
  text,
  v.check(
    (url) => /^(https?|file):\/\//.test(url) && URL.canParse(url),
    "must be an http, https or file URL",
  ),
);

const subnet = v.variant(
  "dhcp",
  [
    v.strictObject({
      dhcp: v.literal("own"),
      cidr,
      interface: interfaceName,
      range: v.strictTuple([address, address], "must be a first and a last address"),
      router: v.optional(address),
      dns: v.optional(v.array(address, "must be a list of addresses")),
    }),
    v.strictObject({ dhcp: v.literal("proxy"), cidr, interface: interfaceName }),
    v.strictObject({ dhcp: v.literal("ovn"), cidr, interface: interfaceName }),
    v.strictObject({ dhcp: v.literal("external"), cidr, interface: v.optional(interfaceName) }),
  ],
  'must be "own", "proxy", "ovn" or "external"',
);

export type Subnet = v.InferOutput<typeof subnet>;

function subnetProblem(each: Subnet, earlier: Subnet[], listenHost: string): string | undefined {
  const overlapped = earlier.find(
    (other) =>
      contains(other.cidr, networkAddress(each.cidr)) || contains(each.cidr, networkAddress(other.cidr)),
  );
  if (overlapped) return `overlaps ${overlapped.cidr}`;
  if (each.dhcp !== "own") return undefined;
  const [first, last] = each.range;
  if (!each.range.every((end) => isHostOf(each.cidr, end))) return "needs a range within its host addresses";
  if (toNumber(first) > toNumber(last)) return "has a range that ends before it starts";
  if (each.router && !isHostOf(each.cidr, each.router)) return "needs a router within its host addresses";
  if (each.router && inRange(each.range, each.router)) return "has a range that includes its router";
  if (inRange(each.range, listenHost)) return "has a range that includes the listen address";
  return undefined;
}

const table = v.strictObject({
  listen: v.pipe(text, v.check(isListenAddress, 'must be an IP address and a port, such as "10.1.0.1:6386"')),
  /** The boot server as machines see it. DHCP's file name field holds 128 bytes. */
  url: v.optional(
    v.pipe(
      text,
      v.check(
        (url) => /^http:\/\/([\w.-]{1,90}|\[[\da-f:]+\])(:\d+)?\/?$/i.test(url) && URL.canParse(url),
        'must be a plain http URL with no path, such as "http://10.1.0.1:6386"',
      ),
    ),
  ),
  /** The boot server as BMCs see it, if that differs. */
  media_url: v.optional(
    v.pipe(
      text,
      v.check(
        (url) => /^https?:\/\/[^\s?#@]+$/.test(url) && URL.canParse(url),
        'must be an http or https URL, such as "http://10.0.0.1:6386"',
      ),
    ),
  ),
  kernel: v.optional(artifactUrl),
  ramdisk: v.optional(artifactUrl),
  kernel_arguments: v.optional(
    v.pipe(
      text,
      v.check(
        (value) => !kernelArgumentsProblem(value),
        (issue) => kernelArgumentsProblem(issue.input) ?? "",
      ),
    ),
    "",
  ),
  cache_size_gib: v.optional(v.pipe(v.number("must be a number"), v.gtValue(0, "must be above 0")), 50),
  ipxe_directory: v.optional(v.pipe(text, v.startsWith("/", "must be an absolute path")), "/usr/lib/ipxe"),
  loader_directory: v.optional(v.pipe(text, v.startsWith("/", "must be an absolute path"))),
  plain_http_registries: v.optional(
    v.array(
      v.pipe(text, v.regex(/^[\w.:[\]-]+$/, 'must be a host and its port, such as "10.0.0.5:5000"')),
      "must be a list of hosts",
    ),
  ),
  dnsmasq: v.optional(
    v.pipe(text, v.regex(/^(\/.+|[^/]+)$/, "must be a program's name or its absolute path")),
    "dnsmasq",
  ),
  subnets: v.optional(v.array(subnet, "must be written as [[netboot.subnets]] tables"), []),
});

export type NetbootConfig = v.InferOutput<typeof table>;

function* crossProblems(config: NetbootConfig): Generator<string> {
  const { host } = splitListen(config.listen);
  if (config.url === undefined && ipaddr.parse(host).range() === "unspecified") {
    yield `needs url, the address that machines reach the bridge at, since it listens on ${host}`;
  }
  if ((config.kernel === undefined) !== (config.ramdisk === undefined)) {
    yield "needs both kernel and ramdisk, or neither";
  }
  for (const [index, each] of config.subnets.entries()) {
    const problem = subnetProblem(each, config.subnets.slice(0, index), host);
    if (problem) yield `subnet ${each.cidr} ${problem}`;
  }
}

export const netbootConfig = v.pipe(
  table,
  v.rawCheck(({ dataset, addIssue }) => {
    if (!dataset.typed || dataset.issues) return;
    for (const message of crossProblems(dataset.value)) addIssue({ message });
  }),
);
