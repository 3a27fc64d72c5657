import { expect, test } from "vitest";
import { scratchDirectory } from "../core-fixtures.ts";
import { control } from "./control.ts";
import { mockRedfish, refusal, SYSTEM } from "./mock-redfish.ts";

const PXE = { device: "pxe", persistent: true };
const onPatch = (quirk) =>
  mockRedfish((request, machine) => (request.method === "PATCH" ? quirk(request, machine) : undefined));

test.each([
  ["as given", 'W/"1"', ['W/"1"']],
  ["without W/", 'W/"1"', ['W/"1"', '"1"']],
  ["not at all", 'W/"1"', ['W/"1"', '"1"', undefined]],
  ["not when it is empty", "", [undefined]],
])("sends the ETag %s", async (_name, etag, tags) => {
  const redfish = await onPatch(({ headers }) =>
    headers["if-match"] === tags.at(-1) ? undefined : refusal(412),
  );
  redfish.machine["@odata.etag"] = etag;
  await control(redfish.bmc).send("boot-device.set", PXE);
  expect(redfish.sent("PATCH").map(({ headers }) => headers["if-match"])).toEqual(tags);
});

test("reads a stale ETag again", async () => {
  const redfish = await onPatch(({ headers }, machine) => {
    machine["@odata.etag"] = '"2"';
    return headers["if-match"] === '"2"' ? undefined : refusal(412);
  });
  redfish.machine["@odata.etag"] = '"1"';
  await control(redfish.bmc).send("boot-device.set", PXE);
  expect(redfish.machine.Boot.BootSourceOverrideTarget).toBe("Pxe");
});

test("without Continuous, sets Once again at each power-on, across restarts, until replaced", async () => {
  const { bmc, machine } = await onPatch(({ body }) =>
    body.includes("Continuous") ? refusal(400) : undefined,
  );
  const config = { state_dir: scratchDirectory() };
  await control(bmc, { config }).send("boot-device.set", PXE);
  const { send, power } = control(bmc, { config });
  const overrideAtNextBoot = async () => {
    machine.Boot.BootSourceOverrideEnabled = "Disabled";
    await power("reboot");
    return machine.Boot.BootSourceOverrideEnabled;
  };
  expect(await overrideAtNextBoot()).toBe("Once");
  expect(await send("boot-device.get")).toEqual(PXE);
  await send("boot-device.set", { device: "disk", persistent: false });
  expect(await overrideAtNextBoot()).toBe("Disabled");
  expect(await send("boot-device.get")).toEqual({ device: null, persistent: null });
});

test("leaves out unchanged fields for a BMC that refuses them, and undoes a flip of the mode", async () => {
  const { bmc, machine } = await onPatch(({ body }, { Boot }) => {
    const fields = JSON.parse(body).Boot;
    if (Object.keys(fields).some((key) => fields[key] === Boot[key])) return refusal(400);
    Boot.BootSourceOverrideMode = "Legacy";
  });
  await control(bmc).send("boot-device.set", PXE);
  expect(Object.values(machine.Boot)).toEqual(["Pxe", "Continuous", "UEFI"]);
});

test("writes to the settings resource when the system is read-only", async () => {
  const redfish = await mockRedfish(({ method, path }, { Boot }) => {
    if (method === "PATCH" && path === SYSTEM) return refusal(405);
    if (method === "GET" && path === "/settings") return { json: { Boot } };
  });
  redfish.machine["@Redfish.Settings"] = { SettingsObject: { "@odata.id": "/settings" } };
  await control(redfish.bmc).send("boot-device.set", PXE);
  expect(Object.values(redfish.machine.Boot)).toEqual(["Pxe", "Continuous", "UEFI"]);
});

test("uses the BMC's own name for the CD, and refuses a device that it lacks", async () => {
  const { bmc, machine } = await mockRedfish();
  machine.Boot["BootSourceOverrideTarget@Redfish.AllowableValues"] = ["UsbCd"];
  const { send } = control(bmc);
  await send("boot-device.set", { device: "cdrom", persistent: false });
  expect(machine.Boot.BootSourceOverrideTarget).toBe("UsbCd");
  await expect(send("boot-device.set", PXE)).rejects.toMatchObject({ kind: "refused" });
});

test("gives the BMC's reason when it takes no form of the request", async () => {
  const { bmc } = await onPatch(() => refusal(400, "Lockdown mode is on."));
  await expect(control(bmc).send("boot-device.set", PXE)).rejects.toThrow(/Lockdown mode is on/);
});
