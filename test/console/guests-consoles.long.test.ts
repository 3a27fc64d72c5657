/** A guest's consoles, against real QEMU. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { BridgeProcess } from "../support/bridge-process.ts";
import { clusterOf } from "../support/cluster.ts";
import { expectAccessible, useConsole } from "./support/console.ts";
import { press } from "./support/networks.ts";

/** A boot sector that answers each byte from the serial port or the keyboard, in capitals, on the serial port. */
const ECHO = [
  "bafd03 ec a801 7405", // next: mov dx, LSR; in al, dx; test al, 1; jz keys
  "b2f8 ec eb0a", //       mov dl, DATA; in al, dx; jmp answer
  "b401 cd16 74ed", //     keys: mov ah, 1; int 16h; jz next
  "30e4 cd16", //          xor ah, ah; int 16h
  "24df baf803 ee ebe1", // answer: and al, 0dfh; mov dx, DATA; out dx, al; jmp next
];

function bootSector() {
  const sector = Buffer.alloc(512);
  sector.write(ECHO.join("").replaceAll(" ", ""), "hex");
  sector.write("55aa", 510, "hex");
  return sector;
}

const litPixels = (canvas) =>
  canvas
    .getContext("2d")
    .getImageData(0, 0, canvas.width || 1, canvas.height || 1)
    .data.filter((value, at) => at % 4 === 0 && value > 100).length;

describe.skipIf(spawnSync("qemu-system-x86_64", ["--version"]).status !== 0)("a kvm guest", () => {
  const { rackwire, open } = useConsole(["--no-demo", "--no-bridge"]);
  const cluster = clusterOf(rackwire);

  async function boot() {
    const disks = mkdtempSync(join(tmpdir(), "rackwire-disks-"));
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "host" });
    const hypervisor = {
      name: "host",
      address: "127.0.0.1",
      built_in_oses: ["noop"],
      file_storage_paths: [{ path: "/srv/ganeti/file-storage", kept_in: disks }],
    };
    const bridge = await new BridgeProcess({
      url: rackwire.url,
      token,
      hardware_types: [],
      hypervisor,
    }).start();
    onTestFinished(async () => {
      // A guest outlives its bridge.
      await cluster.job("DELETE", "/2/instances/echo", { shutdown_timeout: 0 });
      await bridge.stop();
      rmSync(disks, { recursive: true });
    });
    await expect.poll(async () => (await cluster.get("/2/nodes")).length).toBe(1);
    await cluster.create("echo", {
      disk_template: "file",
      disks: [{ size: 1024 }],
      hvparams: { kvm_flag: "disabled" },
      start: false,
    });
    const disk = readdirSync(disks, { recursive: true, withFileTypes: true }).find((entry) => entry.isFile());
    writeFileSync(join(disk.parentPath, disk.name), bootSector(), { flag: "r+" });
    await cluster.run("PUT", "/2/instances/echo/startup");
  }

  test("takes keys on its serial console and its screen, and says why a session has ended", async () => {
    await boot();
    const serial = await open("/guests/echo?tab=console");
    await press(serial, "Serial console");
    await serial.getByText("Connected", { exact: true }).waitFor();
    const printed = () => serial.locator(".xterm-rows").innerText();
    // What is typed before it has booted is lost.
    await expect
      .poll(() => serial.keyboard.type("hello").then(printed), { interval: 1000 })
      .toContain("HELLO");

    const screen = await open("/guests/echo?tab=console");
    await press(screen, "Screen");
    await screen.getByText("Connected", { exact: true }).waitFor();
    const canvas = screen.getByRole("application").locator("canvas");
    await expect.poll(() => canvas.evaluate(litPixels)).toBeGreaterThan(500);
    await screen.keyboard.type("vnc", { delay: 50 });
    await screen.keyboard.press("Control+]");
    expect(await screen.locator(":focus").innerText()).toBe("Disconnect");
    await screen.keyboard.press("Enter");
    await press(screen, "Reconnect");
    await screen.getByText("Connected", { exact: true }).waitFor();
    await screen.keyboard.type("again", { delay: 50 });
    await expect.poll(printed).toContain("VNCAGAIN");
    await expectAccessible(screen);
    await expectAccessible(serial);

    await cluster.run("PUT", "/2/instances/echo/shutdown", { timeout: 0 });
    await screen.getByText("Disconnected").waitFor();
    await press(screen, "Reconnect");
    await screen.getByText("Instance echo is not running.").waitFor();
  }, 300_000);
});
