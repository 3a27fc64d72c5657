/** Rescue, fast track, nodes that must stay on, parents and children, and the ramdisk's logs. */
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { hashPassword } from "../../src/baremetal/ramdisk/password-hash.ts";
import { ADMIN_PASSWORD, basic } from "../support/rackwire.ts";
import { until, useSite } from "../support/site.ts";
import { step } from "../support/steps.ts";

const site = useSite({ size: 16, settings: { automated_clean: false } });
const { rackwire } = site;

const count = ({ events }, wanted) => events.filter((type) => type === wanted).length;
const sentTo = ({ uuid }, wanted) =>
  [...site.wiretap.commands.values()].filter(({ node, name }) => node === uuid && name === wanted);
const askPower = ({ name }, target) => rackwire.request("PUT", `/v1/nodes/${name}/states/power`, { target });
const power = (machine, target) => askPower(machine, target).then(() => rackwire.settled(machine.name));

test.concurrent("rescue boots its own ramdisk and gives it the password's hash, and unrescue boots the instance", async ({
  expect,
}) => {
  const rescue_password = "sésame, ouvre-toi";
  const machine = await site.prepare(["provide", "active"], { rescue_interface: "agent" });
  const { kernel, ramdisk } = site.rack.images;
  await site.patch(machine, "/driver_info/rescue_kernel", kernel);
  const early = await rackwire.request("PUT", `/v1/nodes/${machine.name}/states/provision`, {
    target: "rescue",
    rescue_password,
  });
  expect(early.error).toContain("both rescue_kernel and rescue_ramdisk");
  await site.patch(machine, "/driver_info/rescue_ramdisk", ramdisk);

  const rescued = await rackwire.provision(machine.name, "rescue", { rescue_password });
  expect(rescued).toMatchObject({ provision_state: "rescue", last_error: null });
  expect(sentTo(machine, "netboot.set").at(-1).args).toMatchObject({ kernel, ramdisk });
  const hash = machine.agent.rescuePassword;
  expect(hash).toBe(await hashPassword(rescue_password, hash.split("$")[2]));
  const seen = JSON.stringify([rescued, await rackwire.changes(machine.uuid), site.bridge.process.output()]);
  expect([seen.includes(hash), seen.includes(rescue_password)]).toEqual([false, false]);

  expect((await rackwire.provision(machine.name, "unrescue")).provision_state).toBe("active");
  await until(() => machine.booted);
});

describe.concurrent("with fast track", () => {
  async function cleaned() {
    const machine = await site.prepare([], { automated_clean: true });
    await site.patch(machine, "/driver_info/fast_track", "True");
    expect(await rackwire.provision(machine.name, "provide")).toMatchObject({ power_state: "power on" });
    return machine;
  }

  test("the agent that cleaned also deploys", async ({ expect }) => {
    const machine = await cleaned();
    expect((await rackwire.provision(machine.name, "active")).provision_state).toBe("active");
    expect(count(machine, "lookup")).toBe(1);
    await until(() => machine.booted);
  });

  test("an agent that has died meanwhile is booted again", async ({ expect }) => {
    const machine = await cleaned();
    machine.halt();
    expect((await rackwire.provision(machine.name, "active")).provision_state).toBe("active");
    expect(count(machine, "lookup")).toBe(2);
  });
});

test.concurrent("a node with disable_power_off is only ever reset, and its agent is locked down", async ({
  expect,
}) => {
  const machine = await site.prepare(["provide", "active"], {
    disable_power_off: true,
    automated_clean: true,
  });
  await until(() => machine.booted);
  expect(count(machine, "command:lockdown")).toBe(1);
  for (const target of ["power off", "soft rebooting"])
    expect((await askPower(machine, target)).status).toBe(409);
  await power(machine, "rebooting");
  expect(await rackwire.provision(machine.name, "deleted")).toMatchObject({
    provision_state: "available",
    power_state: "power on",
  });
  expect(new Set(sentTo(machine, "power.set").map(({ args }) => args.target))).toEqual(new Set(["reset"]));
});

describe.concurrent("a child node", () => {
  async function family() {
    const parent = await site.prepare([]);
    const [child, apart] = [
      await site.prepare([], { parent_node: parent.uuid }),
      await site.prepare([], { parent_node: parent.uuid }),
    ];
    await site.patch(apart, "/driver_info/has_dedicated_power_supply", true);
    return { parent, child, apart };
  }

  test("is powered on after its parent and off before it, unless it has its own supply", async ({
    expect,
  }) => {
    const { parent, child, apart } = await family();
    await power(apart, "power on");
    await power(child, "power on");
    await power(parent, "power off");
    const names = [parent, child, apart].map(({ name }) => name);
    const seen = site.trace.filter(({ name, point }) => names.includes(name) && point.startsWith("power-"));
    expect(
      seen.map(({ name, point }) => `${["parent", "child", "apart"][names.indexOf(name)]} ${point}`),
    ).toEqual(["apart power-on", "parent power-on", "child power-on", "child power-off", "parent power-off"]);
  });

  test("runs the steps that its parent's cleaning gives it, and its failure is the parent's", async ({
    expect,
  }) => {
    const { parent, child, apart } = await family();
    const clean = (more) =>
      rackwire.provision(parent.name, "clean", {
        disable_ramdisk: true,
        clean_steps: [step("power.power_on", { execute_on_child_nodes: true, ...more })],
      });
    expect((await clean({ limit_child_node_execution: [apart.uuid] })).provision_state).toBe("manageable");
    expect([parent.power, child.power, apart.power]).toEqual(["off", "off", "on"]);

    await power(parent, "power on");
    await site.patch(child, "/driver_info/redfish_password", "mistyped");
    expect((await clean()).last_error).toMatch(
      new RegExp(`On child node ${child.uuid}: .*rejected the credentials`),
    );
  });
});

test.concurrent("the ramdisk's logs of the latest failures are kept, named in the history, and go with the node", async ({
  expect,
}) => {
  const machine = await site.prepare();
  machine.fault = "read-only-disk";
  for (let round = 0; round < 6; round++) await rackwire.provision(machine.name, "active");
  const { history } = await rackwire.ok("GET", `/v1/nodes/${machine.name}/history?detail=true`);
  const paths = history.flatMap(({ event }) => /logs were kept: GET (\S+)/.exec(event)?.[1] ?? []);
  const list = () => rackwire.ok("GET", `/rackwire/v1/nodes/${machine.uuid}/ramdisk-logs`);
  expect((await list()).ramdisk_logs).toEqual(
    paths
      .slice(1)
      .reverse()
      .map((path) => ({ name: path.split("/").at(-1) })),
  );
  expect((await rackwire.request("GET", paths[0])).status).toBe(404);
  const answer = await fetch(rackwire.url + paths[5], { headers: basic("admin", ADMIN_PASSWORD) });
  expect(gunzipSync(await answer.arrayBuffer()).toString()).toMatch(/^journal.*the disk is read-only/s);

  await rackwire.ok("PUT", `/v1/nodes/${machine.name}/maintenance`, {});
  await rackwire.ok("DELETE", `/v1/nodes/${machine.name}`);
  await rackwire.enrol({ uuid: machine.uuid, driver: "redfish" });
  await expect.poll(list, { timeout: 10_000 }).toEqual({ ramdisk_logs: [] });
});
