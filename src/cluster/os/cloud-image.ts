/** The rules of the built-in OS that installs from a cloud image, and of Ganeti's `os-image`. */
import * as v from "valibot";
import type { Image } from "../../bridges/protocol/commands.ts";
import { CLOUD_IMAGE, type OsChoice, splitOsName } from "../../bridges/protocol/os.ts";
import type { Cluster } from "../config/store.ts";
import { wrongInput } from "../conventions/errors.ts";

const ALGORITHMS: Record<number, "md5" | "sha256" | "sha512"> = { 32: "md5", 64: "sha256", 128: "sha512" };
const IMAGE_PARAMETERS = ["image_url", "image_checksum"];

export const isCloudImage = (os: string) => splitOsName(os).name === CLOUD_IMAGE;

/** A variant is a set of parameters that the cluster has under `cloud-image+<variant>`. */
export const cloudVariants = ({ params }: Cluster): string[] =>
  Object.keys(params.osparams).flatMap((os) => (isCloudImage(os) && splitOsName(os).variant) || []);

export const nameserversOf = ({ parameters }: OsChoice) => parameters.nameservers?.match(/[^\s,]+/g) ?? [];

const isUrl = (text: string) => /^(https?|file|oci):\/\//i.test(text) && URL.canParse(text);

function checksumOf(text: string): Image["checksum"] {
  if (isUrl(text)) return { url: text };
  const algorithm = /^[\da-f]+$/i.test(text) && ALGORITHMS[text.length];
  if (algorithm) return { algorithm, value: text };
  throw wrongInput(
    "image_checksum must be an MD5, SHA-256 or SHA-512 digest, or the URL of a file that lists it",
  );
}

/** What an installation writes to the first disk, if anything. */
export function imageOf({ os, parameters }: OsChoice): { image: Image; unchecked: boolean } | undefined {
  const isCloud = isCloudImage(os);
  const url = isCloud ? parameters.image_url : parameters["os-image"];
  if (url === undefined && isCloud) throw wrongInput(`The OS ${os} needs the parameter image_url`);
  if (url === undefined) return undefined;
  if (!isUrl(url) && !url.startsWith("/")) throw wrongInput("OS image must be an absolute path or a URL");
  if (!isCloud) return { image: { url }, unchecked: true };
  const { image_checksum } = parameters;
  if (!image_checksum && /^http/i.test(url))
    throw wrongInput(`The OS ${os} needs the parameter image_checksum`);
  return {
    image: { url, checksum: image_checksum ? checksumOf(image_checksum) : undefined },
    unchecked: false,
  };
}

export function checkCloudChoice(choice: OsChoice, secretNames: string[]): void {
  const fleeting = secretNames.find((name) => !IMAGE_PARAMETERS.includes(name));
  if (fleeting) throw wrongInput(`${fleeting} is needed at each start, so it can be private but not secret`);
  if (!v.is(v.array(v.pipe(v.string(), v.ip())), nameserversOf(choice)))
    throw wrongInput("nameservers must be IP addresses, with commas between them");
}
