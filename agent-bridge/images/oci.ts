/** Finds the one file that an `oci:` URL stands for. */
import { createHash } from "node:crypto";
import * as v from "valibot";
import type { Image } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure } from "../handler.ts";
import type { Digest } from "./checksum.ts";
import { Repository } from "./oci-registry.ts";

const DIGEST = "sha256:[\\da-f]{64}|sha512:[\\da-f]{128}";
const REFERENCE = new RegExp(
  `^[oO][cC][iI]://(?<host>[\\w.:[\\]-]+)/(?<name>[a-z\\d][\\w.-]*(?:/[a-z\\d][\\w.-]*)*)(?::(?<tag>\\w[\\w.-]{0,127}))?(?:@(?<digest>${DIGEST}))?$`,
);
const MEDIA_TYPES = ["application/vnd.oci.image.index.v1+json", "application/vnd.oci.image.manifest.v1+json"];
const EMPTY_CONFIG = "application/vnd.oci.empty.v1+json";
/** The annotation `disktype`, best first: the agent streams a raw image, and needs memory for any other. */
const DISK_TYPES = { raw: ["raw", "applehv"], qcow2: ["qcow2", "qemu"] };
const SAME_ARCHITECTURE = [
  ["x86_64", "amd64"],
  ["aarch64", "arm64"],
];
/** An index may list thousands. */
const MOST_CANDIDATES = 16;

const descriptor = v.object({
  digest: v.pipe(v.string(), v.regex(new RegExp(`^(${DIGEST})$`))),
  platform: v.nullish(v.object({ architecture: v.nullish(v.string()) })),
  annotations: v.nullish(v.object({ disktype: v.nullish(v.string()) })),
});
const document = v.object({
  manifests: v.nullish(v.array(descriptor)),
  layers: v.nullish(v.array(descriptor)),
  artifactType: v.nullish(v.string()),
  config: v.nullish(v.object({ mediaType: v.nullish(v.string()) })),
  annotations: descriptor.entries.annotations,
});

type Descriptor = v.InferOutput<typeof descriptor>;

export interface Blob {
  /** Names it for the cache, which no `https:` URL must be able to do: that would skip the registry's check. */
  identity: string;
  url: URL;
  headers: Record<string, string>;
  digest: Digest;
}

export interface Registries {
  allow: AllowList;
  /** The hosts, with their ports, that have no TLS. */
  plain: string[];
}

export const isOci = (url: string) => /^oci:/i.test(url);

const digestOf = (text: string): Digest => ({
  algorithm: text.startsWith("sha256") ? "sha256" : "sha512",
  value: text.slice(text.indexOf(":") + 1),
});

async function readManifest(repository: Repository, reference: string, shown: string) {
  const bytes = await repository.manifest(reference, MEDIA_TYPES);
  const expected = reference.includes(":") && digestOf(reference);
  if (expected && createHash(expected.algorithm).update(bytes).digest("hex") !== expected.value)
    throw new CommandFailure(
      "failed",
      `A manifest of ${shown} does not match its digest. Check that registry.`,
    );
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), document), bytes.toString());
  if (parsed.success) return parsed.output;
  throw new CommandFailure("failed", `${shown} has no readable OCI manifest. Check the URL.`);
}

/** Those for this architecture, the best kind of disk first, and those that name none last. */
function candidates(listed: Descriptor[], { format, pull }: Image): Descriptor[] {
  const wanted = pull?.architecture;
  const names = wanted && (SAME_ARCHITECTURE.find((group) => group.includes(wanted)) ?? [wanted]);
  const types = [...(format ? DISK_TYPES[format] : Object.values(DISK_TYPES).flat()), ""];
  const rank = ({ annotations }: Descriptor) => types.indexOf(annotations?.disktype ?? "");
  return listed
    .filter(({ platform }) => !names || !platform?.architecture || names.includes(platform.architecture))
    .filter((each) => rank(each) >= 0)
    .sort((one, other) => rank(one) - rank(other))
    .slice(0, MOST_CANDIDATES);
}

/** The registry is asked every time, so a cached file goes only to those who may pull it. */
export async function findBlob(
  { allow, plain }: Registries,
  image: Image,
  signal: AbortSignal,
): Promise<Blob> {
  const { host = "", name = "", tag = "latest", digest } = REFERENCE.exec(image.url)?.groups ?? {};
  const origin = `${plain.includes(host) ? "http" : "https"}://${host}`;
  if (!URL.canParse(origin)) {
    const message = "An OCI image must be given as oci://HOST/NAME:TAG or oci://HOST/NAME@sha256:DIGEST.";
    throw new CommandFailure("refused", message);
  }
  const repository = new Repository({ allow, origin, name, secret: image.pull?.secret, signal });
  const top = await readManifest(repository, digest ?? tag, image.url);
  for (const listed of top.manifests ? candidates(top.manifests, image) : [undefined]) {
    const manifest = listed ? await readManifest(repository, listed.digest, image.url) : top;
    const [layer, ...others] = manifest.layers ?? [];
    const isArtifact =
      (listed ?? manifest).annotations?.disktype ||
      manifest.artifactType ||
      manifest.config?.mediaType === EMPTY_CONFIG;
    if (!layer || others.length > 0 || !isArtifact) continue;
    return {
      identity: `oci://${host}/${name}@${layer.digest}`,
      url: repository.url("blobs", layer.digest),
      headers: repository.headers,
      digest: digestOf(layer.digest),
    };
  }
  throw new CommandFailure(
    "refused",
    `${image.url} has no artifact of one file for ${image.pull?.architecture ?? "any architecture"}${image.format ? ` in the format ${image.format}` : ""}. ` +
      "A container image cannot be deployed: push the file with `oras push`, and check the node's cpu_arch.",
  );
}
