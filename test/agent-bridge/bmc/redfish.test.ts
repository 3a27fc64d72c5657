import { writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createCertificate } from "../../../agent-bridge/simulator/certificate.ts";
import { startRedfishBmc } from "../../../agent-bridge/simulator/redfish-bmc.ts";
import { allowing, eventually, scratchDirectory, serve } from "../core-fixtures.ts";
import { control } from "./control.ts";
import { LOGIN, mockRedfish, refusal, SYSTEM } from "./mock-redfish.ts";

const SYSTEM_OFF = { health: null, secureBoot: null, power: "off", bootMode: "uefi", vendor: "Acme" };

test("drives the simulated BMC over TLS, on its only session slot", async () => {
  const tls = await createCertificate("bmc");
  const state = { power: "off", boot: { device: "none", override: "disabled", mode: "bios" } };
  const chassis = {
    getPower: async () => state.power,
    setPower: async (power) => void Object.assign(state, { power }),
    getBoot: async () => state.boot,
    setBoot: async (changes) => void Object.assign(state.boot, changes),
  };
  const account = { username: "admin", password: "s3cret" };
  const simulated = await startRedfishBmc({ name: "m1", chassis, tls, sessionSlots: 1, ...account });
  onTestFinished(() => simulated.stop());
  const bmc = {
    protocol: "redfish",
    address: simulated.url,
    ...account,
    authType: "session",
    verify: { ca: tls.cert },
  };
  const { send, power, stop } = control(bmc);
  await send("boot-device.set", { device: "pxe", persistent: true, bootMode: "uefi" });
  await power("reboot");
  expect(state).toEqual({ power: "on", boot: { device: "pxe", override: "continuous", mode: "uefi" } });
  expect(await send("boot-device.get")).toEqual({ device: "pxe", persistent: true });
  expect((await send("boot-device.supported")).devices).toEqual(["pxe", "disk", "cdrom", "bios", "uefihttp"]);
  await stop();

  const directory = scratchDirectory();
  const caFile = `${directory}/ca.pem`;
  writeFileSync(caFile, tls.cert);
  const get = (verify, ca_directories = []) => {
    const other = control(
      { ...bmc, verify },
      { allow: allowing({ bmc_networks: ["127.0.0.1"], ca_directories }) },
    );
    return other.send("system.get").finally(other.stop);
  };
  expect(await get({ caFile }, [directory])).toMatchObject({ power: "on", bootMode: "uefi" });
  expect(await get(false)).toMatchObject({ power: "on" });
  await expect(get({ caFile })).rejects.toThrow(/allow.ca_directories/);
  await expect(get({ ca: "" })).rejects.toThrow(/PEM/);
  await expect(get(true)).rejects.toThrow(/cannot be verified.*redfish_verify_ca/);
});

test("shares one session, renews it when it dies, and logs out at the stop", async () => {
  const redfish = await mockRedfish();
  const { send, stop } = control(redfish.bmc);
  await Promise.all([send("system.get"), send("system.get"), send("boot-device.get")]);
  expect([...redfish.sessions]).toEqual(["token1"]);
  redfish.sessions.clear();
  expect(await send("system.get")).toEqual(SYSTEM_OFF);
  expect([...redfish.sessions]).toEqual(["token2"]);
  await stop();
  expect(redfish.sessions.size).toBe(0);
});

test.each(["auto", "session", "basic"])(
  "with %s, a wrong password is denied and borrows no session",
  async (authType) => {
    const bmc = { ...(await mockRedfish()).bmc, authType };
    const { send } = control(bmc);
    await send("system.get");
    const error = await send("system.get", { bmc: { ...bmc, password: "hunter2" } }).catch((error) => error);
    expect(error).toMatchObject({ kind: "denied", message: expect.stringContaining("redfish_password") });
    expect(error.message).not.toContain("hunter2");
  },
);

test("with no free session, auto uses Basic and session gives the BMC's reason", async () => {
  const { bmc } = await mockRedfish(({ path }) => (path === LOGIN ? refusal(503, "RAC0218") : undefined));
  expect(await control(bmc).send("system.get")).toEqual(SYSTEM_OFF);
  await expect(control({ ...bmc, authType: "session" }).send("system.get")).rejects.toThrow(
    /503 \(RAC0218\)/,
  );
});

