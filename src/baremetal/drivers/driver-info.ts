/** The keys of `driver_info`: their meaning for `GET /drivers/{name}/properties`, and how each is read. */
import * as v from "valibot";
import type { Bmc } from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { JsonObject } from "../../json.ts";
import {
  boolean,
  converted,
  fromText,
  integer,
  object,
  toBoolean,
  unsupported,
} from "../conventions/scalars.ts";

/** The command-line client sends `ipmi_password=1234` as a number. */
const word = converted(
  (value) =>
    ["string", "number"].includes(typeof value) || JSON.isRawJSON?.(value) ? wordOf(value) : undefined,
  "text",
);
const wordOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

const required = <Value>(schema: v.GenericSchema<unknown, Value>, meaning: string) =>
  v.pipe(schema, v.description(`${meaning} Required.`));
const optional = <Value>(schema: v.GenericSchema<unknown, Value>, meaning: string) =>
  v.pipe(v.optional(schema), v.description(`${meaning} Optional.`));

const isIpv6 = (host: string) => v.is(v.pipe(v.string(), v.ipv6()), host);

function toServiceUrl(address: string): URL | undefined {
  const whole = address.includes("://") ? address : `https://${isIpv6(address) ? `[${address}]` : address}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  const plain = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  return plain && /^\/(redfish(\/v1)?\/?)?$/.test(url.pathname) ? url : undefined;
}

function toVerify(value: unknown) {
  if (typeof value === "string" && value.includes("-----BEGIN CERTIFICATE-----")) return { ca: value };
  return typeof value === "string" && value.startsWith("/") ? { caFile: value } : toBoolean(value);
}

const credential = optional(word, "The name of a credential that the bridge holds, in place of a password.");

const redfishKeys = {
  redfish_address: required(
    fromText(toServiceUrl, "a host, or an http(s) URL with no credentials and no path beyond /redfish/v1"),
    "The BMC's host or URL; https is assumed.",
  ),
  redfish_system_id: optional(
    v.string(),
    "The system's path, as in /redfish/v1/Systems/1; needed if the BMC has several.",
  ),
  redfish_username: optional(word, "A BMC user who may control power and boot."),
  redfish_password: optional(word, "That user's password."),
  redfish_credential: credential,
  redfish_verify_ca: optional(
    converted(toVerify, "true, false, a CA certificate in PEM form, or the path of one on the bridge"),
    "True (the default), false, a CA certificate in PEM form, or the path of one on the bridge.",
  ),
  redfish_auth_type: optional(
    v.picklist(["auto", "session", "basic"]),
    "auto (the default), session or basic.",
  ),
};

const IPMI_VERSIONS = ["1.5", "2.0"] as const;
const busNumber = v.pipe(word, v.regex(/^(0x[0-9a-f]{1,2}|\d{1,3})$/i, "expected a number like 7 or 0x72"));
const between = (least: number, most: number) => v.pipe(integer, v.minValue(least), v.maxValue(most));

const ipmiKeys = {
  ipmi_address: required(
    fromText(
      (host) => (/^\w[\w.-]*$/.test(host) || isIpv6(host) ? host : undefined),
      "an IP address or a host name",
    ),
    "The BMC's IP address or host name.",
  ),
  ipmi_port: optional(between(1, 65_535), "The BMC's UDP port; 623 by default."),
  ipmi_username: optional(word, "A BMC user."),
  ipmi_password: optional(word, "That user's password."),
  ipmi_credential: credential,
  ipmi_hex_kg_key: optional(
    v.pipe(word, v.regex(/^(0x)?([0-9a-f]{2}){1,20}$/i, "expected an even number of hex digits")),
    "The Kg key of IPMI 2.0, in hex.",
  ),
  ipmi_priv_level: optional(
    v.picklist(["ADMINISTRATOR", "CALLBACK", "OPERATOR", "USER"]),
    "ADMINISTRATOR (the default), CALLBACK, OPERATOR or USER.",
  ),
  ipmi_protocol_version: optional(
    converted(
      (value) => IPMI_VERSIONS.find((version) => Number(version) === Number(wordOf(value))),
      "1.5 or 2.0",
    ),
    "2.0 (the default) or 1.5.",
  ),
  ipmi_cipher_suite: optional(between(0, 255), "The cipher suite's number, if it should not be negotiated."),
  ipmi_disable_boot_timeout: optional(
    boolean,
    "Whether to stop the BMC's 60 s boot flag timer; true by default.",
  ),
  ipmi_bridging: optional(v.picklist(["no", "single", "dual"]), "no (the default), single or dual."),
  ipmi_local_address: optional(busNumber, "The local IPMB address, when bridging."),
  ipmi_transit_channel: optional(busNumber, "The transit channel, which dual bridging needs."),
  ipmi_transit_address: optional(busNumber, "The transit address, which dual bridging needs."),
  ipmi_target_channel: optional(busNumber, "The target channel, which bridging needs."),
  ipmi_target_address: optional(busNumber, "The target address, which bridging needs."),
};

export const imageUrl = v.pipe(
  v.string(),
  v.check(
    (url) => /^(https?|file|oci):\/\//i.test(url) && URL.canParse(url),
    "expected an http, https, file or oci URL; Glance images are not supported",
  ),
);

export const isOci = (url: string): boolean => /^oci:/i.test(url);

export const downloadSource = v.picklist(["local", "http"]);

const byArchitecture = v.pipe(object, v.record(v.string(), imageUrl));

const bootKeys = {
  deploy_kernel: optional(imageUrl, "The URL of the agent's kernel, if not the bridge's default."),
  deploy_ramdisk: optional(imageUrl, "The URL of the agent's ramdisk, if not the bridge's default."),
  deploy_kernel_by_arch: optional(byArchitecture, "The URL of the agent's kernel for each cpu_arch."),
  deploy_ramdisk_by_arch: optional(byArchitecture, "The URL of the agent's ramdisk for each cpu_arch."),
  rescue_kernel: optional(imageUrl, "The URL of the kernel for rescue, if not the agent's usual one."),
  rescue_ramdisk: optional(imageUrl, "The URL of the ramdisk for rescue, if not the agent's usual one."),
  image_pull_secret: optional(v.string(), "What the registry of these images takes, as in user:password."),
  fast_track: optional(boolean, "Whether the agent stays up between operations, if not as the setting says."),
  has_dedicated_power_supply: optional(
    boolean,
    "Whether a child node's power is independent of its parent's.",
  ),
  cleaning_runbook: optional(
    v.string(),
    "The runbook for automated cleaning, if the settings allow a node its own.",
  ),
  kernel_append_params: optional(
    v.string(),
    "The agent's kernel arguments; %default% stands for the setting kernel_arguments.",
  ),
  force_persistent_boot_device: optional(
    converted((value) => {
      if (value === "Always" || value === "Never" || value === "Default") return value;
      const forced = toBoolean(value);
      return forced === undefined ? undefined : forced ? "Always" : "Default";
    }, "Default, Always or Never"),
    "Whether boot devices are set to persist: Default, Always or Never.",
  ),
};

const mediaKeys = {
  deploy_iso: optional(imageUrl, "The URL of the agent's ISO, in place of its kernel and ramdisk."),
  redfish_deploy_iso: optional(imageUrl, "An older name of deploy_iso."),
  rescue_iso: optional(imageUrl, "The URL of the ISO for rescue, if not the agent's usual one."),
  bootloader: optional(
    imageUrl,
    "The URL of an EFI system partition with GRUB, for the ISOs that the bridge makes.",
  ),
  bootloader_by_arch: optional(byArchitecture, "The URL of that partition for each cpu_arch."),
  config_via_removable: optional(boolean, "Whether the agent's parameters also go on a virtual USB stick."),
  external_http_url: optional(
    v.pipe(v.string(), v.regex(/^https?:\/\/[^\s?#@]+$/i, "expected an http or https URL with no query")),
    "The bridge's boot server as this BMC sees it.",
  ),
  ramdisk_image_download_source: optional(
    downloadSource,
    "local (the default) serves an ISO from the bridge's cache; http passes on its own URL.",
  ),
};

/** Upstream acts on these, so ignoring them would mislead. */
const refusedKeys = {
  redfish_tls_minimum_version: v.optional(
    unsupported("it is not supported; the bridge needs TLS 1.2 or later"),
  ),
  redfish_tls_ciphers: v.optional(unsupported("it is not supported")),
  ipmi_force_boot_device: v.optional(
    v.pipe(
      boolean,
      v.check((force) => !force, "it is not supported"),
    ),
  ),
};

export function driverProperties(driver: string): Record<string, string | undefined> {
  const keys = {
    ...(["redfish", "idrac"].includes(driver) && { ...redfishKeys, ...mediaKeys }),
    ...(driver === "ipmi" && ipmiKeys),
    ...bootKeys,
  };
  return Object.fromEntries(Object.entries(keys).map(([name, schema]) => [name, v.getDescription(schema)]));
}

/** Reads the keys of one of a node's documents. Empty values count as absent, as they do upstream. */
export function readKeys<Keys extends v.ObjectEntries>(field: string, keys: Keys, values: JsonObject) {
  const given = Object.fromEntries(
    Object.entries(values).filter(([, value]) => value !== null && value !== ""),
  );
  const parsed = parseInput(v.object({ [field]: v.object(keys) }), { [field]: given })[field];
  if (!parsed) throw new Error(`The schema lost ${field}`);
  return parsed;
}

export const readBootKeys = (info: JsonObject) =>
  readKeys("driver_info", { ...bootKeys, ...mediaKeys }, info);

function redfishBmc(info: JsonObject): Bmc {
  const keys = readKeys("driver_info", redfishKeys, info);
  return {
    protocol: "redfish",
    address: keys.redfish_address.origin,
    systemId: keys.redfish_system_id,
    username: keys.redfish_username,
    password: keys.redfish_password,
    credential: keys.redfish_credential,
    authType: keys.redfish_auth_type ?? "auto",
    verify: keys.redfish_verify_ca ?? true,
  };
}

function ipmiBridging(keys: v.InferOutput<v.ObjectSchema<typeof ipmiKeys, undefined>>) {
  const kind = keys.ipmi_bridging ?? "no";
  if (kind === "no") return undefined;
  const need = (name: `ipmi_${"target" | "transit"}_${"channel" | "address"}`) => {
    const value = keys[name];
    if (value === undefined) throw invalid(`driver_info needs ${name}, since ipmi_bridging is ${kind}.`);
    return value;
  };
  return {
    localAddress: keys.ipmi_local_address,
    targetChannel: need("ipmi_target_channel"),
    targetAddress: need("ipmi_target_address"),
    ...(kind === "dual" && {
      transitChannel: need("ipmi_transit_channel"),
      transitAddress: need("ipmi_transit_address"),
    }),
  };
}

function ipmiBmc(info: JsonObject): Bmc {
  const keys = readKeys("driver_info", ipmiKeys, info);
  return {
    protocol: "ipmi",
    address: keys.ipmi_address,
    port: keys.ipmi_port ?? 623,
    username: keys.ipmi_username,
    password: keys.ipmi_password,
    credential: keys.ipmi_credential,
    privilege: keys.ipmi_priv_level ?? "ADMINISTRATOR",
    version: keys.ipmi_protocol_version ?? "2.0",
    cipherSuite: keys.ipmi_cipher_suite,
    hexKgKey: keys.ipmi_hex_kg_key,
    disableBootTimeout: keys.ipmi_disable_boot_timeout ?? true,
    bridging: ipmiBridging(keys),
  };
}

/** How to reach the BMC, from an unmasked `driver_info`. Throws if that is incomplete or wrong. */
export function readBmc(driver: string, info: JsonObject): Bmc {
  readKeys("driver_info", refusedKeys, info);
  const bmc = driver === "ipmi" ? ipmiBmc(info) : redfishBmc(info);
  if (bmc.credential === undefined || bmc.password === undefined) return bmc;
  throw invalid(`driver_info has both ${bmc.protocol}_password and ${bmc.protocol}_credential. Remove one.`);
}
