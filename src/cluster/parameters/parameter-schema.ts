/** The parameters that the cluster gives defaults for, and that a group, node or instance may override. */
import type { DiskTemplate } from "../../bridges/protocol/disks.ts";
import type { Hypervisor } from "../../bridges/protocol/guests.ts";

export type ParameterValue = string | number | boolean;
export type Parameters = Record<string, ParameterValue>;

export const BACKEND_DEFAULTS = {
  minmem: 128,
  maxmem: 128,
  vcpus: 1,
  auto_balance: true,
  always_failover: false,
  spindle_use: 1,
};

export const NIC_DEFAULTS = { mode: "bridged", link: "br0", vlan: "" };

export const NODE_DEFAULTS = {
  oob_program: "",
  spindle_count: 1,
  exclusive_storage: false,
  ovs: false,
  ovs_name: "switch1",
  ovs_link: "",
  ssh_port: 22,
  cpu_speed: 1,
};

export type BackendParameters = typeof BACKEND_DEFAULTS;
export type NicParameters = typeof NIC_DEFAULTS;
export type NodeParameters = typeof NODE_DEFAULTS;
export type HypervisorParameters = Partial<Record<Hypervisor, Parameters>>;
export type DiskParameters = Partial<Record<DiskTemplate, Parameters>>;

export type InstanceSpec = Record<
  "memory-size" | "disk-size" | "disk-count" | "cpu-count" | "nic-count" | "spindle-use",
  number
>;

export interface InstancePolicy {
  minmax: { min: InstanceSpec; max: InstanceSpec }[];
  std: InstanceSpec;
  "spindle-ratio": number;
  "vcpu-ratio": number;
  "disk-templates": string[];
}

/** Wider than upstream's, which refuses an instance with no disk or no NIC. */
export const POLICY_DEFAULTS: InstancePolicy = {
  minmax: [
    {
      min: {
        "memory-size": 4,
        "disk-size": 0,
        "disk-count": 0,
        "cpu-count": 1,
        "nic-count": 0,
        "spindle-use": 0,
      },
      max: {
        "memory-size": 262144,
        "disk-size": 1048576,
        "disk-count": 16,
        "cpu-count": 64,
        "nic-count": 8,
        "spindle-use": 12,
      },
    },
  ],
  std: {
    "memory-size": 128,
    "disk-size": 1024,
    "disk-count": 1,
    "cpu-count": 1,
    "nic-count": 1,
    "spindle-use": 1,
  },
  "spindle-ratio": 32,
  "vcpu-ratio": 4,
  "disk-templates": ["diskless"],
};
