/** The DHCP options that send a machine to its bridge, under the names that upstream gives them. */
import type { CommandResult } from "../../bridges/protocol/commands.ts";
import type { Placement, Vif } from "../../network/interface.ts";

export type BootOptions = Pick<Placement, "dhcpOptions">;

const SCRIPT = "tag:ipxe,67";
const FIRMWARE_FILE = "tag:!ipxe,67";
/** Firmwares differ in where they look: the server's name, its address, or the packet's next server. */
const TFTP_SERVER = ["66", "150", "255"];

const option = (opt_name: string, opt_value: string | null) => ({
  opt_name,
  opt_value,
  ip_version: 4 as const,
});

export const bootOptions = ({ scriptUrl, tftp }: CommandResult<"netboot.locate">): BootOptions => ({
  dhcpOptions: [
    option(SCRIPT, scriptUrl),
    option(FIRMWARE_FILE, tftp?.file ?? null),
    ...TFTP_SERVER.map((name) => option(name, tftp?.address ?? null)),
  ],
});

/** A port that never had ours keeps its user's own. */
export const withoutBootOptions = ({ extra_dhcp_opts }: Vif["port"]): BootOptions =>
  extra_dhcp_opts.some(({ opt_name }) => opt_name === SCRIPT)
    ? { dhcpOptions: [SCRIPT, FIRMWARE_FILE, ...TFTP_SERVER].map((name) => option(name, null)) }
    : {};
