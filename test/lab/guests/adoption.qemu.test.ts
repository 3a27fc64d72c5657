/** Guests that were started as Ganeti 3.1 starts them, taken over by a real bridge. Each test goes on from the last. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Monitor } from "../../../agent-bridge/hypervisor/kvm/monitor.ts";
import { BridgeProcess } from "../../support/bridge-process.ts";
import { clusterOf } from "../../support/cluster.ts";
import { Ganeti, ganetiDisk } from "../../support/ganeti.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { temporaryFolder, until } from "../ovn/processes.ts";
import { copiesOf } from "./hosts.ts";

/** A boot sector that sends back what comes in on the serial port. */
const ECHO = Buffer.alloc(2 ** 20);
ECHO.write("fbf4bafd03eca80174f6baf803eceeebef", "hex");
ECHO.write("55aa", 510, "hex");

const rackwire = useRackwire(["--no-bridge"]);
const cluster = clusterOf(rackwire);
const ganeti = new Ganeti();
const folder = temporaryFolder("ganeti-");
const storage = join(folder.path, "files");
const runFile = (...parts) => join(folder.path, "kvm-hypervisor", ...parts);
const bridges = [];
const guests = {};

async function askGanetisWay(name, command) {
  const monitor = new Monitor(connect(runFile("ctrl", `${name}.qmp`)), () => {});
  await monitor.execute("qmp_capabilities");
  return monitor.execute(command).finally(() => monitor.close());
}

/** The command line of its hv_kvm, which makes a daemon of QEMU, paused, and then sets it going. */
async function startAsGaneti({ name, uuid, disks: [disk] }, display = ["-display", "none"]) {
  const socket = (kind) => `unix:${runFile("ctrl", `${name}.${kind}`)},server,nowait`;
  const id = `disk-${disk.uuid.slice(0, 18)}`;
  const args = [
    ...[
      "-name",
      name,
      "-m",
      "32",
      "-smp",
      "1",
      "-pidfile",
      runFile("pid", name),
      "-device",
      "virtio-balloon",
    ],
    ...[
      "-daemonize",
      "-D",
      join(folder.path, `${name}.log`),
      "-machine",
      "pc",
      "-monitor",
      socket("monitor"),
    ],
    ...["-serial", socket("serial"), "-usb", ...display, "-uuid", uuid, "-net", "none"],
    ...["-qmp", socket("qmp"), "-qmp", socket("kvmd"), "-boot", "order=c"],
    ...["-device", `virtio-blk-pci,id=${id},bus=pci.0,addr=0xc,drive=${id},write-cache=on`, "-blockdev"],
    `driver=raw,node-name=${id},discard=ignore,cache.direct=off,cache.no-flush=off,file.driver=file,file.filename=${disk.logical_id[1]},file.aio=threads,auto-read-only=off`,
    "-S",
  ];
  expect(await once(spawn("qemu-system-x86_64", args, { stdio: "inherit" }), "exit")).toEqual([0, null]);
  await askGanetisWay(name, "cont");
  guests[name].pid = Number(readFileSync(runFile("pid", name), "utf8"));
}

function addGuest(name, admin_state = "up") {
  const path = join(storage, `${name}.disk0`);
  writeFileSync(path, ECHO);
  const disks = [ganetiDisk("file", ["loop", path])];
  guests[name] = ganeti.addInstance(name, "one", { disks, admin_state, disks_active: true });
  return guests[name];
}

async function joinHost(name, address, ganeti_run_dir) {
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name });
  const hypervisor = {
    name,
    address,
    ganeti_run_dir,
    file_storage_paths: [storage],
    shared_file_storage_paths: [storage],
    reserved_memory_mb: 0,
  };
  bridges.push(await new BridgeProcess({ url: rackwire.url, token, hardware_types: [], hypervisor }).start());
  await until(`${name} has reported`, async () => (await cluster.get(`/2/nodes/${name}`)).mtotal);
}

const statusOf = async (name) => (await cluster.get(`/2/instances/${name}`)).status;
const becomes = (name, status) =>
  until(`${name} is ${status}`, async () => (await statusOf(name)) === status);

/** Whether the process that Ganeti started is the one QEMU that the instance has. */
function isOriginal(name) {
  const { pid, uuid } = guests[name];
  expect(copiesOf(uuid)).toBeLessThan(2);
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(uuid);
  } catch {
    return false;
  }
}

async function expectEcho(name) {
  const serial = rackwire.launch("console", "--instance", name);
  // What is typed before the guest has booted may be lost.
  const typing = setInterval(() => serial.stdin.write("qz"), 300);
  await serial.waitFor(/qz/).finally(() => clearInterval(typing));
  await serial.kill();
}

