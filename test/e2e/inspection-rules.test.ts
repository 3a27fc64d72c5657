/** Rules at work. Most run on discovered machines, which need no boot; each test's rules heed only its own report. */
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { post, report } from "../support/inspection.ts";
import { until, useSite } from "../support/site.ts";

const site = useSite({
  size: 2,
  settings: {
    auto_discovery: true,
    inspection_rules_mask_secrets: "sensitive",
    inspection_pci_aliases: { "10de:20b5": "a100", "10de:2330": "h100" },
  },
});
const { rackwire } = site;

const act = (op, ...args) => ({ op, args });
const addRule = (field, value, { conditions = [], ...rule }) =>
  rackwire.ok("POST", "/v1/inspection_rules", {
    ...rule,
    conditions: [act("eq", field, value), ...conditions],
  });

let machines = 0;

/** Discovers a new machine under these rules. */
async function discover(rules, pluginData = {}) {
  const mac = `02:00:00:00:05:${String(++machines).padStart(2, "0")}`;
  for (const rule of rules) await addRule("{inventory[interfaces][0][mac_address]}", mac, rule);
  const { uuid } = (await post(site, report([mac], pluginData))).body;
  const node = await until(async () => {
    const found = await rackwire.ok("GET", `/v1/nodes/${uuid}`);
    return (found.inspection_finished_at || found.last_error) && found;
  });
  const read = (path) => rackwire.ok("GET", `/v1/nodes/${uuid}/${path}`);
  return { node, mac, read };
}

