/** The whole life of two machines, with the real agent. Each test goes on from the one before. */
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { API_URL, IMAGES_URL, labLayout } from "../layout.ts";
import { MACHINES } from "../machines.ts";
import { type RunningLab, startLab } from "../running-lab.ts";

const MINUTE_MS = 60_000;
const PATIENTLY = { timeout: 10 * MINUTE_MS, interval: 3000 };
const SLOW = { timeout: 30 * MINUTE_MS };

const layout = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);
const [bios, uefi] = MACHINES;
const key = join(layout.run, "id_ed25519");
let lab: RunningLab;

beforeAll(async () => {
  lab = await startLab(layout, "--debian");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  // Each boot of the agent that fast track saves is minutes.
  await lab.run([layout.rackwire, "settings", "fast_track=true"]);
}, 30 * MINUTE_MS);

afterAll(() => lab?.stop());

const entryOf = ({ name }) =>
  JSON.parse(readFileSync(layout.nodes, "utf8")).nodes.find((node) => node.name === name);
const serialOf = ({ name }) => readFileSync(layout.serial(name), "utf8");
const read = async (path: string) => JSON.parse(await lab.run([layout.curl, `${API_URL}/v1/${path}`]));
const inventoryOf = async (node: string) => (await read(`nodes/${node}/inventory`)).inventory;
const pairs = (option: string, values: object) =>
  Object.entries(values).flatMap(([name, value]) => [option, `${name}=${JSON.stringify(value)}`]);

async function move({ name }, verb: string, state: string, ...options: string[]) {
  await lab.baremetal("node", verb, name, ...options, "--wait", "900");
  const node = await read(`nodes/${name}`);
  expect(node).toMatchObject({ provision_state: state, last_error: null });
  return node;
}

const staticNetwork = ({ mac }, ip_address: string) => ({
  links: [{ id: "nic", type: "phy", ethernet_mac_address: mac }],
  networks: [
    {
      id: "lab",
      network_id: randomUUID(),
      link: "nic",
      type: "ipv4",
      ip_address,
      netmask: "255.255.255.0",
      routes: [],
    },
  ],
  services: [],
});

