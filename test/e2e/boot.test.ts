/** Every way to boot the agent or an instance but the plain one, through the real bridge and the simulated rack. */
import { describe, expect, test, vi } from "vitest";
import { until, useSite } from "../support/site.ts";
import { step } from "../support/steps.ts";

const site = useSite({
  size: 40,
  settings: { automated_clean: false, kernel_arguments: "%default% site=a" },
  quirks: Object.fromEntries(
    Array.from({ length: 40 }, (_, at) => [`sim-${at + 1}`, ["eject-corrupts-ramdisk"]]),
  ),
});

vi.setConfig({ testTimeout: 240_000 });

const MEDIA = { boot_interface: "redfish-virtual-media" };
const NETWORK_DATA = {
  links: [{ id: "eth0", type: "phy", ethernet_mac_address: "02:00:00:00:00:01" }],
  networks: [
    {
      id: "a",
      type: "ipv4",
      link: "eth0",
      ip_address: "192.0.2.5",
      netmask: "255.255.255.0",
      network_id: "",
      routes: [],
    },
  ],
  services: [],
};

const linux = () => ({ kernel: site.rack.images.kernel, ramdisk: site.rack.images.ramdisk });

async function ready(fields, driverInfo = {}, verbs = ["provide"]) {
  const machine = site.takeMachine();
  await machine.setBoot({ mode: fields.properties?.capabilities === "boot_mode:bios" ? "bios" : "uefi" });
  return site.prepare(verbs, { ...fields, driver_info: { ...machine.driverInfo, ...driverInfo } }, machine);
}

async function reach(machine, verb, provision_state, more = undefined) {
  const node = await site.rackwire.provision(machine.name, verb, more);
  if (node.last_error || node.provision_state !== provision_state)
    throw new Error(`${verb} led to ${node.provision_state}: ${node.last_error}`);
  return node;
}

const media = async (machine) => {
  const { cdImage, httpBootUri } = await machine.getBoot();
  return [cdImage, httpBootUri, machine.bmc.usbImage].filter(Boolean);
};

const script = async ({ mac }) => (await fetch(`${site.bootUrl}/boot/${mac}`)).text();

async function bootHistory({ name }) {
  const { history } = await site.rackwire.ok("GET", `/v1/nodes/${name}/history`);
  return history.flatMap(({ event }) => /^Boot stage seen: (.*)\.$/.exec(event)?.[1] ?? []);
}

async function refusal({ name }, more = {}) {
  const { status, error } = await site.rackwire.request("PUT", `/v1/nodes/${name}/states/provision`, {
    target: "active",
    ...more,
  });
  return `${status} ${error}`;
}

