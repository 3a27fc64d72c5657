/** The deploy dialog's values: what is wrong with them, and what they become in the API. */
import type { Machine, MachineDetail } from "../machine.ts";

export interface Deployment {
  image: string;
  checksum: string;
  sshKeys: string;
  userData: string;
}

const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const isUrl = (text: string, schemes: RegExp) => schemes.test(text) && URL.canParse(text);
const DIGEST = /^((md5:)?[0-9a-f]{32}|(sha256:)?[0-9a-f]{64}|(sha512:)?[0-9a-f]{128})$/i;
const PUBLIC_KEY = /^(ssh|ecdsa|sk)-\S+\s+[A-Za-z0-9+/]+=*(\s|$)/;

export const deploymentChecks = {
  image: (image: string) =>
    isUrl(image.trim(), /^(https?|file|oci):\/\//i) ? null : "Give an http, https, file or oci URL.",
  checksum(given: string, { image }: Deployment) {
    const checksum = given.trim();
    if (!checksum)
      return /^(file|oci):/i.test(image.trim()) ? null : "An image that is downloaded needs one.";
    return DIGEST.test(checksum) || isUrl(checksum, /^(https?|file):\/\//i)
      ? null
      : "Give an MD5, SHA-256 or SHA-512 digest in hex, or the URL of a checksum file.";
  },
  sshKeys(keys: string) {
    if (keys.includes("PRIVATE KEY"))
      return "This is a private key. Paste the public one, from the .pub file.";
    const wrong = linesOf(keys).findIndex((line) => !PUBLIC_KEY.test(line));
    return wrong < 0 ? null : `Key ${wrong + 1} is not a public key like "ssh-ed25519 AAAA...".`;
  },
};

/** The API keeps the password behind a URL's mask only while the whole URL is unchanged. */
export const maskedUrlProblem = (url: string, before: string | undefined) =>
  url.includes(":******@") && url.trim() !== before
    ? "The password in this URL is hidden. Type it in place of the stars."
    : null;

/** The image that a machine has been given already, if any. */
export function imageOf({ instance_info }: MachineDetail): Pick<Deployment, "image" | "checksum"> {
  const text = (value: unknown) => (typeof value === "string" ? value : "");
  return {
    image: text(instance_info.image_source),
    checksum: text(instance_info.image_os_hash_value ?? instance_info.image_checksum),
  };
}

/** Keys that describe an earlier image must go: its hash would win over the new checksum. */
export function imagePatch(machine: MachineDetail, deployment: Deployment) {
  const [image, checksum] = [deployment.image.trim(), deployment.checksum.trim()];
  const stale = [
    "image_os_hash_algo",
    "image_os_hash_value",
    ...(checksum ? [] : ["image_checksum"]),
    ...(image === imageOf(machine).image ? [] : ["image_disk_format"]),
  ];
  return [
    ...stale
      .filter((key) => key in machine.instance_info)
      .map((key) => ({ op: "remove", path: `/instance_info/${key}` })),
    { op: "add", path: "/instance_info/image_source", value: image },
    ...(checksum ? [{ op: "add", path: "/instance_info/image_checksum", value: checksum }] : []),
  ];
}

/** In OpenStack's form, which cloud-init reads. Undefined if there is nothing to put on it. */
export function configDriveOf({ name }: Machine, { sshKeys, userData }: Deployment) {
  const keys = linesOf(sshKeys);
  if (keys.length === 0 && !userData.trim()) return undefined;
  return {
    meta_data: {
      ...(name && { hostname: name }),
      ...(keys.length > 0 && {
        public_keys: Object.fromEntries(keys.map((key, at) => [`key-${at + 1}`, key])),
      }),
    },
    ...(userData.trim() && { user_data: userData }),
  };
}
