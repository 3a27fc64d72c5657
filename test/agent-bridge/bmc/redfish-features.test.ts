import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { allowing, scratchDirectory } from "../core-fixtures.ts";
import { control } from "./control.ts";
import { mockRedfish, SYSTEM } from "./mock-redfish.ts";
import { naiveClient } from "./naive-client.ts";
import { ISO, simulated } from "./simulated.ts";

const STRIPE = { controller: "RAID1", raidType: "RAID0", drives: ["Disk0"], bytes: 2 ** 30 };
const HOOK = { destination: "https://events.test/in", protocol: "Redfish", context: "rack-1" };

test("tells the chassis its HTTP boot URI, for one boot, and forgets it", async () => {
  const { send, power, machine } = await simulated(["no-continuous"]);
  await send("boot-device.set", { device: "pxe", persistent: true });
  await send("http-boot.set", { url: ISO });
  await power("on");
  expect(machine).toMatchObject({ booted: ["uefihttp"], boot: { httpBootUri: ISO, override: "disabled" } });
  await send("http-boot.set", { url: null });
  expect(machine.boot.httpBootUri).toBeUndefined();
});

test("a reset restarts a running machine, and starts one that is off", async () => {
  const { power, machine } = await simulated();
  for (const _ of [1, 2]) expect(await power("reset")).toEqual({ power: "on" });
  expect(machine.booted).toHaveLength(2);
});

test("restarts for a boot mode only if it must, and leaves a running machine on", async () => {
  for (const [quirks, starts] of [
    [[], 1],
    [["settings-need-restart"], 2],
  ]) {
    const { send, power, machine } = await simulated(quirks);
    await power("on");
    await send("boot-mode.set", { mode: "bios" });
    expect(machine).toMatchObject({ power: "on", boot: { mode: "bios" }, booted: { length: starts } });
  }
});

test("refuses secure boot without UEFI, and resets its keys", async () => {
  const { send, state } = await simulated();
  await send("boot-mode.set", { mode: "bios" });
  await expect(send("secure-boot.set", { enabled: true })).rejects.toThrow(/requires UEFI/);
  await send("secure-boot.reset-keys", { to: "none" });
  expect(state.secureBootKeys).toBe(false);
});

test("reads BIOS settings with their registry, and names those that did not take", async () => {
  const { send } = await simulated();
  expect((await send("bios.get")).settings).toContainEqual(
    expect.objectContaining({ name: "BootDelaySeconds", value: 5, type: "Integer", upperBound: 60 }),
  );
  expect(await send("bios.set", { attributes: { QuietBoot: true } })).toEqual({ restart: false });
  await expect(send("bios.set", { attributes: { Turbo: 1 } })).rejects.toThrow(/no BIOS setting Turbo/);
  const waiting = send("bios.await", { attributes: { QuietBoot: false }, timeoutSeconds: 0 });
  await expect(waiting).rejects.toThrow(/QuietBoot are not updated/);
});

test("never reads a BIOS password out", async () => {
  const Attributes = { SetupPassword: "hunter2", Quiet: true };
  const { bmc } = await mockRedfish(({ path }, system) => {
    if (path === SYSTEM) return { json: { ...system, Bios: { "@odata.id": "/bios" } } };
    return path === "/bios" ? { json: { Attributes } } : undefined;
  });
  expect((await control(bmc).send("bios.get")).settings).toEqual([
    { name: "SetupPassword", value: null },
    { name: "Quiet", value: true },
  ]);
});

