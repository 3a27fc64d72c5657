/** One guest's life, through the API, on two hosts with real QEMU and OVN. Each test goes on from the last. */
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { clusterOf } from "../../support/cluster.ts";
import { subnetOf } from "../../support/routing.ts";
import { addressOf, openGroup } from "../../support/trace.ts";
import { useCloud } from "../ovn/cloud.ts";
import { until } from "../ovn/processes.ts";
import { copiesOf, Host, prepareGuest } from "./hosts.ts";

const SLOW_MS = 240_000;
vi.setConfig({ testTimeout: 2 * SLOW_MS, hookTimeout: 2 * SLOW_MS });

const WEB = "/2/instances/web";
const STORAGE = "/srv/ganeti/shared-file-storage";
const cloud = useCloud({ hv1: {}, hv2: {} });
let cluster, hv1, hv2, neighbour, nic, web;
let mostCopies = 0;
let counting;

/** Runs a line in the guest, over TCP from its neighbour on the network. */
const inside = ({ address }, line) =>
  neighbour.namespace.run(
    "sh",
    "-c",
    'echo "$1" | socat -t 30 - "TCP:$0:23,connect-timeout=2,shut-none"',
    address,
    line,
  );
const bootOf = (guest) => inside(guest, "cat /proc/sys/kernel/random/boot_id");
const booted = (guest, former = "") =>
  until("the guest has booted", async () => ![former, ""].includes(await bootOf(guest)), SLOW_MS);
const portOf = async ({ uuid }) => (await cloud.admin.get(`ports?device_id=${uuid}`))[0];
const setOffline = ({ name }, offline) => cluster.run("POST", `/2/nodes/${name}/modify`, { offline });
const sweep = () => cloud.rackwire.ok("POST", "/rackwire/v1/sweep");

async function create(name, more) {
  const disks = [{ size: 32 }];
  const beparams = { memory: 128 };
  await cluster.create(name, {
    os_type: "tiny",
    disk_template: "sharedfile",
    disks,
    nics: [nic],
    beparams,
    ...more,
  });
  const { uuid } = await cluster.get(`/2/instances/${name}`);
  return { uuid, address: addressOf(await portOf({ uuid })) };
}

beforeAll(async () => {
  const [oses, shared] = ["os", "shared"].map((name) => join(cloud.central.folder, name));
  mkdirSync(shared);
  const built = prepareGuest(oses);
  cluster = clusterOf(cloud.rackwire);
  [hv1, hv2] = ["hv1", "hv2"].map((name) => new Host(cloud, name));
  await hv1.chassis.namespace.cable("cluster", hv2.chassis.namespace, "cluster");
  for (const [index, host] of [hv1, hv2].entries()) {
    const address = `10.97.0.${index + 1}`;
    await host.chassis.namespace.ip(
      `address add ${address}/24 dev cluster`,
      "link add br0 up mtu 1400 type bridge",
    );
    await host.join({
      ...{ address, memory_mb: 4096, links: ["br0", "br-public", "100"], boot_paths: [built] },
      ...{ os_search_path: [oses], shared_file_storage_paths: [{ path: STORAGE, kept_in: shared }] },
    });
  }
  const kvm = {
    ...{ kernel_path: join(built, "vmlinuz"), initrd_path: join(built, "initrd"), root_path: "/dev/vda" },
    ...{
      kernel_args: "quiet no_timer_check",
      kvm_flag: "disabled",
      user_shutdown: true,
      migration_bandwidth: 1024,
    },
    // The userspace datapath needs checksums filled in.
    vnet_hdr: false,
  };
  const settings = {
    enabled_hypervisors: ["kvm", "fake"],
    hvparams: { kvm },
    enabled_user_shutdown: true,
    enabled_disk_templates: ["sharedfile"],
    ipolicy: { "disk-templates": ["sharedfile"] },
  };
  await cluster.run("PUT", "/2/modify", settings);

  const subnet = await subnetOf(cloud.admin, "10.0.0.0/24");
  const security_groups = [(await openGroup(cloud.admin)).id];
  nic = { network: subnet.network_id, security_groups };
  neighbour = await cloud.boot(cloud.admin, "neighbour", subnet, "hv1", { security_groups });
});

afterAll(async () => {
  clearInterval(counting);
  await Promise.all([hv1?.stop(), hv2?.stop()]);
});