describe.concurrent("the agent on a medium", () => {
  test.for([
    ["redfish-virtual-media", "uefi"],
    ["redfish-virtual-media", "bios"],
    ["redfish-https", "uefi"],
  ])(
    "%s under %s deploys with the token and the network data on the ISO",
    async ([boot_interface, mode], { expect }) => {
      const machine = await ready({
        boot_interface,
        network_data: NETWORK_DATA,
        properties: { capabilities: `boot_mode:${mode}` },
      });
      const hold = site.hold(machine, "lookup");
      const deployed = reach(machine, "active", "active");
      await hold.reached();
      const { kernelArguments, networkData, identity } = machine.agent;
      const [url] = await media(machine);
      const lookup = await fetch(`${site.bootUrl}/v1/lookup?addresses=${machine.mac}`, {
        headers: { "X-OpenStack-Ironic-API-Version": "1.68" },
      });
      hold.release();

      expect((await lookup.json()).config.agent_token).toBe("******");
      expect(kernelArguments).toEqual(
        expect.arrayContaining([`ipa-agent-token=${identity.token}`, "boot_method=vmedia", "site=a"]),
      );
      expect(JSON.parse(networkData)).toEqual(NETWORK_DATA);
      expect(JSON.stringify([await deployed, await site.rackwire.changes(machine.uuid)])).not.toContain(
        identity.token,
      );
      expect(site.bridge.process.output()).not.toContain(identity.token);
      await until(() => machine.running === "image");
      expect(await bootHistory(machine)).toContain("agent lookup");
      expect(machine.events).not.toContain("boot-script");
      expect(await media(machine)).toEqual([]);
      expect((await fetch(url)).status).toBe(404);
    },
  );

  test("inspection, cleaning, servicing and rescue never eject under a running agent", async ({ expect }) => {
    const machine = await ready(
      { ...MEDIA, inspect_interface: "agent", rescue_interface: "agent", automated_clean: true },
      {},
      ["inspect", "provide", "active"],
    );
    machine.hardware.vendorVersion = 1;
    await reach(machine, "service", "active", { service_steps: [step("deploy.flash_and_restart")] });
    await reach(machine, "rescue", "rescue", { rescue_password: "open sesame" });
    expect(machine.agent.rescuePassword).toMatch(/^\$/);
    expect(await media(machine)).toHaveLength(1);
    await reach(machine, "unrescue", "active");
    await until(() => machine.running === "image");

    expect(machine.events).toEqual(expect.arrayContaining(["inventory", "restart"]));
    expect(await media(machine)).toEqual([]);
    expect(machine.bmc.health).not.toBe("Critical");
  });

  test("with fast track, one boot serves the cleaning and the deployment", async ({ expect }) => {
    const machine = await ready({ ...MEDIA, automated_clean: true }, { fast_track: true }, [
      "provide",
      "active",
    ]);
    expect(machine.events.filter((type) => type === "lookup")).toHaveLength(1);
    expect(await media(machine)).toEqual([]);
    expect(machine.bmc.health).not.toBe("Critical");
  });

  test("a machine that may not be switched off keeps its medium until a reset follows", async ({
    expect,
  }) => {
    const fields = { ...MEDIA, automated_clean: true, rescue_interface: "agent", disable_power_off: true };
    const machine = await ready(fields, { fast_track: true });
    expect(await media(machine)).toHaveLength(1);
    await reach(machine, "active", "active");
    expect(await media(machine)).toEqual([]);
    await reach(machine, "rescue", "rescue", { rescue_password: "open sesame" });
    expect(await media(machine)).toHaveLength(1);
    await reach(machine, "unrescue", "active");
    expect(await media(machine)).toEqual([]);
  });

  test.for([
    ["redfish-virtual-media", "ipxe"],
    ["redfish-https", "redfish-virtual-media"],
  ])("the medium of %s is taken back after a change to %s", async ([boot_interface, next], { expect }) => {
    const machine = await ready({ boot_interface, automated_clean: true }, { fast_track: true });
    const [url] = await media(machine);
    await site.patch(machine, "/boot_interface", next);
    await reach(machine, "active", "active");
    expect(await media(machine)).toEqual([]);
    expect((await fetch(url)).status).toBe(404);
    expect(machine.bmc.health).not.toBe("Critical");
  });

  test("a ready ISO boots as it is, and takes its parameters from a USB stick if asked to", async ({
    expect,
  }) => {
    const deploy_iso = site.rack.images.agentIso;
    await ready(MEDIA, { deploy_iso }, ["provide", "active"]);
    const machine = await ready(
      { ...MEDIA, inspect_interface: "agent" },
      { deploy_iso, config_via_removable: true },
      ["inspect"],
    );
    expect(machine.events).toContain("inventory");
    expect(await media(machine)).toEqual([]);
  });

  test("an ISO that is missing fails the work before the machine is touched", async ({ expect }) => {
    const machine = await ready(MEDIA, { deploy_iso: `${site.rack.images.baseUrl}gone.iso` });
    const { last_error } = await site.rackwire.provision(machine.name, "active");
    expect(last_error).toMatch(/gone\.iso.*404/);
    expect(machine.events.filter((type) => type.startsWith("power"))).toEqual([]);
  });
});

