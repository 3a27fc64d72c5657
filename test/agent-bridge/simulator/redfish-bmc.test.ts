import { expect, onTestFinished, test } from "vitest";
import { startRedfishBmc } from "../../../agent-bridge/simulator/redfish-bmc.ts";
import { basic, call } from "./call.ts";

const SYSTEM = "/redfish/v1/Systems/1";
const SESSIONS = "/redfish/v1/SessionService/Sessions";
const admin = basic("admin", "secret");

async function startBmc() {
  const state = { powers: ["off"], boot: { device: "none", override: "disabled", mode: "uefi" } };
  const bmc = await startRedfishBmc({
    name: "test",
    username: "admin",
    password: "secret",
    sessionSlots: 2,
    chassis: {
      getPower: async () => state.powers.at(-1),
      setPower: async (power) => void state.powers.push(power),
      getBoot: async () => state.boot,
      setBoot: async (changes) => void Object.assign(state.boot, changes),
    },
  });
  onTestFinished(bmc.stop);
  const ask = (path, options = {}) => call(bmc.url + path, { headers: admin, ...options });
  const patch = (Boot, etag) =>
    ask(SYSTEM, {
      method: "PATCH",
      body: { Boot },
      headers: { ...admin, ...(etag && { "If-Match": etag }) },
    });
  const signIn = (Password = "secret") =>
    ask(SESSIONS, { headers: {}, body: { UserName: "admin", Password } });
  return { state, ask, patch, signIn };
}

test("the service root is open, and leads to a system that is labelled as simulated", async () => {
  const { ask } = await startBmc();
  const root = await ask("/redfish/v1/", { headers: {} });
  const systems = await ask(root.body.Systems["@odata.id"]);
  const system = await ask(systems.body.Members[0]["@odata.id"]);
  expect(system.body).toMatchObject({ Manufacturer: "Rackwire simulator", PowerState: "Off" });
});

test("a wrong password is refused, with Basic and at sign-in", async () => {
  const { ask, signIn } = await startBmc();
  expect((await ask(SYSTEM, { headers: {} })).status).toBe(401);
  expect((await ask(SYSTEM, { headers: basic("admin", "wrong") })).status).toBe(401);
  expect((await signIn("wrong")).status).toBe(401);
});

test("sessions run out, and signing out frees a slot and ends the token", async () => {
  const { ask, signIn } = await startBmc();
  const first = await signIn();
  const headers = { "X-Auth-Token": first.headers["x-auth-token"] };
  await signIn();
  expect(await signIn()).toMatchObject({
    status: 503,
    body: { error: { code: "Base.1.16.SessionLimitExceeded" } },
  });

  expect((await ask(first.headers.location, { method: "DELETE", headers })).status).toBe(204);
  expect((await ask(SYSTEM, { headers })).status).toBe(401);
  expect((await signIn()).status).toBe(201);
});

test("a boot override needs the current ETag", async () => {
  const { state, ask, patch } = await startBmc();
  const { etag } = (await ask(SYSTEM)).headers;
  const boot = {
    BootSourceOverrideTarget: "Pxe",
    BootSourceOverrideEnabled: "Continuous",
    BootSourceOverrideMode: "Legacy",
  };
  expect((await patch(boot)).status).toBe(428);
  expect((await patch(boot, etag)).status).toBe(204);
  expect((await patch({ BootSourceOverrideTarget: "Hdd" }, etag)).status).toBe(412);
  expect(state.boot).toEqual({ device: "pxe", override: "continuous", mode: "bios" });
  expect((await ask(SYSTEM)).body.Boot).toMatchObject(boot);
});

test.each([
  [{ BootSourceOverrideTarget: "Floppy" }, "PropertyValueNotInList"],
  [{ BootOrder: [] }, "PropertyUnknown"],
])("the boot change %j is refused with %s", async (boot, name) => {
  const { patch } = await startBmc();
  const { status, body } = await patch(boot, "*");
  expect(status).toBe(400);
  expect(body.error["@Message.ExtendedInfo"][0].MessageId).toBe(`Base.1.16.${name}`);
});

test("a restart is off and then on, and an unknown reset does nothing", async () => {
  const { state, ask } = await startBmc();
  const { target } = (await ask(SYSTEM)).body.Actions["#ComputerSystem.Reset"];
  expect((await ask(target, { body: { ResetType: "Suspend" } })).status).toBe(400);
  await ask(target, { body: { ResetType: "On" } });
  await ask(target, { body: { ResetType: "ForceRestart" } });
  expect(state.powers).toEqual(["off", "on", "off", "on"]);
});
