import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getTableConfig } from "drizzle-orm/sqlite-core";
import { describe, expect, it } from "vitest";
import { UplinkPath } from "../../../src/bridges/protocol/uplink.ts";
import * as schema from "../../../src/schema.ts";
import { sealedPlaces } from "../../../src/secrets/routes.ts";
import { ADMIN, SYSTEM, signIn } from "../../support/identity.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { until, useSite } from "../../support/site.ts";

const KEYS = "/rackwire/v1/keys";

const keys = (rackwire, verb) => rackwire.command("keys", verb, "--state", rackwire.state);
const secretsFile = (rackwire) => join(rackwire.state, "secrets.json");
const storedKeys = (rackwire) => JSON.parse(readFileSync(secretsFile(rackwire), "utf8")).keys;

async function whileStopped(rackwire, work) {
  await rackwire.kill("SIGTERM");
  const result = await work();
  await rackwire.start();
  return result;
}

it("knows every column that is named for secrets", () => {
  const columns = Object.values(schema)
    .map(getTableConfig)
    .flatMap((table) => table.columns.map((column) => `${table.name}.${column.name}`));
  expect(sealedPlaces.map((place) => place.name)).toEqual(
    expect.arrayContaining(columns.filter((name) => /(secrets|sealed)$/.test(name))),
  );
});

describe("in the middle of a deployment and of an operation", () => {
  const site = useSite({ size: 2 });
  const { rackwire } = site;

  it("rotating, resealing and retiring loses no secret, and ends the old tokens", async () => {
    const machine = await site.prepare();
    const oldToken = { auth: await signIn(rackwire, ADMIN, SYSTEM) };
    const tokenStatus = async () => (await rackwire.request("GET", "/v1/nodes", undefined, oldToken)).status;
    const held = site.hold(machine, "outcome:agent.get-steps");
    await site.begin(machine, "active", { configdrive: { user_data: "still here" } });
    await held.reached();
    const other = await site.prepare([]);
    const image_url = `${site.rack.images.baseUrl}data.img?signature=hush`;
    const inserting = site.hold(other, "outcome:media.insert");
    await rackwire.ok("POST", `/v1/nodes/${other.name}/vmedia`, { device_type: "disk", image_url });
    await inserting.reached();

    await whileStopped(rackwire, () => keys(rackwire, "rotate"));
    expect(await tokenStatus()).toBe(200);
    // The BMC password, the agent's token and the config drive, at least.
    expect((await rackwire.ok("GET", KEYS)).remaining).toBeGreaterThanOrEqual(3);
    expect((await rackwire.command("keys", "reseal")).stdout).toContain(
      "Every secret is under the first key.",
    );
    await whileStopped(rackwire, () => keys(rackwire, "retire"));
    expect(storedKeys(rackwire)).toHaveLength(1);
    expect(await tokenStatus()).toBe(401);

    const bridge = { auth: { Authorization: `Bearer ${site.bridge.config.token}` } };
    const drive = await rackwire.ok("GET", `${UplinkPath.configDrives}/${machine.uuid}`, undefined, bridge);
    expect(drive.files["openstack/latest/user_data"]).toBe("still here");
    inserting.release();
    await until(async () => (await site.node(other)).reservation === null);
    expect([(await site.node(other)).last_error, other.bmc.usbImage]).toEqual([null, image_url]);
    held.release();
    expect(await rackwire.settled(machine.uuid)).toMatchObject({
      provision_state: "active",
      last_error: null,
    });
  });
});

describe("a state folder", () => {
  const rackwire = useRackwire();
  const NODES = 60;
  const reseal = () => rackwire.ok("POST", `${KEYS}/reseal`);
  const touch = (name, value) =>
    rackwire.ok("PATCH", `/v1/nodes/${name}`, [{ op: "add", path: "/driver_info/rack", value }]);

  it("keeps its keys while Rackwire runs on it, and is not made by a mistyped path", async () => {
    expect((await keys(rackwire, "rotate")).output).toContain("Stop it first");
    expect((await rackwire.command("keys", "rotate", "--state", `${rackwire.state}x`)).output).toContain(
      "not a state folder",
    );
    expect(storedKeys(rackwire)).toHaveLength(1);
  });

  it("is resealed in bounded batches, which undo no change that races with them", async () => {
    const names = Array.from({ length: NODES }, (_, at) => `n${at}`);
    for (const name of names) await rackwire.enrol({ name, driver_info: { fake_password: name } });
    await whileStopped(rackwire, () => keys(rackwire, "rotate"));
    const first = await reseal();
    expect([first.resealed + first.remaining, first.remaining > 0]).toEqual([NODES, true]);

    const rest = names.slice(first.resealed);
    await Promise.all([reseal(), ...rest.map((name) => touch(name, "raced")), reseal()]);
    expect(await reseal()).toMatchObject({
      resealed: 0,
      remaining: 0,
      keys: [{ secrets: NODES }, { secrets: 0 }],
    });
    // This opens the sealed copy, and shows it masked.
    for (const name of rest) {
      const patch = [{ op: "add", path: "/driver_info/row", value: "1" }];
      expect((await rackwire.ok("PATCH", `/v1/nodes/${name}`, patch)).driver_info.rack).toBe("raced");
    }
  });

  it("reseals every kind of record by itself before it retires a key", async () => {
    const { uuid: node_uuid } = await rackwire.enrol({ instance_info: { image_password: "one" } });
    const volume = {
      node_uuid,
      volume_type: "iscsi",
      volume_id: "v",
      boot_index: 0,
      properties: { auth_password: "two" },
    };
    await rackwire.ok("POST", "/v1/volume/targets", volume);
    await rackwire.ok("POST", "/v1/inspection_rules", {
      sensitive: true,
      actions: [{ op: "fail", args: ["three"] }],
    });
    await whileStopped(rackwire, async () => {
      await keys(rackwire, "rotate");
      expect((await keys(rackwire, "retire")).code).toBe(0);
    });
    expect(await rackwire.ok("GET", KEYS)).toMatchObject({ keys: [{ secrets: NODES + 3 }], unreadable: 0 });
    await touch("n0", "opened");
  });

  it("retires nothing, and says so, while a secret's key is missing", async () => {
    const strangers = [1, 2].map((byte) => Buffer.alloc(32, byte).toString("base64"));
    const retired = await whileStopped(rackwire, () => {
      const secrets = JSON.parse(readFileSync(secretsFile(rackwire), "utf8"));
      writeFileSync(secretsFile(rackwire), JSON.stringify({ ...secrets, keys: strangers }));
      return keys(rackwire, "retire");
    });
    expect(retired).toMatchObject({ code: 1, output: expect.stringContaining("no longer set") });
    expect(storedKeys(rackwire)).toEqual(strangers);
    expect((await rackwire.command("keys", "status")).code).toBe(1);
  });
});