describe.concurrent("an instance on no disk", () => {
  test.for(["ipxe", "redfish-virtual-media", "redfish-https"])(
    "%s boots a kernel at every start, until the instance is deleted",
    async (boot_interface, { expect }) => {
      const instance_info = { ...linux(), kernel_append_params: "%default% role=web" };
      const machine = await ready({ boot_interface, deploy_interface: "ramdisk", instance_info }, {}, [
        "provide",
        "active",
      ]);
      await until(() => machine.loaded);
      await machine.restart();
      const { kernelArguments } = await until(() => machine.loaded);
      expect(kernelArguments).toEqual(expect.arrayContaining(["site=a", "role=web"]));
      expect(machine.events).not.toContain("lookup");

      await reach(machine, "service", "active", { service_steps: [step("deploy.burnin_cpu")] });
      await until(() => machine.loaded);
      await reach(machine, "deleted", "available");
      expect(await media(machine)).toEqual([]);
      expect(await script(machine)).toContain("nothing to boot");
    },
  );

  test("virtual media gives a live ISO its config drive, which iPXE refuses", async ({ expect }) => {
    const fields = { deploy_interface: "ramdisk", instance_info: { boot_iso: site.rack.images.liveIso } };
    const more = { configdrive: { user_data: "hello" } };
    const [machine, other] = await Promise.all([ready({ ...MEDIA, ...fields }), ready(fields)]);
    await reach(machine, "active", "active", more);
    expect(await until(() => machine.loaded)).toMatchObject({ hasConfigDrive: true });
    expect(await refusal(other, more)).toMatch(/^400 .*config drive only through virtual media/);

    await site.patch(machine, "/instance_info/boot_iso", `${site.rack.images.baseUrl}gone.iso`);
    expect((await site.rackwire.provision(machine.name, "rebuild")).provision_state).toBe("deploy failed");
    expect(await media(machine)).toHaveLength(2);
    await reach(machine, "deleted", "available");
    expect(await media(machine)).toEqual([]);
  });

  test("iPXE boots an iSCSI volume, whose password goes only to the machine's own address, until undeploy", async ({
    expect,
  }) => {
    const machine = await ready({ storage_interface: "external", instance_info: {} });
    const add = (kind, body) =>
      site.rackwire.ok("POST", `/v1/volume/${kind}`, { node_uuid: machine.uuid, ...body });
    expect(await refusal(machine)).toMatch(/^400 .*volume target with boot_index 0/);
    const properties = {
      target_portal: "192.0.2.9:3260,1",
      target_iqn: "iqn.2010-10.org.example:root",
      target_lun: 17,
      auth_method: "CHAP",
      auth_username: "u",
      auth_password: "a; b",
    };
    await add("targets", { volume_type: "iscsi", volume_id: "root", boot_index: 0, properties });
    await add("connectors", { type: "iqn", connector_id: "iqn.2017-08.org.example:node" });
    await reach(machine, "active", "active");
    expect((await fetch(`${site.bootUrl}/volumes/${machine.mac}`)).status).toBe(403);
    expect(await script(machine)).not.toContain("password");

    await add("connectors", { type: "ip", connector_id: "127.0.0.1" });
    await reach(machine, "rebuild", "active");
    expect((await until(() => machine.loaded)).source).toBe(
      "iscsi:192.0.2.9::3260:11:iqn.2010-10.org.example:root",
    );
    expect(await (await fetch(`${site.bootUrl}/volumes/${machine.mac}`)).text()).toContain(
      "set password:hex 61:3b:20:62\n",
    );

    await reach(machine, "deleted", "available");
    const left = async (kind) =>
      (await site.rackwire.ok("GET", `/v1/volume/${kind}?node=${machine.uuid}`))[kind];
    expect(await left("targets")).toEqual([]);
    expect(await left("connectors")).toHaveLength(2);
    expect(await (await fetch(`${site.bootUrl}/volumes/${machine.mac}`)).text()).not.toContain("password");
  });

  test.for([
    ["deleted", "available"],
    ["rebuild", "active"],
  ])("secure boot goes off at %s, though its capability was withdrawn", async ([verb, state], { expect }) => {
    const instance_info = { ...linux(), capabilities: { secure_boot: "true" } };
    const machine = await ready({ deploy_interface: "ramdisk", instance_info }, {}, ["provide", "active"]);
    expect((await machine.getBoot()).secureBoot).toBe(true);
    await site.patch(machine, "/instance_info/capabilities", { secure_boot: "false" });
    await reach(machine, verb, state);
    expect((await machine.getBoot()).secureBoot).toBe(false);
  });

  test("a rescue or a rebuild that fails before it touches the machine leaves its script", async ({
    expect,
  }) => {
    const gone = `${site.rack.images.baseUrl}gone`;
    const machine = await ready(
      { deploy_interface: "ramdisk", rescue_interface: "agent", instance_info: linux() },
      { rescue_kernel: gone, rescue_ramdisk: gone },
      ["provide", "active"],
    );
    const before = await script(machine);
    const rescued = await site.rackwire.provision(machine.name, "rescue", { rescue_password: "open sesame" });
    expect([rescued.provision_state, await script(machine)]).toEqual(["rescue failed", before]);

    await reach(machine, "unrescue", "active");
    const restored = await script(machine);
    await site.patch(machine, "/instance_info/kernel", gone);
    const rebuilt = await site.rackwire.provision(machine.name, "rebuild");
    expect([rebuilt.provision_state, await script(machine)]).toEqual(["deploy failed", restored]);
  });

  test("the bridge stops serving the media and the script of a deleted node", async ({ expect }) => {
    const fields = { deploy_interface: "ramdisk", instance_info: { boot_iso: site.rack.images.liveIso } };
    const [machine, other] = await Promise.all([
      ready({ ...MEDIA, ...fields }),
      ready(fields, {}, ["provide", "active"]),
    ]);
    await reach(machine, "active", "active", { configdrive: { user_data: "hello" } });
    const urls = await media(machine);
    expect(urls).toHaveLength(2);
    for (const { name } of [machine, other]) {
      await site.rackwire.ok("PUT", `/v1/nodes/${name}/maintenance`, {});
      await site.rackwire.ok("DELETE", `/v1/nodes/${name}`);
    }
    for (const url of urls) await until(async () => (await fetch(url, { method: "HEAD" })).status === 404);
    await until(async () => (await script(other)).includes("nothing to boot"));
  });

  test("a step of the agent fails a deployment that boots none", async ({ expect }) => {
    const machine = await ready({ deploy_interface: "ramdisk", instance_info: linux() });
    const deploy_steps = [{ ...step("deploy.inject_files"), args: {}, priority: 70 }];
    expect((await site.rackwire.provision(machine.name, "active", { deploy_steps })).last_error).toContain(
      "needs the agent",
    );
  });
});