describe("a BIOS machine with IPMI", SLOW, () => {
  const ADDRESS = "10.99.0.21";
  const ssh = (user: string, options: string[], command: string, env = {}) =>
    lab.run(
      [
        ...["ssh", "-F", "none", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null"],
        ...["-o", "ConnectTimeout=20", ...options, `${user}@${ADDRESS}`, command],
      ],
      { env },
    );
  const withKey = (command: string) => ssh("debian", ["-i", key, "-o", "BatchMode=yes"], command);
  const withPassword = (PASSWORD: string, command: string) => {
    const SSH_ASKPASS = join(layout.run, "askpass");
    writeFileSync(SSH_ASKPASS, '#!/bin/sh\necho "$PASSWORD"\n', { mode: 0o700 });
    const options = ["-o", "PreferredAuthentications=password", "-o", "NumberOfPasswordPrompts=1"];
    return ssh("rescue", options, command, { PASSWORD, SSH_ASKPASS, SSH_ASKPASS_REQUIRE: "force" });
  };

  afterAll(() => lab.baremetal("node", "power", "off", bios.name));

  test("is discovered when it is switched on, with its CPU, memory, disk and MAC address", async () => {
    const { driver_info } = entryOf(bios);
    await lab.run([layout.rackwire, "settings", "auto_discovery=true", "auto_discovery_driver=ipmi"]);
    await vi.waitFor(
      () =>
        expect(readFileSync(layout.log("rackwire-bridge"), "utf8")).toContain(
          "discovery of unknown machines is on",
        ),
      PATIENTLY,
    );
    await lab.run("ipmitool -I lanplus -C 3 -H 127.0.0.1 -U admin -E power on".split(" "), {
      env: { IPMI_PASSWORD: driver_info.ipmi_password },
    });

    await vi.waitUntil(() => serialOf(bios).includes("sleeping before next heartbeat"), PATIENTLY);
    const { node_uuid } = (await read(`ports/detail?address=${bios.mac}`)).ports[0];
    expect(await read(`nodes/${node_uuid}`)).toMatchObject({
      provision_state: "enroll",
      driver: "ipmi",
      properties: { cpu_arch: "x86_64", cpus: 1, memory_mb: 1024, local_gb: bios.largeDiskGib - 1 },
    });
    expect(await inventoryOf(node_uuid)).toMatchObject({
      cpu: { model_name: expect.stringContaining("QEMU"), count: 1 },
      disks: [{ serial: bios.rootDisk, size: bios.largeDiskGib * 2 ** 30 }],
      interfaces: [{ mac_address: bios.mac }],
      boot: { current_boot_mode: "bios" },
    });
    await lab.baremetal(
      "node",
      "set",
      node_uuid,
      "--name",
      bios.name,
      ...pairs("--driver-info", driver_info),
    );
  });

  test("boots Debian, whose cloud-init takes its key and address from the config drive", async () => {
    const image = {
      image_source: `${IMAGES_URL}/debian.raw`,
      image_checksum: `${IMAGES_URL}/debian.raw.sha256`,
    };
    await lab.baremetal(
      ...["node", "set", bios.name, "--no-automated-clean", "--rescue-interface", "agent"],
      ...pairs("--instance-info", image),
    );
    await move(bios, "manage", "manageable");
    await move(bios, "provide", "available");
    const drive = {
      meta_data: { hostname: "tenant", public_keys: { lab: readFileSync(`${key}.pub`, "utf8") } },
      network_data: staticNetwork(bios, ADDRESS),
    };
    await move(bios, "deploy", "active", "--config-drive", JSON.stringify(drive));
    expect(await vi.waitFor(() => withKey("hostname"), PATIENTLY)).toBe("tenant");
    expect(serialOf(bios)).not.toMatch(/agent_token=|_after_fork|by-path is inaccessible/);
  });

  test("runs what `rackwire console` types", async () => {
    await lab.baremetal("node", "console", "enable", bios.name);
    await vi.waitUntil(() => serialOf(bios).includes("root@tenant:~#"), PATIENTLY);
    const input = "echo $((6 * 7))-typed | tee /typed; sync\r";
    expect(await lab.run([layout.rackwire, "console", bios.name, "--wait", "15"], { input })).toContain(
      "42-typed",
    );
    expect(await withKey("cat /typed")).toBe("42-typed");
  });

  test("is rescued: the password, and no other, opens a system that can mend the disk", async () => {
    const password = randomUUID();
    await move(bios, "rescue", "rescue", "--rescue-password", password);
    const mend = "sudo sh -c 'mount /dev/vda2 /mnt && echo mended >>/mnt/typed && umount /mnt'";
    expect(await vi.waitFor(() => withPassword(password, "whoami"), PATIENTLY)).toBe("rescue");
    await expect(withPassword("another", "true")).rejects.toThrow("Permission denied");
    const listening = await withPassword(password, `${mend} && ss -Hltn`);
    expect(new Set(listening.match(/:\d+\b/g))).toEqual(new Set([":22"]));
  });

  test("boots the mended system when it is unrescued", async () => {
    await move(bios, "unrescue", "active");
    expect(await vi.waitFor(() => withKey("cat /typed"), PATIENTLY)).toBe("42-typed\nmended");
  });
});

describe("a UEFI machine with Redfish virtual media", SLOW, () => {
  const ADDRESS = "10.99.0.22";
  const clean = (...names: string[]) => {
    const steps = names.map((name) => name.split(".")).map(([owner, step]) => ({ interface: owner, step }));
    return move(uefi, "clean", "manageable", "--clean-steps", JSON.stringify(steps));
  };
  /** Each disk's array, as the host reads it. The agent leaves room for an EFI system partition before a member. */
  const arraysOnDisks = () =>
    uefi.disks.map((disk) => {
      const probe = "-p --offset 551M --match-types linux_raid_member -o value -s UUID".split(" ");
      return spawnSync("blkid", [...probe, layout.disk(disk)], { encoding: "utf8" }).stdout.trim();
    });

  test("is inspected with no DHCP, at the address in its network_data", async () => {
    const file = join(layout.run, "uefi.json");
    const interfaces = {
      boot_interface: "redfish-virtual-media",
      inspect_interface: "agent",
      raid_interface: "agent",
    };
    const network_data = staticNetwork(uefi, ADDRESS);
    writeFileSync(
      file,
      JSON.stringify({ nodes: [{ ...entryOf(uefi), ...interfaces, network_data, automated_clean: false }] }),
    );
    await lab.baremetal("create", file);
    await move(uefi, "manage", "manageable");

    expect((await move(uefi, "inspect", "manageable")).properties).toMatchObject({
      memory_mb: 1024,
      cpu_arch: "x86_64",
    });
    expect(await inventoryOf(uefi.name)).toMatchObject({
      disks: uefi.disks.map((serial) => ({ serial })),
      interfaces: [{ mac_address: uefi.mac, ipv4_address: ADDRESS }],
      boot: { current_boot_mode: "uefi" },
    });
  });

  test("gets a software mirror from a manual clean", async () => {
    const mirror = { size_gb: "MAX", raid_level: "1", controller: "software" };
    await lab.baremetal(
      "node",
      "set",
      uefi.name,
      "--target-raid-config",
      JSON.stringify({ logical_disks: [mirror] }),
    );
    const node = await clean(
      "raid.delete_configuration",
      "deploy.erase_devices_metadata",
      "raid.create_configuration",
    );

    expect(node.raid_config.logical_disks).toMatchObject([mirror]);
    const [first, second] = arraysOnDisks();
    expect(first).toMatch(/^[0-9a-f-]{36}$/);
    expect(second).toBe(first);
  });

  test("is deployed onto the mirror, and boots from it", async () => {
    await lab.baremetal(
      ...["node", "set", uefi.name, "--property", 'root_device={"name": "/dev/md0"}'],
      ...pairs("--instance-info", {
        image_source: `${IMAGES_URL}/disk.raw`,
        image_checksum: `${IMAGES_URL}/SHA256SUMS`,
      }),
    );
    await move(uefi, "provide", "available");
    await lab.baremetal("node", "power", "off", uefi.name);
    await vi.waitUntil(async () => (await read(`nodes/${uefi.name}`)).power_state === "power off", PATIENTLY);
    await move(uefi, "deploy", "active");
    await vi.waitUntil(() => serialOf(uefi).includes("LAB-IMAGE uefi"), PATIENTLY);

    const [beforeImage] = serialOf(uefi).split("LAB-IMAGE");
    expect(beforeImage?.match(/applied the network_data.json on \/dev\/sr0/g)).toHaveLength(2);
    expect(beforeImage).not.toMatch(/PXEv4|iPXE|leased/);
  });

  test("boots the built ISO under BIOS, and has its mirror deleted", async () => {
    await move(uefi, "undeploy", "available");
    await move(uefi, "manage", "manageable");
    await lab.baremetal(
      ...["node", "set", uefi.name, "--property", "capabilities=boot_mode:bios"],
      ...["--driver-info", `deploy_iso=${IMAGES_URL}/ipa.iso`],
    );
    await lab.baremetal("node", "unset", uefi.name, "--network-data", "--property", "root_device");
    expect((await clean("raid.delete_configuration")).raid_config).toEqual({});
    expect(arraysOnDisks()).toEqual(["", ""]);
    expect(serialOf(uefi)).toContain("ramdisk: eth0 leased");
  });
});