describe("an image", () => {
  test("outside the allow-list never reaches the BMC", async () => {
    const { send, machine, state, firmware, files } = await simulated([], {
      allow: allowing({ bmc_networks: ["127.0.0.1"] }),
    });
    for (const [name, args] of [
      ["media.insert", { type: "cdrom", url: ISO }],
      ["media.insert", { type: "cdrom", url: "nfs://127.0.0.1/boot.iso" }],
      ["firmware.update", { url: firmware("bmc", "2.0").url }],
    ]) {
      await expect(send(name, args)).rejects.toThrow(/allow.image_sources/);
    }
    expect([machine.boot.cdImage, state.tasks, files.requests]).toEqual([undefined, {}, []]);
  });

  test("with a wrong checksum is not flashed", async () => {
    const { send, state, firmware } = await simulated();
    const update = { ...firmware("bmc", "2.0"), checksum: "0".repeat(40) };
    await expect(send("firmware.update", update)).rejects.toThrow(/checksums .* do not match/);
    expect(state.tasks).toEqual({});
  });

  test("that the BMC cannot fetch fails in its words, without the URL's secret", async () => {
    const { send, files } = await simulated();
    const update = send("firmware.update", { url: `${files.url}/?signature=abc123` });
    await expect(update).rejects.toThrow(/as Exception \(The transfer of \S+\/\?\*\*\* failed/);
  });

  test("in a file is served by the bridge until it is ejected", async () => {
    const path = `${scratchDirectory()}/copy`;
    writeFileSync(path, "iso");
    let holds = 0;
    const relay = async () => ({ url: ISO, path, release: () => holds--, held: holds++ });
    const insertion = { type: "cdrom", url: "file:///srv/boot.iso" };
    const { send, machine } = await simulated([], { relay });
    for (const _ of [1, 2]) await send("media.insert", insertion);
    expect([machine.boot.cdImage, holds]).toEqual([ISO, 1]);
    await send("media.eject");
    expect(holds).toBe(0);
    await expect((await simulated()).send("media.insert", insertion)).rejects.toThrow(/\[netboot\]/);
  });
});

describe("after a crash at any checkpoint, before or after its request", () => {
  /** Runs a command to its end, and again from each checkpoint; then from the first, with nothing sent. */
  async function repeated(name, argsFor, count, quirks = []) {
    const site = await simulated(quirks);
    const checkpoints = [];
    await site.send(name, argsFor(site), { checkpoint: async (each) => void checkpoints.push(each) });
    for (const resumed of checkpoints) await site.send(name, argsFor(site), { resumed });
    const unsent = await simulated(quirks);
    await unsent.send(name, argsFor(unsent), { resumed: checkpoints[0] });
    return [count(site), count(unsent)];
  }
  const tasks = ({ state }) => Object.keys(state.tasks).length;

  test.each([
    ["volume.create", () => STRIPE, tasks, []],
    ["volume.create", () => STRIPE, tasks, ["raid-needs-restart"]],
    ["firmware.update", (site) => site.firmware("bios", "2.0"), tasks, []],
    ["subscription.create", () => HOOK, ({ state }) => Object.keys(state.subscriptions).length, []],
  ])("%s happens once (%#)", async (name, argsFor, count, quirks) => {
    expect(await repeated(name, argsFor, count, quirks)).toEqual([1, 1]);
  });

  test("an NMI that is in doubt is not sent again", async () => {
    const { send, state } = await simulated();
    const checkpoints = [];
    await send("nmi.inject", {}, { checkpoint: async (each) => void checkpoints.push(each) });
    const [resumed] = checkpoints;
    await expect(send("nmi.inject", {}, { resumed })).rejects.toThrow(/may have arrived/);
    expect(state.nmis).toBe(1);
  });
});

test("reads every page of a collection, and stops on pages that never end", async () => {
  const nic = (page) => ({ "@odata.id": `/nic/${page % 2}` });
  const { bmc } = await mockRedfish(({ path }, system) => {
    const page = Number(/^\/nics\?page=(\d+)/.exec(path)?.[1] ?? Number.NaN);
    if (page >= 0)
      return { json: { Members: [nic(page)], "Members@odata.nextLink": `/nics?page=${page + 1}` } };
    if (path.startsWith("/nic/")) return { json: { MACAddress: `02-00-00-00-00-0${path.at(-1)}` } };
    return path === SYSTEM
      ? { json: { ...system, EthernetInterfaces: { "@odata.id": "/nics?page=0" } } }
      : undefined;
  });
  const { nics } = await control(bmc).send("inventory.get");
  expect(nics.map(({ mac }) => mac)).toEqual(["02:00:00:00:00:00", "02:00:00:00:00:01"]);
});

test("a subscriber gets the BMC's test event, until it is unsubscribed", async () => {
  const site = await simulated();
  const submit = () =>
    naiveClient(site).post("/redfish/v1/EventService/Actions/EventService.SubmitTestEvent", {
      MessageId: "Hot",
    });
  const { id } = await site.send("subscription.create", { ...HOOK, destination: site.files.url });
  await submit();
  expect(await site.send("subscription.delete", { id })).toEqual({ found: true });
  await submit();
  expect(site.files.requests.map(({ body }) => JSON.parse(body))).toEqual([
    { Context: "rack-1", Events: [{ MessageId: "Hot" }] },
  ]);
});
