/** Debian with the real cloud-init, installed by the built-in OS. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clusterOf } from "../../support/cluster.ts";
import { subnetOf } from "../../support/routing.ts";
import { openGroup } from "../../support/trace.ts";
import { buildCloudImage } from "../images.ts";
import { labLayout } from "../layout.ts";
import { useCloud } from "../ovn/cloud.ts";
import { until } from "../ovn/processes.ts";
import { Host } from "./hosts.ts";

const MINUTE_MS = 60_000;
const cloud = useCloud({ hv1: {} });

test("cloud-init takes its key, user data and address", { timeout: 30 * MINUTE_MS }, async ({
  onTestFinished,
}) => {
  const { images } = labLayout(process.env.RACKWIRE_LAB_DIR);
  const [files, key] = ["files", "key"].map((name) => join(cloud.central.folder, name));
  for (const folder of [images, files]) mkdirSync(folder, { recursive: true });
  const built = buildCloudImage(images);
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const host = new Host(cloud, "hv1");
  onTestFinished(() => host.stop());
  await host.join(
    { address: "127.0.0.1", file_storage_paths: [files] },
    { image_sources: [`file://${built}/`] },
  );

  // With no DHCP, only the network data can give the guest its address.
  const subnet = await subnetOf(cloud.admin, "10.0.0.0/24");
  const security_groups = [(await openGroup(cloud.admin)).id];
  const neighbour = await cloud.boot(cloud.admin, "neighbour", subnet, "hv1", { security_groups });
  await cloud.admin.update("subnets", subnet.id, { enable_dhcp: false });
  const cluster = clusterOf(cloud.rackwire);
  await cluster.run("PUT", "/2/modify", { enabled_hypervisors: ["kvm", "fake"], file_storage_dir: files });
  await cluster.create("web", {
    ...{ os_type: "cloud-image", pnode: "hv1", disk_template: "file", disks: [{ size: "2G" }] },
    ...{ beparams: { memory: 512 }, hvparams: { kvm_flag: "disabled", vnet_hdr: false } },
    nics: [{ network: subnet.network_id, ip: "10.0.0.77", security_groups }],
    osparams: { image_url: `file://${built}/debian.raw`, ssh_keys: readFileSync(`${key}.pub`, "utf8") },
    osparams_private: { user_data: "#cloud-config\nbootcmd: [echo hello >/run/greeting]\n" },
  });

  const options = [
    "BatchMode=yes",
    "ConnectTimeout=20",
    "StrictHostKeyChecking=no",
    "UserKnownHostsFile=/dev/null",
  ];
  const ssh = ["ssh", "-F", "none", "-i", key, ...options.map((each) => `-o${each}`), "debian@10.0.0.77"];
  const ask = () => neighbour.namespace.run(...ssh, "hostname; cat /run/greeting");
  expect(await until("the guest accepts the key", ask, 15 * MINUTE_MS)).toBe("web\nhello");
});