describe("a guest", () => {
  it("is installed, boots, and gets its address from OVN", async () => {
    web = await create("web", { pnode: "hv1" });
    await booted(web);
    expect(await inside(web, "ip -4 address show eth0")).toContain(`inet ${web.address}/24`);
    await cloud.becomes(await portOf(web), "ACTIVE");
    expect(await cluster.get(WEB)).toMatchObject({ status: "running", pnode: "hv1", oper_ram: 128 });
    await inside(web, "echo precious >/data; sync");
  });

  it("outlives its bridge", async () => {
    const boot = await bootOf(web);
    await hv1.restartBridge();
    await cluster.run("PUT", `${WEB}/startup`);
    expect([await bootOf(web), copiesOf(web.uuid)]).toEqual([boot, 1]);
  });

  it("offers its serial console and its screen through the tunnel", async () => {
    expect(await cluster.get(`${WEB}/console`)).toMatchObject({ instance: "web", kind: "msg" });
    const serial = cloud.rackwire.launch("console", "--instance", "web");
    serial.stdin.write("cat /data\n");
    await serial.waitFor(/precious/);
    await serial.kill();
    const vnc = cloud.rackwire.launch("console", "--instance", "web", "--vnc", "0");
    const viewer = connect(Number((await vnc.waitFor(/127.0.0.1:(\d+)/))[1]), "127.0.0.1");
    const [version] = await once(viewer, "data");
    expect(String(version)).toBe("RFB 003.008\n");
    viewer.write(version);
    expect([...(await once(viewer, "data"))[0]]).toEqual([1, 1]);
    viewer.destroy();
    await vnc.kill();
  });

  it("sees its disk grow", async () => {
    await cluster.run("POST", `${WEB}/disk/0/grow`, { amount: 16 });
    await until(
      "the guest sees 48 MiB",
      async () => (await inside(web, "blockdev --getsize64 /dev/vda")) === String(48 * 2 ** 20),
    );
  });

  it("takes NICs of each mode and a disk while it runs, and gives them up", async () => {
    const modify = async (body) =>
      (await cluster.run("PUT", `${WEB}/modify`, body)).filter(([, value]) => /^hotplug/.test(value));
    const nics = [
      { mode: "bridged", link: "br0" },
      { mode: "routed", link: "100", ip: "10.96.1.2" },
      { mode: "openvswitch", link: "br-public", vlan: ".10:20" },
      { mode: "bridged", link: "cluster" },
    ];
    expect(await modify({ nics: nics.map((each) => ["add", each]) })).toEqual([
      ...[1, 2, 3].map((index) => [`nic.${index}`, "hotplug:done"]),
      ["nic.4", "hotplug:failed"],
    ]);
    expect(await modify({ disks: [["add", { size: 8 }]] })).toEqual([["disk/1", "hotplug:done"]]);
    await until("the guest has them", async () =>
      /eth3.*vdb/s.test(await inside(web, "ls /sys/class/net; ls /sys/block")),
    );

    const { namespace } = hv1.chassis;
    await namespace.ip("address add 10.96.0.1/24 dev br0");
    await inside(web, "ip link set eth1 up; ip address add 10.96.0.2/24 dev eth1");
    await until("the bridged NIC answers", () => namespace.run("busybox", "ping", "-c1", "-W1", "10.96.0.2"));
    expect(await namespace.run("ip", "route", "show", "table", "100")).toMatch(/^10.96.1.2 dev tap/);
    const tagged = () => hv1.chassis.vsctl("--bare", "--columns=trunks", "find", "Port", "tag=10");
    expect(await tagged()).toBe("20");

    await modify({ nics: [4, 3, 2].map((index) => ["remove", index, {}]) });
    expect([await tagged(), await namespace.run("ip", "rule", "show", "table", "100")]).toEqual(["", ""]);
    await modify({ disks: [["add", { size: 12 }]] });
    await modify({ disks: [["remove", 1, {}]] });
    await until("the guest has what is left", async () =>
      /^eth0\s+eth1\s+lo\s+vda\s+vd\w$/.test(await inside(web, "ls /sys/class/net; ls /sys/block")),
    );
  });

  it("answers ping through a live migration", async () => {
    const boot = await bootOf(web);
    const answers = [];
    let isMoving = true;
    const pinging = (async () => {
      while (isMoving) {
        const ping = neighbour.namespace.run("busybox", "ping", "-c3", "-i0.1", "-w3", web.address);
        answers.push(await ping.then(Boolean, () => false));
      }
    })();
    await cluster.run("PUT", `${WEB}/migrate`, { target_node: "hv2" }).finally(() => {
      isMoving = false;
    });
    await pinging;
    expect(answers.join()).toMatch(/^true/);
    expect(answers.join()).not.toContain("false,false");
    await until("it answers from its new host", () => bootOf(web));
    expect([await bootOf(web), copiesOf(web.uuid)]).toEqual([boot, 1]);
    expect(await cluster.get(WEB)).toMatchObject({ status: "running", pnode: "hv2" });
    expect(await portOf(web)).toMatchObject({ "binding:host_id": "hv2" });
    expect(
      await hv1.chassis.vsctl("find", "Interface", `external_ids:iface-id=${(await portOf(web)).id}`),
    ).toBe("");
    await cluster.run("PUT", `${WEB}/modify`, { nics: [["remove", 1, {}]] });
    await cluster.run("PUT", `${WEB}/modify`, { disks: [["remove", 1, {}]] });
  });

  it("is exported, and imported as a second guest with the same data", async () => {
    const boot = await bootOf(web);
    await cluster.run("PUT", `${WEB}/export`, {
      mode: "local",
      destination: "hv1",
      shutdown: true,
      long_sleep: true,
    });
    const source = { mode: "import", src_node: "hv1", src_path: "web", pnode: "hv2" };
    const copy = await create("copy", { ...source, disks: [{ size: 48 }] });
    await booted(copy);
    expect(await inside(copy, "cat /data /last-stop")).toBe("precious\nbutton");
    await booted(web, boot);

    await inside(copy, "(sleep 1; poweroff -f) >/dev/null 2>&1 </dev/null &");
    await until(
      "the user's shutdown is recorded",
      async () => (await cluster.get("/2/instances/copy")).admin_state === "down",
    );
    await until("its QEMU is gone", () => copiesOf(copy.uuid) === 0);
    expect(await cluster.get("/2/instances/copy")).toMatchObject({ status: "USER_down" });
    await cluster.run("DELETE", "/2/instances/copy");
  });
});

