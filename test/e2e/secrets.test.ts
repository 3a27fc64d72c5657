import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { buildIso } from "../../agent-bridge/images/iso9660.ts";
import { BRIDGE_NAME, until, useSite } from "../support/site.ts";

const site = useSite();
const { rackwire } = site;

function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile()).map((path) => [path, readFileSync(path, "latin1")]);
}

test("no secret reaches an output, an answer, the change log or a stored file", async () => {
  const requests = vi.spyOn(rackwire, "request");
  const machine = await site.enrol();
  const node = `/v1/nodes/${machine.name}`;
  const secrets = {
    bmcPassword: machine.driverInfo.redfish_password,
    wrongPassword: "a-mistyped-bmc-password",
    bridgeToken: site.bridge.config.token,
    userData: "text-of-the-config-drive",
    patchedUserData: "text-of-the-patched-drive",
    driveImage: gzipSync(buildIso("config-2", { user_data: "text-of-the-config-drive" })).toString("base64"),
  };

  await site.patch(machine, "/driver_info/redfish_password", secrets.wrongPassword);
  expect((await rackwire.provision(machine.name, "manage")).provision_state).toBe("enroll");
  await site.patch(machine, "/driver_info/redfish_password", secrets.bmcPassword);
  await rackwire.provision(machine.name, "manage");
  await rackwire.provision(machine.name, "provide");

  // The most is on show while the agent runs.
  const hold = site.hold(machine, "command-done:write_image");
  await site.begin(machine, "active", { configdrive: { user_data: secrets.userData } });
  await hold.reached();
  for (const path of [
    node,
    `${node}/states`,
    `${node}/validate`,
    "/v1/nodes/detail",
    "/v1/conductors?detail=true",
  ])
    await rackwire.ok("GET", path);
  await rackwire.ok("GET", `/rackwire/v1/bridges/${BRIDGE_NAME}`);
  await rackwire.ok("GET", `${site.bootUrl}/v1/lookup?addresses=${machine.mac}`, undefined, { auth: {} });
  hold.release();
  await rackwire.settled(machine.name);
  expect((await until(() => machine.booted)).configDrive.toString()).toContain(secrets.userData);

  machine.fault = "read-only-disk";
  const failed = await rackwire.provision(machine.name, "rebuild", { configdrive: secrets.driveImage });
  expect(failed.provision_state).toBe("deploy failed");
  machine.fault = undefined;
  await site.patch(machine, "/instance_info/configdrive", { user_data: secrets.patchedUserData });
  await rackwire.provision(machine.name, "rebuild");
  expect((await until(() => machine.booted)).configDrive.toString()).toContain(secrets.patchedUserData);

  const changes = await rackwire.changes();
  const answers = requests.mock.settledResults.map(({ value }) => value.text);
  // Killed, so that the database's write-ahead log is searched too.
  await site.bridge.kill();
  await rackwire.kill();
  const agentTokens = new Set(
    [...site.wiretap.commands.values()].flatMap(({ args }) => args.agent?.token ?? []),
  );
  expect(agentTokens.size).toBe(4);

  const data = filesIn(join(rackwire.state, "data"));
  const bridgeState = filesIn(site.bridge.state);
  // The search does see what is stored in the clear.
  for (const files of [data, bridgeState])
    expect(files.some(([, text]) => text.includes(machine.uuid))).toBe(true);
  const places = [
    ["the control plane's output", rackwire.process.output()],
    ["the bridge's output", site.bridge.process.output()],
    ["the change log", JSON.stringify(changes)],
    ["an answer", answers.join("\n")],
    ...data,
    ...bridgeState,
  ];
  const sought = [...Object.entries(secrets), ...[...agentTokens].map((token) => ["agentToken", token])];
  const leaks = places.flatMap(([place, text]) =>
    sought.filter(([, secret]) => text.includes(secret)).map(([name]) => `${name} in ${place}`),
  );
  expect(leaks).toEqual([]);
});