beforeAll(async () => {
  for (const each of [storage, runFile("pid"), runFile("ctrl")]) mkdirSync(each, { recursive: true });
  ganeti.info.hvparams = { kvm: { kvm_flag: "disabled" } };
  ganeti.info.enabled_disk_templates = ["file", "sharedfile", "diskless"];
  ganeti.info.ipolicy = { "disk-templates": ["file", "sharedfile"] };
  Object.assign(ganeti.info, { file_storage_dir: storage, shared_file_storage_dir: storage });
  ganeti.addNode("one", "192.0.2.1");
  ganeti.addNode("two", "192.0.2.2");
  await startAsGaneti(addGuest("web"), ["-vnc", `unix:${join(folder.path, "web.vnc")}`]);
  addGuest("late");
  addGuest("idle", "down");
  // A stale file, whose process id has gone to another.
  writeFileSync(runFile("pid", "idle"), String(guests.web.pid));
  await startAsGaneti(addGuest("mover"));
  Object.assign(guests.mover.disks[0], { dev_type: "sharedfile" });
  guests.mover.disk_template = "sharedfile";
  await ganeti.start();
  expect(await ganeti.importInto(rackwire)).toMatchObject({ code: 0 });
  await joinHost("one", "192.0.2.1", folder.path);
  await joinHost("two", "192.0.2.2", join(folder.path, "absent"));
});

afterAll(async () => {
  for (const bridge of bridges) await bridge.kill();
  for (const { name, uuid, pid } of Object.values(guests)) {
    if (isOriginal(name)) process.kill(pid, "SIGKILL");
    for (const { state, config } of bridges) {
      const file = join(state, "hosts", config.hypervisor.name, "kvm", uuid, "qemu.pid");
      const own = existsSync(file) ? Number(readFileSync(file, "utf8")) : pid;
      if (own !== pid) process.kill(own, "SIGKILL");
    }
  }
  for (const bridge of bridges) await bridge.stop();
  ganeti.stop();
  await folder.remove();
});

describe("a guest that Ganeti started", () => {
  it("shows as running with its process id unchanged, and still answers Ganeti", async () => {
    await becomes("web", "running");
    expect([isOriginal("web"), await statusOf("idle")]).toEqual([true, "ADMIN_down"]);
    expect(await askGanetisWay("web", "query-status")).toMatchObject({ status: "running" });
  });

  it("is found though it is started after the bridge, and again by the next bridge", async () => {
    await startAsGaneti(guests.late, ["-vnc", "127.0.0.1:5100,to=6000"]);
    await becomes("late", "running");
    await bridges[0].kill();
    await bridges[0].start();
    await becomes("late", "running");
    expect([isOriginal("web"), isOriginal("late")]).toEqual([true, true]);
  });

  it("is not started a second time, by resume or by a request", async () => {
    const { stdout } = await rackwire.command("resume", "--yes", "--json");
    expect(JSON.parse(stdout)).toMatchObject({ resumed: true, plan: { guests: [] } });
    await cluster.run("PUT", "/2/instances/web/startup");
    expect(["web", "late", "mover"].map(isOriginal)).toEqual([true, true, true]);
  });

  it("opens its serial console, and its screen if Ganeti gave it one", async () => {
    await expectEcho("web");
    for (const name of ["web", "late"]) {
      const vnc = rackwire.launch("console", "--instance", name, "--vnc", "0");
      const viewer = connect(Number((await vnc.waitFor(/127.0.0.1:(\d+)/))[1]), "127.0.0.1");
      expect(String(await once(viewer, "data"))).toBe("RFB 003.008\n");
      viewer.destroy();
      await vnc.kill();
    }
    const blind = rackwire.launch("console", "--instance", "mover", "--vnc", "0");
    const viewer = connect(Number((await blind.waitFor(/127.0.0.1:(\d+)/))[1]), "127.0.0.1");
    await until("it is refused", () => /Ganeti started this guest with no VNC/.test(blind.output()));
    viewer.destroy();
    await blind.kill();
  });

  it("refuses to migrate or to give up a disk, and runs on", async () => {
    const moving = await cluster.failure("PUT", "/2/instances/mover/migrate", { target_node: "two" });
    expect(moving.message).toMatch(/Ganeti started this guest, so it cannot migrate until it is rebooted/);
    const removal = { disks: [["remove", 0, {}]], hotplug: true, ignore_ipolicy: true };
    const { message } = await cluster.failure("PUT", "/2/instances/web/modify", removal);
    expect(message).toMatch(/cannot give up a device/);
    expect((await cluster.get("/2/instances/web"))["disk.sizes"]).toEqual([1]);
    expect([isOriginal("web"), isOriginal("mover")]).toEqual([true, true]);
  });

  it("is ballooned, and fails over to another host", async () => {
    await cluster.run("PUT", "/2/instances/mover/modify", { runtime_mem: 24, force: true });
    expect([(await cluster.get("/2/instances/mover")).oper_ram, isOriginal("mover")]).toEqual([24, true]);
    await cluster.run("PUT", "/2/instances/mover/failover", { target_node: "two", shutdown_timeout: 0 });
    expect(await cluster.get("/2/instances/mover")).toMatchObject({ pnode: "two", status: "running" });
    expect(isOriginal("mover")).toBe(false);
  });

  it("is shut down, and then boots Rackwire's way from the same disk", async () => {
    await cluster.run("PUT", "/2/instances/web/shutdown", { timeout: 1 });
    expect([await statusOf("web"), copiesOf(guests.web.uuid)]).toEqual(["ADMIN_down", 0]);
    await cluster.run("PUT", "/2/instances/web/startup");
    await expectEcho("web");
    expect(isOriginal("web")).toBe(false);
  });

  it("is Rackwire's own after a soft reboot", async () => {
    await cluster.run("POST", "/2/instances/late/reboot?type=soft", { shutdown_timeout: 0 });
    await expectEcho("late");
    expect([await statusOf("late"), isOriginal("late")]).toEqual(["running", false]);
  });
});