describe("when a host", () => {
  const failOver = (more) => ["PUT", `${WEB}/failover`, more];

  beforeAll(() => {
    counting = setInterval(() => {
      mostCopies = Math.max(mostCopies, copiesOf(web.uuid));
    }, 200);
  });

  it("is cut off but still runs, its guest is started nowhere else", async () => {
    const boot = await bootOf(web);
    await hv2.cutOff();
    await sweep();
    await cluster.failure(...failOver({ target_node: "hv1" }));
    await setOffline(hv2, true);
    await sweep();
    await cluster.failure(...failOver({ target_node: "hv1" }));
    await cluster.failure("PUT", `${WEB}/startup`);
    await hv2.reconnect();
    await setOffline(hv2, false);
    expect([await bootOf(web), mostCopies]).toEqual([boot, 1]);
  });

  it("is killed, failover brings its guest up on the other, and it does not start it again", async () => {
    const boot = await bootOf(web);
    await hv2.powerOff();
    await setOffline(hv2, true);
    await cluster.run(...failOver({ target_node: "hv1", ignore_consistency: true }));
    await booted(web, boot);
    expect(await inside(web, "cat /data")).toBe("precious");
    await hv2.powerOn();
    await setOffline(hv2, false);
    await sweep();
    expect(await cluster.get(WEB)).toMatchObject({ status: "running", pnode: "hv1" });
    expect(mostCopies).toBe(1);
  });

  it("reboots, the watcher starts its guest again", async () => {
    const boot = await bootOf(web);
    await hv1.powerOff();
    await hv1.powerOn();
    await booted(web, boot);
    expect(mostCopies).toBe(1);
  });

  it("loses its last guest, nothing of it is left", async () => {
    const port = await portOf(web);
    await cluster.run("DELETE", WEB);
    expect([copiesOf(web.uuid), await portOf(web)]).toEqual([0, undefined]);
    for (const { chassis } of [hv1, hv2])
      expect(await chassis.vsctl("find", "Interface", `external_ids:iface-id=${port.id}`)).toBe("");
  });
});
