/** Operating systems, exports, and the transfer of disk data between hosts. */
import * as v from "valibot";
import { image } from "./boot-commands.ts";
import { lvmName } from "./disk-parameters.ts";
import { disk } from "./disks.ts";
import { count, hostName, uuid } from "./guests.ts";
import { mapOf } from "./map-schema.ts";

export const CLOUD_IMAGE = "cloud-image";

/** Those that need no scripts, with their parameters. Their disks are exported and imported byte for byte. */
const BUILT_IN_OSES: Record<string, [string, string][]> = {
  noop: [],
  [CLOUD_IMAGE]: [
    ["image_url", "A raw or qcow2 image, which is written to the first disk"],
    ["image_checksum", "Its MD5, SHA-256 or SHA-512 digest, or the URL of a file that lists it"],
    ["ssh_keys", "Public keys, one a line"],
    ["user_data", "User data for cloud-init"],
    ["vendor_data", "Vendor data for cloud-init"],
    ["network_config", "Network data for cloud-init, in place of what follows from the NICs"],
    ["nameservers", "Addresses of name servers for static NICs, with commas between them"],
  ],
};

export const osDefinition = v.object({
  name: v.string(),
  /** Null if it is built in. */
  path: v.nullable(v.string()),
  /** Why it cannot be used. */
  problem: v.optional(v.string()),
  variants: v.array(v.string()),
  /** Each name, with its description. */
  parameters: v.array(v.tuple([v.string(), v.string()])),
  apiVersions: v.array(v.number()),
});

export type OsDefinition = v.InferOutput<typeof osDefinition>;

export function builtInDefinition(name: string): OsDefinition | undefined {
  const parameters = new Map(Object.entries(BUILT_IN_OSES)).get(name);
  return parameters && { name, path: null, variants: [], parameters, apiVersions: [20] };
}

export function splitOsName(os: string): { name: string; variant: string } {
  const [name = "", ...rest] = os.split("+");
  return { name, variant: rest.join("+") };
}

export const takesParameters = ({ apiVersions }: OsDefinition) => Math.max(...apiVersions) >= 20;

function variantProblem({ name, variants }: OsDefinition, os: string): string | undefined {
  const { variant } = splitOsName(os);
  if (variants.length === 0)
    return variant ? `OS '${name}' does not support variants ('${variant}' passed)` : undefined;
  if (!variant) return `OS name '${os}' must include a variant`;
  return variants.includes(variant) ? undefined : `OS '${name}' does not support variant '${variant}'`;
}

/** What a definition's own lists have against a choice. */
export function choiceProblem(
  definition: OsDefinition,
  { os, parameters }: Pick<OsChoice, "os" | "parameters">,
  forceVariant: boolean,
): string | undefined {
  const problem = forceVariant ? undefined : variantProblem(definition, os);
  if (problem || !takesParameters(definition)) return problem;
  const unknown = Object.keys(parameters).filter(
    (key) => !definition.parameters.some(([own]) => own === key),
  );
  if (unknown.length === 0) return undefined;
  return `The following parameters are not supported by the OS ${definition.name}: ${unknown.join(", ")}`;
}

export const OS_PARAMETER_NAME = /^[\w-]+$/;
const variable = v.pipe(v.string(), v.excludes("\0"));

const osChoice = v.object({
  /** With its variant. Empty if the instance has none. */
  os: variable,
  parameters: mapOf(variable, v.pipe(v.string(), v.regex(OS_PARAMETER_NAME))),
  /** The parameters whose values no output may show. */
  hidden: v.array(v.string()),
});

/** An instance, as its OS's scripts see it. Its disks are active. */
const installation = v.object({
  ...osChoice.entries,
  environment: v.record(v.pipe(v.string(), v.regex(/^(HYPERVISOR|(INSTANCE|DISK|NIC)_\w+)$/)), variable),
  disks: v.array(disk),
  debugLevel: count,
});

/** A disk's data, in the form that its OS exports. `disk` may be a snapshot of the one at `index`. */
const diskEnd = v.object({ kind: v.literal("disk"), installation, index: count, disk });

const source = v.variant("kind", [diskEnd, v.object({ kind: v.literal("dump"), path: v.string() })]);

/** A dump goes to the draft of an instance's export. */
const sink = v.variant("kind", [diskEnd, v.object({ kind: v.literal("dump"), instance: uuid, file: uuid })]);

export const COMPRESSIONS = ["none", "gzip", "gzip-fast", "gzip-slow"] as const;

const channel = {
  /** Of the host that has the data. */
  address: v.pipe(v.string(), v.ip()),
  key: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
  compression: v.picklist(COMPRESSIONS),
};

const port = v.pipe(count, v.maxValue(65535));
const onHost = { host: hostName };
const nothing = v.object({});
const problem = v.optional(v.string());

/** Each is safe to repeat. */
export const osCommands = {
  "os.verify": {
    args: v.object({ ...onHost, ...osChoice.entries, forceVariant: v.boolean() }),
    result: v.object({ problem }),
    query: true,
  },
  /** `variables` are those that only this script gets. `output` is the end of what it wrote. */
  "os.run": {
    args: v.object({
      ...onHost,
      installation,
      script: v.picklist(["create", "rename"]),
      variables: v.record(v.picklist(["INSTANCE_REINSTALL", "OLD_INSTANCE_NAME"]), variable),
    }),
    result: v.object({ problem, output: v.string() }),
  },
  /** An `unchecked` image has no checksum, and may be given by its path. */
  "os.write-image": { args: v.object({ ...onHost, disk, image, unchecked: v.boolean() }), result: nothing },

  /** The names of the finished exports. */
  "exports.list": { args: v.object(onHost), result: v.object({ names: v.array(v.string()) }), query: true },
  /** `path` is within the export folder, or relative to it. Null if no export is there. */
  "exports.read": {
    args: v.object({ ...onHost, path: v.string() }),
    result: v.nullable(v.object({ config: v.string() })),
    query: true,
  },
  /** Gives the draft its config.ini, and puts it in the place of the last export of that name. */
  "exports.finish": {
    args: v.object({ ...onHost, instance: uuid, name: hostName, config: v.string() }),
    result: nothing,
  },
  "exports.discard": { args: v.object({ ...onHost, instance: uuid }), result: nothing },
  "exports.remove": { args: v.object({ ...onHost, name: hostName }), result: nothing },
  /** Of a logical volume, in its own group. */
  "exports.snapshot": {
    args: v.object({ ...onHost, vg: lvmName, origin: lvmName, name: lvmName, size: count }),
    result: nothing,
  },

  /** Serves the data to whoever has the key, until it is withdrawn or the bridge stops. */
  "transfer.offer": {
    args: v.object({ ...onHost, id: uuid, source, ...channel }),
    result: v.object({ port }),
  },
  "transfer.withdraw": { args: v.object({ ...onHost, id: uuid }), result: nothing },
  /** From an offer, or from one of this bridge's own hosts. */
  "transfer.fetch": {
    args: v.object({
      ...onHost,
      from: v.union([v.object({ ...channel, port }), v.object({ ...onHost, source })]),
      sink,
    }),
    result: nothing,
  },
} as const;

export type OsChoice = v.InferOutput<typeof osChoice>;
export type Installation = v.InferOutput<typeof installation>;
export type DiskEnd = v.InferOutput<typeof diskEnd>;
export type Source = v.InferOutput<typeof source>;
export type Sink = v.InferOutput<typeof sink>;
export type Compression = (typeof COMPRESSIONS)[number];
export type Channel = v.InferOutput<v.ObjectSchema<typeof channel, undefined>>;
