import { expect, test } from "vitest";
import { QUIRKS } from "../../../agent-bridge/simulator/redfish-quirks.ts";
import { MEDIA, naiveClient, SYSTEM, UPDATE } from "./naive-client.ts";
import { simulated, startSimulatedBmc } from "./simulated.ts";
import { workouts } from "./workouts.ts";

const STORAGE = `${SYSTEM}/Storage/RAID1`;
const pxe = (client) => client.boot("Pxe");
const insert = (client) => client.insert();
const read = async (client) => (await client.ask(SYSTEM)).ok;
const logIn = async (client) => (await client.logIn()).status === 201;
const boots =
  (target, device) =>
  async (client, { machine }) =>
    (await client.boot(target)) && machine.boot.device === device;
const firstError = async (client) =>
  (await client.get("/redfish/v1/Nothing")).error["@Message.ExtendedInfo"][0];
const secureBoot = (client, rewrite) =>
  client.patch(`${SYSTEM}/SecureBoot`, { SecureBootEnable: true }, rewrite);

async function followUpdate(client, { firmware }) {
  const { headers } = await client.ask(UPDATE, { body: { ImageURI: firmware("bmc", "2.0").url } });
  return (await client.ask(headers.location)).ok && (await client.ask(headers.location)).ok;
}