test.concurrent.for([
  [
    { boot_interface: "redfish-https", properties: { capabilities: "boot_mode:bios" } },
    {},
    "needs the boot mode uefi",
  ],
  [
    MEDIA,
    { deploy_kernel: "http://127.0.0.1/kernel" },
    "deploy_iso, or both deploy_kernel and deploy_ramdisk",
  ],
  [MEDIA, { external_http_url: "ftp://bridge" }, "external_http_url"],
  [{ deploy_interface: "ramdisk" }, {}, "needs boot_iso, or both kernel and ramdisk"],
  [{ ...MEDIA, storage_interface: "external", instance_info: {} }, {}, "needs the ipxe boot interface"],
])("a deployment of %j with %j is refused", async ([fields, driverInfo, cause], { expect }) => {
  expect(await refusal(await ready(fields, driverInfo))).toMatch(new RegExp(`^400 .*${cause}`));
});

test("the history tells each stage of a boot, a timeout names the last, and settings give the images", async () => {
  const gone = `${site.rack.images.baseUrl}arm`;
  await site.configure({
    ramdisk_callback_timeout_seconds: 3,
    default_images: { aarch64: { deploy_kernel: gone, deploy_ramdisk: gone } },
  });
  const machines = await Promise.all([
    ready({}),
    ready(MEDIA),
    ready({ properties: { cpu_arch: "aarch64" } }),
  ]);
  for (const machine of machines) machine.fault = "no-boot";
  const [netboot, medium, arm] = await Promise.all(
    machines.map(({ name }) => site.rackwire.provision(name, "active")),
  );

  for (const { last_error } of [netboot, medium])
    expect(last_error).toContain("The last stage of boot seen: ramdisk download.");
  expect((await bootHistory(netboot)).sort()).toEqual(["iPXE script", "kernel download", "ramdisk download"]);
  expect(await bootHistory(medium)).toContain("first read of the boot medium");
  expect(arm.last_error).toContain(`${gone} answered`);
});
