/** Inspection of simulated machines, in-band and through Redfish. Where a machine stays silent, the test plays its agent. */
import { describe, expect, test } from "vitest";
import { NO_ANSWER, post, report, silentInspection } from "../support/inspection.ts";
import { until, useSite } from "../support/site.ts";

const site = useSite({
  size: 20,
  settings: {
    automated_clean: false,
    inspection_collectors: ["default", "logs", "lldp"],
    inspection_kernel_arguments: "ipa-debug=1",
    inspection_keep_ports: "present",
    inspection_physical_networks: { "192.0.2.0/24": "storage" },
  },
});
const { rackwire } = site;
const IN_BAND = { inspect_interface: "agent" };

const portsOf = async ({ name }) => (await rackwire.ok("GET", `/v1/ports/detail?node=${name}`)).ports;
const inventoryOf = ({ name }) => rackwire.request("GET", `/v1/nodes/${name}/inventory`);
const rested = (machine) =>
  until(async () => {
    const node = await site.node(machine);
    return !["inspecting", "inspect wait"].includes(node.provision_state) && !node.reservation && node;
  });

async function withoutPort(fields) {
  const machine = await site.prepare([], fields);
  await rackwire.ok("DELETE", `/v1/ports/${(await portsOf(machine))[0].uuid}`);
  return machine;
}

describe.concurrent("in-band inspection", () => {
  test("records the machine, its ports and its inventory, and switches it off", async () => {
    const machine = await site.prepare([], IN_BAND);
    expect((await inventoryOf(machine)).status).toBe(404);
    await rackwire.ok("POST", "/v1/ports", { node_uuid: machine.uuid, address: "02:00:00:00:aa:01" });
    expect(await rackwire.provision(machine.name, "inspect")).toMatchObject({
      provision_state: "manageable",
      last_error: null,
      inspection_started_at: null,
      inspection_finished_at: expect.any(String),
      properties: {
        cpu_arch: "x86_64",
        cpus: 8,
        memory_mb: 16_384,
        local_gb: 479,
        capabilities: `boot_mode:${machine.bootMode}`,
      },
    });
    expect(machine.power).toBe("off");
    expect(await portsOf(machine)).toMatchObject([
      {
        address: machine.mac,
        pxe_enabled: true,
        physical_network: "storage",
        local_link_connection: { switch_id: "02:73:77:00:00:01", switch_info: "sim-switch" },
      },
    ]);
    const { inventory, plugin_data } = (await inventoryOf(machine)).body;
    expect(inventory.disks).toHaveLength(2);
    expect(plugin_data).toMatchObject({
      macs: [machine.mac],
      parsed_lldp: { eth0: { switch_system_name: "sim-switch" } },
    });
    expect(plugin_data).not.toHaveProperty("logs");
  });

  test("asks a Redfish BMC for the addresses of a node that has no port, and follows root device hints", async () => {
    const machine = await withoutPort({ ...IN_BAND, properties: { root_device: { size: ">= 1000" } } });
    expect((await rackwire.provision(machine.name, "inspect")).properties.local_gb).toBe(3999);
    expect(await portsOf(machine)).toMatchObject([{ address: machine.mac, pxe_enabled: true }]);
  });

  test("with fast track leaves the agent running for the deployment", async () => {
    const machine = site.takeMachine();
    await site.prepare(
      ["inspect"],
      { ...IN_BAND, driver_info: { ...machine.driverInfo, fast_track: true } },
      machine,
    );
    expect(machine.agent?.kernelArguments).toContain("ipa-debug=1");
    await until(() => machine.events.includes("first-heartbeat"));
    await rackwire.provision(machine.name, "provide");
    expect((await rackwire.provision(machine.name, "active")).provision_state).toBe("active");
    expect(machine.events.filter((type) => type === "inventory")).toHaveLength(1);
    expect(machine.events.filter((type) => type === "boot-script")).toHaveLength(1);
  });

  test("can be aborted, and takes no report after that", async () => {
    const machine = await silentInspection(site);
    await site.begin(machine, "abort");
    expect(await rested(machine)).toMatchObject({
      provision_state: "inspect failed",
      inspection_started_at: null,
    });
    expect(machine.power).toBe("off");
    expect((await post(site, report([machine.mac]))).status).toBe(404);
  });

  test("takes a report only from the node's bridge, and gives a versioned caller the token", async () => {
    const machine = await silentInspection(site);
    const sent = report([machine.mac, "02:00:00:00:bb:02"], { vendor: { bmc_password: "hunter2" } });
    expect(await post(site, sent, { origin: rackwire.url })).toMatchObject(NO_ANSWER);
    const { status, body } = await post(site, sent, { version: "1.84" });
    expect([status, body.node.uuid, body.config.agent_token.length > 31]).toEqual([202, machine.uuid, true]);
    await rested(machine);
    expect((await portsOf(machine)).map((port) => port.pxe_enabled)).toEqual([true, false]);
    expect((await inventoryOf(machine)).body.plugin_data.vendor).toEqual({ bmc_password: "******" });

    await rackwire.ok("DELETE", `/v1/nodes/${machine.name}`);
    await rackwire.enrol({ name: machine.name, uuid: machine.uuid, driver: "redfish" });
    await until(async () => (await inventoryOf(machine)).status === 404);
  });

  test("finds a node by its UUID, and by its BMC's address", async () => {
    const named = await silentInspection(site);
    const answer = await post(site, report(["02:00:00:00:cc:01"]), {
      version: "1.84",
      query: `?node_uuid=${named.uuid}`,
    });
    expect(answer.body.node.uuid).toBe(named.uuid);

    const machine = site.takeMachine();
    await silentInspection(
      site,
      { driver_info: { ...machine.driverInfo, ipmi_address: "192.0.2.77" } },
      machine,
    );
    const sent = report(["02:00:00:00:cc:02"]);
    sent.inventory.bmc_address = "192.0.2.77";
    expect((await post(site, sent)).body).toEqual({ uuid: machine.uuid });
  });

  test("fails over a MAC address of another node, and writes nothing", async () => {
    const [other, machine] = [await site.enrol(), await silentInspection(site)];
    expect((await post(site, report([machine.mac, other.mac]))).status).toBe(404);
    const node = await rested(machine);
    expect(node.last_error).toContain(`${other.mac}, which belongs to node ${other.uuid}`);
    expect(node.properties).not.toHaveProperty("cpu_arch");
    expect((await inventoryOf(machine)).status).toBe(404);
  });

  test("fails with the ramdisk's error, and keeps its logs", async () => {
    const machine = await silentInspection(site);
    await post(site, report([machine.mac], { error: "no disks", logs: btoa("journal") }));
    expect(await rested(machine)).toMatchObject({
      provision_state: "inspect failed",
      last_error: expect.stringContaining("Ramdisk reported error: no disks"),
    });
    const listed = await rackwire.request("GET", `/rackwire/v1/nodes/${machine.name}/ramdisk-logs`);
    expect(listed.text).toContain("-inspect-");
  });

  test("refuses a huge report, and fails over a malformed one", async () => {
    const machine = await silentInspection(site);
    const nics = Array.from({ length: 257 }, () => machine.mac);
    expect((await post(site, report(nics))).status).toBe(400);
    expect((await post(site, report([machine.mac], { many: Array(200_000).fill(0) }))).status).toBe(413);
    const sent = report([machine.mac]);
    sent.inventory.memory.physical_mb = "plenty";
    await post(site, sent);
    expect((await rested(machine)).last_error).toContain("Invalid inventory.memory.physical_mb");
  });
});