describe.concurrent("rules", () => {
  test("change the node, its ports and its plugin data, highest priority first", async () => {
    const port = "{plugin_data[macs][0]}";
    const { node, mac, read } = await discover(
      [
        {
          conditions: [act("eq", "{node.driver}", "ipmi")],
          actions: [
            act("extend-attribute", "extra.order", "low"),
            act("extend-attribute", "extra.order", "low", true),
            act("del-attribute", "/extra/gone"),
            act("del-attribute", "/extra/never/there"),
            act("unset-capability", "gone"),
            act("remove-trait", "CUSTOM_GONE"),
            act("unset-plugin-data", "gone"),
            act("del-port-attribute", port, "/extra/gone"),
            act("log", "{node.name} has {node.properties[cpus]} CPUs", "WARNING"),
          ],
        },
        {
          priority: 5,
          conditions: [act("is-true", "{plugin_data[auto_discovered]}")],
          actions: [
            {
              ...act("set-attribute", "{item[0]}", "{item[1]}"),
              loop: [
                ["/driver", "ipmi"],
                ["/name", "cpus-{inventory[cpu][count]}"],
                ["/extra/gone", 1],
              ],
            },
            act("extend-attribute", "/extra/order", "high"),
            { ...act("set-capability", "{item}", "{inventory[cpu][architecture]}"), loop: ["arch", "gone"] },
            { ...act("add-trait", "CUSTOM_{item}"), loop: ["KEPT", "GONE"] },
            act("set-plugin-data", "site.row", 7),
            act("extend-plugin-data", "site.seen", "{node.name}"),
            act("set-port-attribute", port, "/local_link_connection/port_id", "Eth1"),
            act("set-port-attribute", port, "/local_link_connection/switch_id", "02:73:77:00:00:01"),
            act("set-port-attribute", port, "/extra/gone", 1),
            act("extend-port-attribute", port, "/extra/vlans", 10),
          ],
        },
        { conditions: [act("gt", "{inventory[cpu][count]}", 16)], actions: [act("fail", "not run")] },
      ],
      { gone: 1 },
    );
    expect(node).toMatchObject({
      last_error: null,
      name: "cpus-4",
      power_interface: "ipmitool",
      traits: ["CUSTOM_KEPT"],
      properties: { capabilities: "arch:x86_64" },
    });
    expect(node.extra).toEqual({ order: ["high", "low"] });
    const [{ address, extra, local_link_connection }] = (await read("ports?detail=true")).ports;
    expect([address, extra, local_link_connection.port_id]).toEqual([mac, { vlans: [10] }, "Eth1"]);
    const { plugin_data } = await read("inventory");
    expect([plugin_data.site, plugin_data.gone]).toEqual([{ row: 7, seen: ["cpus-4"] }, undefined]);
    expect((await read("history")).history).toMatchObject([
      { severity: "WARNING", event: expect.stringContaining("cpus-4 has 4 CPUs") },
    ]);
  });

  test.for([
    [act("fail", "only {inventory[cpu][count]} CPUs"), "only 4 CPUs (rule "],
    [act("set-attribute", "/provision_state", "active"), "Cannot patch /provision_state"],
    [act("del-attribute", "/work"), "in action 1: There is no attribute work"],
    [act("set-attribute", "/name", "no spaces"), "Invalid name"],
    [act("add-trait", "lower"), "expected a standard trait"],
    [act("extend-attribute", "/driver", "x"), "not a list"],
    [act("set-port-attribute", "02:00:00:00:00:00", "/extra/a", 1), "could not be found"],
    [
      { ...act("set-attribute", "/extra/a", ["{node.extra}", "{node.extra}"]), loop: Array(99).fill(0) },
      "at most",
    ],
  ])("that fail leave nothing behind (%#)", async ([action, cause]) => {
    const rules = [
      { priority: 1, actions: [act("set-attribute", "/extra/early", 1)] },
      { actions: [action] },
    ];
    const { node, read } = await discover(rules);
    expect(node.last_error).toContain(cause);
    expect([node.extra, node.reservation, (await read("ports")).ports]).toEqual([{}, null, []]);
  });

  test("see what the hooks made of PCI devices and extra hardware", async () => {
    const gpu = { vendor_id: "10de", product_id: "20b5" };
    const seen = "{node.properties[capabilities]} {plugin_data[extra]}";
    const { node } = await discover([{ actions: [act("set-attribute", "/extra/seen", seen)] }], {
      pci_devices: [gpu, { vendor_id: "8086", product_id: "1521" }, gpu],
      data: [["disk", "sda", "size", "480"], ["short"], ["disk", "sda", "vendor", "ATA"]],
    });
    expect(node.extra.seen).toBe("a100:2 {'disk': {'sda': {'size': 480, 'vendor': 'ATA'}}}");
  });

  test("fail over a name that is taken", async () => {
    await rackwire.enrol({ name: "taken", driver: "redfish" });
    const { node } = await discover([{ actions: [act("set-attribute", "/name", "taken")] }]);
    expect(node.last_error).toContain("A node with name taken already exists");
  });

  test("warn of a field that names nothing", async () => {
    const { node, read } = await discover([
      { actions: [act("set-attribute", "/extra/a", "{inventory[x]}")] },
    ]);
    expect(node.extra).toEqual({ a: "{inventory[x]}" });
    expect((await read("history")).history[0].event).toContain("action 1 kept a field");
  });

  test("see secrets only if sensitive, and show them nowhere", async () => {
    const secret = "{node.driver_info[redfish_password]}";
    const { node, read } = await discover(
      [
        {
          sensitive: true,
          actions: [act("set-attribute", "/driver_info/redfish_password", "{plugin_data[password]}")],
        },
        {
          sensitive: true,
          conditions: [act("eq", secret, "hunter2")],
          actions: [act("set-attribute", "/extra/opened", true), act("log", secret)],
        },
        { actions: [act("set-attribute", "/extra/copy", `${secret} {plugin_data[password]}`)] },
      ],
      { password: "hunter2" },
    );
    expect(node.extra).toEqual({ opened: true, copy: "****** ******" });
    const failed = await discover([
      { sensitive: true, actions: [act("set-attribute", "/name", "hunter2 !")] },
    ]);
    expect(failed.node.last_error).toContain("failed over what it set");
    const shown = [
      node,
      failed.node,
      await read("history"),
      await read("inventory"),
      await rackwire.changes(node.uuid),
    ];
    expect(JSON.stringify(shown)).not.toContain("hunter2");
  });

  test("run after a Redfish inspection, and can fail it", async () => {
    const machine = await site.prepare([]);
    await addRule("{node.name}", machine.name, {
      actions: [act("fail", "{inventory[cpu][model_name]} is old")],
    });
    expect(await rackwire.provision(machine.name, "inspect")).toMatchObject({
      provision_state: "inspect failed",
      last_error: expect.stringContaining("Simulated CPU is old"),
    });
  });
});

describe("api-call", () => {
  const calls = [];
  const statuses = [503, 200, 404];
  const server = createServer(({ url, headers }, response) => {
    calls.push([url, headers["x-key"]]);
    response.writeHead(statuses.shift()).end();
  });
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => void server.close());

  test("retries a passing fault, escapes what the machine reported, and fails over a refusal", async () => {
    const url = `http://127.0.0.1:${server.address().port}/seen/{plugin_data[serial]}`;
    const rules = [
      { actions: [{ op: "api-call", args: { url, headers: { "X-Key": "k" }, backoff_factor: 0 } }] },
    ];
    expect((await discover(rules, { serial: "a/b?c" })).node.last_error).toBeNull();
    expect(calls).toEqual(Array(2).fill(["/seen/a%2Fb%3Fc", "k"]));
    expect((await discover(rules, { serial: "d" })).node.last_error).toContain("The server answered 404");
    expect(calls).toHaveLength(3);
  });

  test("goes to no host that the machine names", async () => {
    const url = `http://{plugin_data[host]}:${server.address().port}/`;
    const { node } = await discover([{ actions: [act("api-call", url)] }], { host: "127.0.0.1" });
    expect(node.last_error).toContain("written out in the rule");
  });
});
