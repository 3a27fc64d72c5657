/** The values of the form that enrols or edits a machine: what is wrong with them, and what they become in the API. */
import type { MachineDetail } from "../machine.ts";

export const BLANK_ENROLMENT = {
  name: "",
  description: "",
  driver: "redfish",
  address: "",
  systemId: "",
  username: "",
  password: "",
  credential: "",
  certificate: "verify",
  authority: "",
  macs: "",
  resourceClass: "",
  owner: "",
  group: "",
  goal: "manageable",
  agreed: false,
};
export type Enrolment = typeof BLANK_ENROLMENT;

/** The prefix of a driver's keys in `driver_info`. Undefined for one that has no BMC. */
export function protocolOf(driver: string): "ipmi" | "redfish" | undefined {
  if (driver === "fake-hardware") return undefined;
  return driver === "ipmi" ? "ipmi" : "redfish";
}

/** Takes a MAC address as labels, switches and Windows write it. */
export function toMac(text: string): string | undefined {
  const digits = text.replace(/[:.-]/g, "").toLowerCase();
  return /^[0-9a-f]{12}$/.test(digits) ? digits.replace(/..(?!$)/g, "$&:") : undefined;
}

const wordsOf = (text: string) => text.split(/[\s,;]+/).filter(Boolean);
export const macsOf = ({ macs }: Enrolment): string[] => [
  ...new Set(wordsOf(macs).flatMap((each) => toMac(each) ?? [])),
];

const isHost = (host: string) => /^\w[\w.-]*$/.test(host) || URL.canParse(`https://[${host}]`);

function isRedfishService(address: string): boolean {
  const url = URL.parse(address.includes("://") ? address : `https://${address}`);
  const isPlain =
    url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !/\s/.test(address);
  return isHost(address) || Boolean(isPlain && /^\/(redfish(\/v1)?\/?)?$/.test(url.pathname));
}

/** The API stores any `driver_info` and finds its faults only when it is used, so they are caught here. */
export const enrolmentChecks = {
  name: (name: string) =>
    /^[\w.~-]{0,255}$/.test(name.trim()) ? null : "Use only letters, digits and - . _ ~",
  address(given: string, { driver }: Enrolment) {
    const [address, protocol] = [given.trim(), protocolOf(driver)];
    if (!protocol) return null;
    if (!address) return "Give the address of the machine's BMC.";
    if (protocol === "ipmi") return isHost(address) ? null : "Give an IP address or a host name.";
    return isRedfishService(address)
      ? null
      : "Give a host, or an http or https URL with no password and no path.";
  },
  credential: (credential: string, { password, driver }: Enrolment) =>
    protocolOf(driver) && credential.trim() && password ? "Give a password or a credential, not both." : null,
  authority: (authority: string, { certificate, driver }: Enrolment) =>
    protocolOf(driver) !== "redfish" ||
    certificate !== "authority" ||
    /^\/|-----BEGIN CERTIFICATE-----/.test(authority.trim())
      ? null
      : "Paste a certificate in PEM form, or give the path of one on the bridge.",
  macs(macs: string, { goal, driver }: Enrolment) {
    const wrong = wordsOf(macs).find((word) => !toMac(word));
    if (wrong) return `"${wrong}" is not a MAC address like 3c:ec:ef:00:00:01.`;
    const bootsAgent = goal === "available" && protocolOf(driver);
    return bootsAgent && !macs.trim()
      ? "Cleaning boots the machine from the network, so it needs one."
      : null;
  },
  agreed: (agreed: boolean, { goal }: Enrolment) =>
    agreed || goal !== "available" ? null : "Confirm this to go on.",
};

/** Undefined stands for a key that is not set. */
function bmcKeys(values: Enrolment): Record<string, string | boolean | undefined> {
  const protocol = protocolOf(values.driver);
  if (!protocol) return {};
  const given = (text: string) => text.trim() || undefined;
  const verify = values.certificate === "skip" ? false : undefined;
  return {
    [`${protocol}_address`]: given(values.address),
    [`${protocol}_username`]: given(values.username),
    [`${protocol}_password`]: values.password || undefined,
    [`${protocol}_credential`]: given(values.credential),
    ...(protocol === "redfish" && {
      redfish_system_id: given(values.systemId),
      redfish_verify_ca: values.certificate === "authority" ? given(values.authority) : verify,
    }),
  };
}

const plainFields = (values: Enrolment) => ({
  name: values.name.trim() || undefined,
  description: values.description.trim() || undefined,
  resource_class: values.resourceClass.trim() || undefined,
  owner: values.owner.trim() || undefined,
  conductor_group: values.group.trim() || undefined,
});

export const nodeOf = (values: Enrolment) => ({
  ...plainFields(values),
  driver: values.driver,
  driver_info: bmcKeys(values),
});

/** The password comes masked, and is left alone for as long as the field holds the mask. */
export function valuesOf(machine: MachineDetail): Enrolment {
  const key = (name: string) => String(machine.driver_info[`${protocolOf(machine.driver)}_${name}`] ?? "");
  const verify = key("verify_ca");
  const isAuthority = /^\/|-----BEGIN/.test(verify);
  return {
    ...BLANK_ENROLMENT,
    name: machine.name ?? "",
    description: machine.description ?? "",
    driver: machine.driver,
    address: key("address"),
    systemId: key("system_id"),
    username: key("username"),
    password: key("password"),
    credential: key("credential"),
    certificate: isAuthority ? "authority" : /^(0|f|false|off|n|no)$/i.test(verify) ? "skip" : "verify",
    authority: isAuthority ? verify : "",
    resourceClass: machine.resource_class ?? "",
    owner: machine.owner ?? "",
    group: machine.conductor_group,
  };
}

/** Typing beside the mask, or deleting part of it, would store it as the BMC's password. */
export const maskProblem = (password: string, before: Enrolment) =>
  /^\*+$/.test(before.password) &&
  password !== before.password &&
  (/^\*+$/.test(password) || password.includes(before.password))
    ? "The stored password is not shown. Clear the field, and type the whole new one."
    : null;

/** Only what the user changed, since each field has a policy rule of its own. */
export function patchOf(before: Enrolment, after: Enrolment) {
  const byPath = (values: Enrolment): Record<string, unknown> => ({
    ...plainFields(values),
    ...Object.fromEntries(
      Object.entries(bmcKeys(values)).map(([key, value]) => [`driver_info/${key}`, value]),
    ),
  });
  const old = byPath(before);
  return Object.entries(byPath(after))
    .filter(([path, value]) => value !== old[path])
    .map(([path, value]) => ({ op: value === undefined ? "remove" : "add", path: `/${path}`, value }));
}