test("Redfish inspection is the default for its driver, and leaves the machine off", async () => {
  const machine = await withoutPort({});
  expect(await rackwire.provision(machine.name, "inspect")).toMatchObject({
    inspect_interface: "redfish",
    last_error: null,
    properties: { cpu_arch: "x86_64", cpus: 8, memory_mb: 16_384, local_gb: 399 },
  });
  expect(machine.events).not.toContain("power-on");
  expect(await portsOf(machine)).toMatchObject([{ address: machine.mac, pxe_enabled: true }]);
  expect((await inventoryOf(machine)).body.inventory.cpu.model_name).toBe("Simulated CPU");
});

test("an unknown machine is not discovered unless that is switched on", async () => {
  expect(await post(site, report(["02:00:00:00:dd:01"]))).toMatchObject(NO_ANSWER);
  expect(await (await fetch(`${site.bootUrl}/boot.ipxe`)).text()).not.toContain("discover");
  expect(await (await fetch(`${site.bootUrl}/discover/02-00-00-00-dd-01`)).text()).not.toContain("kernel");
});

test("an inspection whose agent never reports times out, says what was last seen, and switches off", async () => {
  await site.configure({ ramdisk_callback_timeout_seconds: 1 });
  const machine = await site.prepare([], IN_BAND);
  machine.fault = "no-boot";
  expect(await rackwire.provision(machine.name, "inspect")).toMatchObject({
    provision_state: "inspect failed",
    inspection_started_at: null,
    last_error: expect.stringMatching(/Timeout reached after 1 s\. \w/),
  });
  expect(machine.power).toBe("off");
});
