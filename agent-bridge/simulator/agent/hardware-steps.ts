/** What each step does to the machine. One that is not here only takes its time. */
import * as v from "valibot";
import { type AgentNode, type ControlPlane, raidConfig } from "./control-plane.ts";
import { AgentError } from "./errors.ts";
import type { AgentHost } from "./host.ts";
import { writeImage } from "./write-image.ts";

export const FIRMWARE_PASSWORD = "let-me-flash";

type Action = (host: AgentHost, node: AgentNode, args: unknown, api: ControlPlane) => unknown;

function buildRaid(host: AgentHost, given: unknown): unknown {
  if (!v.is(raidConfig, given) || !given.logical_disks.some(({ controller }) => controller === "software"))
    return {};
  if (given.logical_disks[0]?.raid_level !== "1")
    throw new AgentError(
      "SoftwareRAIDError",
      "Software RAID Configuration requires RAID-1 for the first logical disk",
    );
  if (host.hardware.raid || host.hardware.disk.state === "written")
    throw new AgentError(
      "SoftwareRAIDError",
      "Partitions detected on devices /dev/sda, /dev/sdb during RAID config",
    );
  host.change({ raid: given.logical_disks.map(({ raid_level }) => raid_level) });
  return given;
}

function deleteRaid(host: AgentHost): void {
  if (host.hardware.raid) host.change({ raid: undefined, disk: { state: "erased" } });
}

const erase: Action = (host) => host.change({ disk: { state: "erased" } });
const raiseVersion = (host: AgentHost) =>
  host.change({ vendorVersion: (host.hardware.vendorVersion ?? 0) + 1 });

export const ACTIONS: Record<string, Action> = {
  erase_devices_metadata: erase,
  erase_devices_express: erase,
  erase_devices(host, { driver_internal_info: info }) {
    const erasure = info?.agent_enable_ata_secure_erase === false ? "overwritten" : "secure";
    host.change({ disk: { state: "erased" }, erasure });
    return { "/dev/sda": null };
  },
  write_image: (host, node, args, api) => writeImage(host, api, node, args),
  // As a custom agent does, it brings its own system, and takes the user data from the node.
  install_coreos(host, { instance_info: { configdrive } }) {
    const configDrive = v.is(v.object({ user_data: v.string() }), configdrive)
      ? Buffer.from(configdrive.user_data)
      : undefined;
    host.change({ disk: { state: "written", device: "/dev/sda", sha256: "coreos", configDrive } });
  },
  create_configuration: (host, node) => buildRaid(host, node.target_raid_config),
  delete_configuration: deleteRaid,
  apply_configuration(host, _node, args) {
    const given = v.parse(
      v.object({ raid_config: v.unknown(), delete_existing: v.optional(v.boolean(), true) }),
      args,
    );
    if (given.delete_existing) deleteRaid(host);
    return buildRaid(host, given.raid_config);
  },
  update_firmware(host, _node, args) {
    const { password } = v.parse(v.object({ password: v.string() }), args);
    if (password !== FIRMWARE_PASSWORD) throw new Error(`flashtool --password ${password} exited with 1`);
    raiseVersion(host);
  },
  async flash_and_restart(host) {
    raiseVersion(host);
    await host.restart();
  },
};
