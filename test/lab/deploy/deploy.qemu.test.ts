/** The whole job, with nothing simulated but the BMCs: stock client, Worker, bridge, firmware and agent. */
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { IMAGES_URL, labLayout } from "../layout.ts";
import { MACHINES } from "../machines.ts";
import { type RunningLab, startLab } from "../running-lab.ts";

const MINUTE_MS = 60_000;
const WAIT_SECONDS = "900";
/** A line of the image's /init. */
const IMAGE_TEXT = "LAB-IMAGE $firmware";

const layout = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);
let lab: RunningLab;

beforeAll(async () => {
  lab = await startLab(layout);
  await lab.baremetal("create", layout.nodes);
}, 20 * MINUTE_MS);

afterAll(() => lab?.stop());

/** The client packs a directory into an ISO image itself. */
function configDriveImage(marker: string): string {
  const directory = join(layout.run, "config-drive");
  mkdirSync(join(directory, "openstack/latest"), { recursive: true });
  writeFileSync(join(directory, "openstack/latest/meta_data.json"), JSON.stringify({ marker }));
  return directory;
}

const configDriveJson = (marker: string) => JSON.stringify({ meta_data: { marker } });

const [bios, uefi] = MACHINES;

test.concurrent.for([
  { ...bios, image: "disk.raw", configDrive: configDriveImage, partition: "/dev/vda2" },
  { ...uefi, image: "disk.qcow2", configDrive: configDriveJson, partition: "/dev/vdb2" },
])(
  "a $bootMode machine over $driver boots $image with its config drive, and undeploy erases it",
  { timeout: 45 * MINUTE_MS },
  async ({ name, bootMode, disks, rootDisk, image, configDrive, partition }) => {
    const marker = randomUUID();
    const disksHolding = (text: string) =>
      disks.filter((disk) => readFileSync(layout.disk(disk)).includes(text));
    const show = async () => JSON.parse(await lab.baremetal("node", "show", name, "-f", "json"));
    const move = async (verb: string, state: string, ...options: string[]) => {
      const start = Date.now();
      await lab.baremetal("node", verb, name, ...options, "--wait", WAIT_SECONDS);
      expect(await show()).toMatchObject({ provision_state: state, last_error: null });
      console.log(`${name}: ${verb} took ${Math.round((Date.now() - start) / 1000)} s`);
    };

    expect((await show()).provision_state).toBe("enroll");
    await move("manage", "manageable");
    await move("provide", "available");

    const instanceInfo = [`image_source=${IMAGES_URL}/${image}`, `image_checksum=${IMAGES_URL}/SHA256SUMS`];
    await lab.baremetal("node", "set", name, ...instanceInfo.flatMap((pair) => ["--instance-info", pair]));
    await move("deploy", "active", "--config-drive", configDrive(marker));

    const greeting = await vi.waitUntil(
      () => /LAB-IMAGE .*(?=\r\n)/.exec(readFileSync(layout.serial(name), "utf8"))?.[0],
      {
        timeout: 5 * MINUTE_MS,
        interval: 1000,
      },
    );
    console.log(`${name}: ${greeting}`);
    expect(greeting).toContain(`LAB-IMAGE ${bootMode} ${partition} `);
    expect(greeting).toContain(marker);
    expect(disksHolding(IMAGE_TEXT)).toEqual([rootDisk]);
    expect(disksHolding(marker)).toEqual([rootDisk]);

    await move("undeploy", "available");
    expect(disksHolding(IMAGE_TEXT)).toEqual([]);
    expect(disksHolding(marker)).toEqual([]);
    expect((await show()).power_state).toBe("power off");
  },
);
