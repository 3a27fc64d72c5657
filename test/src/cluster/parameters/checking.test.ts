import { expect, test } from "vitest";
import { CLUSTER_DEFAULTS } from "../../../../src/cluster/config/config-schema.ts";
import {
  backendOverrides,
  hypervisorOverrides,
  nicOverrides,
} from "../../../../src/cluster/parameters/checking.ts";
import { nodeOverrides } from "../../../../src/cluster/parameters/host-parameters.ts";
import { policyViolations } from "../../../../src/cluster/parameters/policy.ts";
import { clusterPolicy } from "../../../../src/cluster/parameters/policy-changes.ts";

const cluster = { params: CLUSTER_DEFAULTS };
const spec = (changes) => ({ ...CLUSTER_DEFAULTS.ipolicy.std, ...changes });

test.each([
  [{ memory: "1.5G" }, { vcpus: 2, minmem: 1536, maxmem: 1536 }],
  [{ maxmem: 129 }, { vcpus: 2, maxmem: 132 }],
  [
    { vcpus: " 4", auto_balance: "False" },
    { vcpus: 4, auto_balance: false },
  ],
  [{ vcpus: "default" }, {}],
])("backend parameters %j become %j", (given, overrides) => {
  expect(backendOverrides(cluster, { vcpus: 2 }, given)).toEqual(overrides);
});

test.each([
  [() => backendOverrides(cluster, {}, { constructor: 1 }), "Unknown parameter 'constructor'"],
  [() => backendOverrides(cluster, {}, { maxmem: "1x" }), "Unknown unit: x"],
  [() => backendOverrides(cluster, {}, { vcpus: [1] }), "not a valid integer"],
  [() => backendOverrides(cluster, {}, { vcpus: 0 }), "at least one virtual CPU"],
  [() => nicOverrides(cluster, {}, { link: "" }), "Missing bridged NIC link"],
  [() => nicOverrides(cluster, {}, { link: "-br0" }), "Invalid NIC link"],
  [() => nicOverrides(cluster, {}, { vlan: "1,2" }), "VLAN parameter is invalid"],
  [() => hypervisorOverrides("fake", {}, { migration_mode: "live" }, "instance"), "are global"],
  [() => nodeOverrides({}, { oob_program: "/bin/oob" }), "does not support the node parameter 'oob_program'"],
  [() => clusterPolicy(cluster, { minmax: [{ min: spec() }] }), "Missing instance specification: max"],
  [
    () => clusterPolicy(cluster, { minmax: [{ min: spec({ "cpu-count": 2 }), max: spec() }] }),
    "cpu-count: 2/1",
  ],
  [() => clusterPolicy(cluster, { std: { "cpu-count": 99 } }), "Invalid std specifications"],
  [() => clusterPolicy(cluster, { minmax: [] }), "Can't unset"],
])("a bad change is refused: %#", (change, message) => {
  expect(change).toThrow(message);
});

test("an instance must fit one of a policy's ranges, and the nearest is reported", () => {
  const range = (low, high, cpus) => ({
    min: spec({ "memory-size": low, "cpu-count": cpus }),
    max: spec({ "memory-size": high, "cpu-count": cpus }),
  });
  const group = { ipolicy: { minmax: [range(128, 256, 1), range(1024, 2048, 4)] } };
  const judge = (beparams) =>
    policyViolations(cluster, group, { beparams, disk_template: "diskless", disks: [], nics: [{}] });
  expect(judge({ maxmem: 2048, vcpus: 4 })).toEqual([]);
  expect(judge({ maxmem: 512, vcpus: 4 })).toEqual(["memory-size value 512 is not in range [1024, 2048]"]);
});