/** For each quirk: the workout that meets it, and a naive request that works only without it. */
const CASES = {
  "if-match-required": ["settings", (client) => secureBoot(client, () => undefined)],
  "if-match-refused": ["boot", pxe],
  "weak-etag-kept": ["boot", (client) => client.boot("Pxe", "Once", (etag) => etag.replace("W/", ""))],
  "weak-etag-stripped": ["boot", pxe],
  "etag-never-matches": ["boot", pxe],
  "empty-etag": ["boot", pxe],
  "compression-spoils-etag": ["boot", pxe],
  "identity-refused": [
    "boot",
    async (client) => (await client.ask(SYSTEM, { headers: { "Accept-Encoding": "identity" } })).ok,
  ],
  "one-session": ["boot", async (client) => (await logIn(client)) && logIn(client)],
  "sessions-full": ["boot", logIn],
  "unusual-login-url": ["boot", logIn],
  "sessions-die": [
    "boot",
    async (client) => {
      const token = (await client.logIn()).headers["x-auth-token"];
      return (await client.withToken(token)) && (await client.withToken(token)) && client.withToken(token);
    },
  ],
  "reused-connection-cut": ["boot", (client) => client.twiceOnOneConnection()],
  "transient-500": ["boot", read],
  sys518: ["boot", (client) => client.reset("On")],
  "single-extended-info": ["errors", async (client) => (await firstError(client)) !== undefined],
  "bare-message-id": ["errors", async (client) => (await firstError(client)).MessageId.startsWith("Base.")],
  "empty-body-required": ["media bios", async (client) => (await client.insert()) && client.eject()],
  "busy-after-power": ["boot", async (client) => (await client.reset("On")) && pxe(client)],
  "conflict-after-power": ["boot", async (client) => (await client.reset("ForceOff")) && client.reset("On")],
  "no-continuous": ["boot", pxe],
  "enabled-always-needed": [
    "boot",
    async (client, { machine }) =>
      (await pxe(client)) && (await client.boot("Hdd", "")) && machine.boot.override === "continuous",
  ],
  "unchanged-enabled-refused": ["boot", async (client) => (await pxe(client)) && client.boot("Hdd")],
  "full-boot-patch": ["boot", pxe],
  "device-flips-mode": [
    "boot",
    async (client, { machine }) => (await pxe(client)) && machine.boot.mode === "uefi",
  ],
  "boot-in-settings": ["boot", pxe],
  "settings-without-boot": [
    "boot",
    async (client) => {
      const path = (await client.get(SYSTEM))["@Redfish.Settings"]?.SettingsObject["@odata.id"] ?? SYSTEM;
      return client.patch(path, { Boot: { BootSourceOverrideTarget: "Pxe" } });
    },
  ],
  "usb-cd": ["boot", boots("Cd", "cdrom")],
  "supermicro-cd": [
    "boot",
    async (client, site) => {
      const isSupermicro = (await client.get(SYSTEM)).Manufacturer === "Supermicro";
      return boots(isSupermicro ? "UsbCd" : "Cd", "cdrom")(client, site);
    },
  ],
  "lenovo-recovery": ["installedDisk", boots("Hdd", "disk")],
  "media-under-system": ["media", async (client) => (await client.ask(MEDIA)).ok],
  "dvd-only": ["media", async (client) => (await client.firstSlot()).MediaTypes.includes("CD")],
  "first-slot-refuses": ["media", insert],
  "first-slot-without-insert": ["media", insert],
  "media-by-patch": ["media", insert],
  "insert-flags-refused": ["media", (client) => client.insert({ Inserted: true, WriteProtected: true })],
  "transfer-protocol-required": ["media", insert],
  "transfer-method-required": ["media", insert],
  "media-credentials-required": ["media", insert],
  "eject-lags": [
    "media",
    async (client) => (await client.insert()) && (await client.eject()) && client.insert(),
  ],
  "empty-eject-fails": ["media", (client) => client.eject()],
  "eject-corrupts-ramdisk": [
    "liveRamdisk",
    async (client, { state }) =>
      (await client.insert()) &&
      (await client.reset("On")) &&
      (await client.eject()) &&
      state.health === "OK",
  ],
  "no-actions": ["boot", async (client) => "Actions" in (await client.get(SYSTEM))],
  "null-capacity": [
    "inventory",
    async (client) => (await client.get(`${STORAGE}/Drives/Disk5`)).CapacityBytes > 0,
  ],
  "empty-mac": [
    "inventory",
    async (client) => {
      const { Members } = await client.get(`${SYSTEM}/EthernetInterfaces`);
      return (await client.get(Members.at(-1)["@odata.id"])).MACAddress !== "";
    },
  ],
  "managers-link": ["inventory media", async (client) => "ManagedBy" in (await client.get(SYSTEM)).Links],
  "service-tag-in-sku": ["inventory", async (client) => (await client.get(SYSTEM)).SerialNumber === "TAG1"],
  "apply-time-required": [
    "bios",
    async (client, { state }) =>
      (await client.patch(`${SYSTEM}/Bios/Settings`, { Attributes: { QuietBoot: false } })) &&
      (await client.reset("On")) &&
      state.bios.QuietBoot === false,
  ],
  "new-task-404": ["firmware", followUpdate],
  "silent-during-update": ["firmware", followUpdate],
  "settings-need-restart": [
    "settings",
    async (client, { machine }) => (await secureBoot(client)) && machine.boot.secureBoot === true,
  ],
  "raid-needs-restart": [
    "raid",
    async (client, { state }) => {
      const body = { RAIDType: "RAID0", Links: { Drives: [{ "@odata.id": `${STORAGE}/Drives/Disk0` }] } };
      await client.get((await client.ask(`${STORAGE}/Volumes`, { body })).headers.location);
      return Object.keys(state.volumes).length === 1;
    },
  ],
  "power-and-boot-only": ["bareMinimum boot", async (client) => (await client.ask(`${SYSTEM}/Bios`)).ok],
};

test.each(Object.keys(QUIRKS))("%s trips a naive client, and not the bridge", async (quirk) => {
  const [names, naive] = CASES[quirk];
  const worked = async (quirks) => {
    const site = await startSimulatedBmc(quirks);
    return naive(naiveClient(site), site);
  };
  expect([await worked([]), await worked([quirk])]).toEqual([true, false]);
  for (const name of names.split(" ")) await workouts[name](await simulated([quirk]));
});

const IDRAC =
  "sessions-die sys518 conflict-after-power eject-lags apply-time-required new-task-404 service-tag-in-sku raid-needs-restart media-under-system if-match-required";
const SUPERMICRO =
  "usb-cd enabled-always-needed device-flips-mode insert-flags-refused transfer-protocol-required transfer-method-required media-credentials-required weak-etag-stripped";

test.each([
  ["a BMC with no quirks", []],
  ["Dell's quirks together", IDRAC.split(" ")],
  ["Supermicro's quirks together", SUPERMICRO.split(" ")],
])("copes with %s", async (_name, quirks) => {
  const site = await simulated(quirks, { retryDelaysMs: Array(8).fill(0) });
  for (const name of ["inventory", "boot", "media", "bios", "raid", "firmware"]) await workouts[name](site);
});
