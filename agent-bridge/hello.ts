/** What the bridge says that it can do. The control plane refuses work that needs a feature which is not listed. */

import manifest from "../package.json" with { type: "json" };
import { AGENT_STEPS_FEATURE } from "../src/bridges/protocol/agent-commands.ts";
import { BOOT_FEATURE } from "../src/bridges/protocol/boot-commands.ts";
import { HYPERVISOR_FEATURE } from "../src/bridges/protocol/hosts.ts";
import { INSPECTION_FEATURE } from "../src/bridges/protocol/inspection.ts";
import { OVN_FEATURE } from "../src/bridges/protocol/ovn.ts";
import { SWITCHES_FEATURE } from "../src/bridges/protocol/switch-commands.ts";
import { type Hello, PROTOCOL_VERSION } from "../src/bridges/protocol/tunnel.ts";
import type { BridgeConfig } from "./config.ts";
import { SITE_FEATURES } from "./site/site.ts";

export const VERSION = manifest.version;

export function helloFor(
  { hardware_types, netboot, ovn, switches, hypervisor }: BridgeConfig,
  url: string | undefined,
): Hello {
  const features = {
    ...SITE_FEATURES,
    [OVN_FEATURE]: ovn !== undefined,
    [AGENT_STEPS_FEATURE]: netboot !== undefined,
    [INSPECTION_FEATURE]: netboot !== undefined,
    [BOOT_FEATURE]: netboot !== undefined,
    [HYPERVISOR_FEATURE]: hypervisor !== undefined,
    "guest-console": hypervisor !== undefined,
    [SWITCHES_FEATURE]: switches !== undefined,
  };
  return {
    type: "hello",
    protocol: PROTOCOL_VERSION,
    software: VERSION,
    // To a bridge, a Dell is one more Redfish machine.
    hardwareTypes: [...new Set(hardware_types)].flatMap((type) =>
      type === "redfish" ? [type, "idrac"] : [type],
    ),
    netboot: netboot && { defaultRamdisk: netboot.ramdisk !== undefined, url },
    features: Object.entries(features).flatMap(([name, isOn]) => (isOn ? [name] : [])),
  };
}