test("follows neither a link nor a redirect to another origin", async () => {
  const other = await serve(() => ({}));
  const redfish = await mockRedfish(({ path }) => {
    if (path === "/redfish/v1/") return { json: { Links: { Sessions: { "@odata.id": other.url + LOGIN } } } };
    if (path === "/moved") return { status: 307, headers: { location: other.url } };
  });
  const get = (systemId) => control({ ...redfish.bmc, systemId }).send("system.get");
  expect(await get(other.url + SYSTEM)).toEqual(SYSTEM_OFF);
  await expect(get("/moved")).rejects.toMatchObject({ kind: "refused" });
  expect(other.requests).toEqual([]);
});

test("leaves alone a BMC that the config does not allow", async () => {
  const { bmc, requests } = await mockRedfish();
  await expect(control(bmc, { allow: allowing({}) }).send("system.get")).rejects.toThrow(
    /allow.bmc_networks/,
  );
  await expect(control(bmc, { config: { hardware_types: [] } }).send("system.get")).rejects.toThrow(
    /hardware_types/,
  );
  expect(requests).toEqual([]);
});

test("calls a BMC that has gone away unreachable", async () => {
  const { bmc, close } = await mockRedfish();
  close();
  await expect(control(bmc).power("on")).rejects.toMatchObject({ kind: "unreachable" });
});

test.each([
  ["a page that is not Redfish", "/redfish/v1/", { body: "<html>" }, /Redfish document/],
  [
    "several systems",
    "/redfish/v1/Systems",
    { json: { Members: [{ "@odata.id": "/a" }, { "@odata.id": "/b" }] } },
    /2 systems.*redfish_system_id/,
  ],
  ["no power state", SYSTEM, { json: { PowerState: null } }, /no known power state/],
  ["a lasting error", SYSTEM, refusal(500, "Fan fell off."), /Fan fell off/],
])("explains %s", async (_name, at, reply, expected) => {
  const { bmc } = await mockRedfish(({ path }) => (path === at ? reply : undefined));
  await expect(control({ ...bmc, systemId: undefined }).send("system.get")).rejects.toThrow(expected);
});

test.each([
  ["GET", refusal(500)],
  ["GET", refusal(400, "IDRAC.2.8.SYS518")],
  ["POST", refusal(409)],
  ["POST", refusal(400, "InvalidOperationForSystemState")],
])("retries a %s that was answered %j", async (when, reply) => {
  let refusals = 2;
  const { bmc } = await mockRedfish(({ method, path }) =>
    method === when && path.startsWith(SYSTEM) && refusals-- > 0 ? reply : undefined,
  );
  expect(await control(bmc).power("on")).toEqual({ power: "on" });
});

test("copes with a BMC that refuses Accept-Encoding and lists only ForceOn", async () => {
  const redfish = await mockRedfish(({ headers }) => (headers["accept-encoding"] ? refusal(406) : undefined));
  redfish.machine.Actions = { "#ComputerSystem.Reset": { "ResetType@Redfish.AllowableValues": ["ForceOn"] } };
  await control(redfish.bmc).power("on");
  expect(redfish.resets()).toEqual(["ForceOn"]);
});

test("during a slow shutdown, reads go on, and changes wait their turn or are cancelled", async () => {
  const redfish = await mockRedfish(({ body }) => (body.includes("Graceful") ? { status: 204 } : undefined));
  redfish.machine.PowerState = "On";
  const { send, power } = control(redfish.bmc);
  const controller = new AbortController();
  const changes = Promise.all([power("soft-off"), power("on")]);
  const cancelled = power("off", { signal: controller.signal });
  await expect.poll(redfish.resets, eventually).toEqual(["GracefulShutdown"]);
  controller.abort(new Error("cancelled"));
  await expect(cancelled).rejects.toThrow("cancelled");
  expect(await send("system.get")).toMatchObject({ power: "on" });
  redfish.machine.PowerState = "Off";
  await changes;
  expect(redfish.resets()).toEqual(["GracefulShutdown", "On"]);
});
