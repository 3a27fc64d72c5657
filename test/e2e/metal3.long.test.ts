/** A host's life as Metal3's baremetal-operator leads it. */
import { afterAll, beforeAll, describe, test, vi } from "vitest";
import { Host } from "../support/metal3.ts";
import { PULL_SECRET, startRegistry } from "../support/registry.ts";
import { until, useSite } from "../support/site.ts";

vi.setConfig({ testTimeout: 300_000 });

const site = useSite({ size: 12, settings: { clean_step_priorities: { "deploy.erase_devices": 0 } } });
let registry;

beforeAll(async () => {
  registry = await startRegistry();
  site.bridge.config.netboot.plain_http_registries = [registry.host];
  await site.allow({ image_sources: [site.rack.images.baseUrl, `http://${registry.host}/`] });
});
afterAll(() => registry?.stop());

const hashed = ({ url, sha256 } = site.rack.images.disk) => ({
  image_source: url,
  image_os_hash_algo: "sha256",
  image_os_hash_value: sha256,
  image_disk_format: "raw",
});

async function register(scheme, { machine = site.takeMachine("uefi"), secureBoot = false, more = {} } = {}) {
  const host = new Host(site.rackwire, machine, secureBoot);
  await host.enrol(scheme, { ...machine.driverInfo, redfish_verify_ca: false }, more);
  await host.move("manage");
  await host.configure(site.rack.images);
  return { host, machine };
}

describe.concurrent("a host", () => {
  test("at a redfish address is inspected, given an image, detached, adopted and deprovisioned", async ({
    expect,
  }) => {
    const { host: first, machine } = await register("redfish");
    expect((await first.inspect()).inventory.interfaces[0].mac_address).toBe(machine.mac);
    await first.move("provide");
    await first.provision({ image: hashed() });
    expect((await until(() => machine.booted)).configDrive.toString()).toContain(first.uid);
    await first.forget();

    const { host } = await register("redfish", { machine });
    expect(await host.move("adopt")).toMatchObject({ provision_state: "active", power_state: "power on" });
    expect(machine.booted).toBeDefined();
    expect((await host.power("soft power off")).power_state).toBe("power off");
    expect((await host.move("deleted")).provision_state).toBe("available");
    expect(machine.disk.state).toBe("erased");
    await host.forget();
  });

  test("at a redfish-virtualmedia address boots a live ISO, and then an OCI image", async ({ expect }) => {
    const { host, machine } = await register("redfish-virtualmedia");
    await host.inspect();
    await host.move("provide");
    await host.provision({ liveIso: site.rack.images.liveIso });
    expect((await until(() => machine.loaded)).hasConfigDrive).toBeUndefined();
    await host.move("deleted");

    const artifact = registry.artifact("a disk from a registry");
    const image = { image_source: registry.tag("stable", artifact), image_pull_secret: btoa(PULL_SECRET) };
    const node = await host.provision({ image });
    expect(`sha256:${(await until(() => machine.booted)).sha256}`).toBe(artifact.layers[0].digest);
    expect(node).toMatchObject({
      deploy_interface: "direct",
      instance_info: { image_pull_secret: "******" },
    });
  });

  test("at an idrac-virtualmedia address is deployed by the agent's own step, with its user data", async ({
    expect,
  }) => {
    const { host, machine } = await register("idrac-virtualmedia", {
      more: { inspect_interface: "redfish" },
    });
    machine.hardware.vendorVersion = 1;
    await host.inspect();
    expect((await host.node("GET", "/bios")).bios.length).toBeGreaterThan(0);
    expect(await host.node("GET", "/vendor_passthru/methods")).toHaveProperty("create_subscription");
    await host.update({ automated_clean: false });
    await host.move("provide");
    await host.provision({ method: "install_coreos" });
    expect((await until(() => machine.booted)).configDrive.toString()).toBe("#cloud-config\n");
    expect((await host.node("GET", "/vmedia")).filter(({ inserted }) => inserted)).toEqual([]);
  });

  test("at an idrac-redfish address has secure boot only while its instance runs", async ({ expect }) => {
    const { host, machine } = await register("idrac-redfish", { secureBoot: true });
    await host.update({ automated_clean: false });
    await host.move("provide");
    expect((await host.provision({ image: hashed() })).secure_boot).toBe(true);
    await until(() => machine.booted);
    expect((await machine.getBoot()).secureBoot).toBe(true);
    expect(await host.move("deleted")).toMatchObject({ secure_boot: false, power_state: "power off" });
  });

  test("that had a live ISO is adopted without one, and keeps running", async ({ expect }) => {
    const { host, machine } = await register("redfish-uefihttp", { more: { deploy_interface: "ramdisk" } });
    expect((await host.move("adopt")).provision_state).toBe("active");
    expect(machine.events.filter((type) => type.startsWith("power"))).toEqual([]);
  });

  test("at an ipmi address is enrolled, and valid for a deployment", async ({ expect }) => {
    const host = new Host(site.rackwire, { name: "ipmi", mac: "02:00:00:00:06:23" });
    await host.enrol("ipmi", {
      ipmi_address: "127.0.0.1",
      ipmi_port: "6230",
      ipmi_username: "admin",
      ipmi_password: "password",
      ipmi_priv_level: "ADMINISTRATOR",
      ipmi_verify_ca: false,
    });
    await host.configure(site.rack.images);
    await host.setUp(hashed(), null);
    expect((await host.node("GET", "/validate")).power.result).toBe(true);
  });
});
