/** Checks a node's driver, interfaces and BMC details by the server's own rules. */
import { readBmc, readBootKeys } from "../../src/baremetal/drivers/driver-info.ts";
import { hardwareTypes, INTERFACE_NAMES } from "../../src/baremetal/drivers/hardware-types.ts";
import { ApiError } from "../../src/errors.ts";
import { isJsonObject, type JsonObject } from "../../src/json.ts";
import { DRIVER_KEYS } from "./columns.ts";
import type { Wanted } from "./wanted.ts";
import type { Findings } from "./written.ts";

/** Common in Ironic's files, and harmless. */
const UNUSED_KEYS = ["ipmi_terminal_port", "ipmi_force_boot_device"];

export const protocolOf = (driver: unknown) => (driver === "ipmi" ? "ipmi" : "redfish");

/** A value may still be of any shape here, and `String` throws for some. */
const textOf = (value: unknown) =>
  value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");

/** Equal for two nodes that are one machine. */
export function machineOf({ driver, driver_info: info }: JsonObject): string | undefined {
  if (!isJsonObject(info)) return undefined;
  const address = info[`${protocolOf(driver)}_address`];
  if (!address) return undefined;
  const host = textOf(address).replace(/^https:\/\/|(\/redfish(\/v1)?)?\/?$/g, "");
  const within = [
    info.redfish_system_id,
    info.ipmi_port ?? 623,
    info.ipmi_target_channel,
    info.ipmi_target_address,
  ];
  return [host.toLowerCase(), ...within.map(textOf)].join(" ");
}

/** The server's readers stop at the first bad key, so each is taken out in turn. */
function checkKeys(read: (info: JsonObject) => unknown, given: JsonObject, node: Wanted, findings: Findings) {
  const info = { ...given };
  for (;;) {
    try {
      read(info);
      return;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const [, key = "", problem] = /^Invalid driver_info\.(\w+)\S*: (.*)$/s.exec(error.message) ?? [];
      const missing = /^Missing .*\.(\w+)$/.exec(error.message)?.[1];
      if (missing)
        findings.error(node.placeOf(`driver_info.${missing}`), `the BMC's address (${missing}) is missing`);
      else findings.error(node.placeOf(`driver_info.${key}`), problem ?? error.message);
      if (!(key in info)) return;
      // An address is required, so it needs a stand-in.
      info[key] = /^(ipmi|redfish)_address$/.test(key) ? "bmc" : null;
      if (info[key] === given[key] || key.includes("_target_") || key.includes("_transit_")) return;
    }
  }
}

export function checkDriver(node: Wanted, findings: Findings): void {
  const { body, placeOf } = node;
  const info = isJsonObject(body.driver_info) ? body.driver_info : {};
  for (const [key, value] of Object.entries(info)) {
    const place = placeOf(`driver_info.${key}`);
    if (value === "******")
      findings.error(place, "is the mask that an API shows for a secret; write the real one");
    if (DRIVER_KEYS.includes(key)) continue;
    // A misspelt password would be stored, and shown, as an ordinary value.
    if (/^(ipmi|redfish)_/i.test(key) && !UNUSED_KEYS.includes(key))
      findings.error(
        place,
        "is not a key that the driver reads; see `openstack baremetal driver property list`",
      );
    else findings.note(`driver_info.${key} is stored, but no driver reads it.`);
  }

  const driver = String(body.driver);
  const type = hardwareTypes.get(driver);
  if (!type) {
    const problem =
      "driver" in body ? "is not a known driver; use" : "has no driver; give it one, or use --driver:";
    findings.error(placeOf("driver"), `${problem} ${[...hardwareTypes.keys()].join(", ")}`);
    delete body.driver;
    return;
  }
  for (const name of INTERFACE_NAMES) {
    const chosen = body[`${name}_interface`];
    if (typeof chosen === "string" && !type[name].includes(chosen))
      findings.error(placeOf(`${name}_interface`), `the driver ${driver} supports ${type[name].join(", ")}`);
  }
  if (body.console_enabled && (body.console_interface ?? type.console[0]) === "no-console")
    findings.error(placeOf("console_enabled"), "needs a console_interface");
  checkKeys(readBootKeys, info, node, findings);
  if (driver === "fake-hardware") return;
  // A row that leaves the address's column empty is a slip, or a heading between rows.
  const hasColumn = placeOf(`driver_info.${protocolOf(driver)}_address`) !== placeOf();
  if (hasColumn || Object.keys(info).some((key) => /^(ipmi|redfish)_/.test(key)))
    checkKeys((keys) => readBmc(driver, keys), info, node, findings);
  else findings.note("Some nodes have no BMC address. They cannot be managed until they get one.");
}
