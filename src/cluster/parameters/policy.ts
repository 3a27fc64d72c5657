/** Whether an instance is within its group's instance policy. */
import type { Cluster } from "../config/store.ts";
import type { Group } from "../groups/store.ts";
import type { Instance } from "../instances/store.ts";
import { backendParameters, instancePolicy } from "./filled.ts";
import type { InstanceSpec } from "./parameter-schema.ts";

/** An instance will do, and so will one whose disks are only asked for yet. */
export type Measured = Pick<Instance, "beparams" | "disk_template"> & {
  disks: { size: number }[];
  nics: unknown[];
};

type Measure = [bound: keyof InstanceSpec, value: number, qualifier?: string];

export function policyViolations(cluster: Cluster, group: Group, instance: Measured): string[] {
  const { minmax, "disk-templates": allowed } = instancePolicy(cluster, group);
  const { maxmem, vcpus, spindle_use } = backendParameters(cluster, instance);
  const { disks, nics } = instance;
  const measures: Measure[] = [
    ["memory-size", maxmem],
    ["cpu-count", vcpus],
    ["nic-count", nics.length],
    ["spindle-use", spindle_use],
    ...disks.map(({ size }, index): Measure => ["disk-size", size, `/${index}`]),
  ];
  if (disks.length > 0) measures.push(["disk-count", disks.length]);

  const outOfEachRange = minmax.map(({ min, max }) =>
    measures
      .filter(([bound, value]) => value < min[bound] || value > max[bound])
      .map(
        ([bound, value, qualifier = ""]) =>
          `${bound}${qualifier} value ${value} is not in range [${min[bound]}, ${max[bound]}]`,
      ),
  );
  const [fewest = []] = outOfEachRange.sort((one, other) => one.length - other.length);
  const template = instance.disk_template;
  if (allowed.includes(template)) return fewest;
  const list = `${template === "diskless" ? "" : ":"} ${allowed.join(", ")}`;
  return [`Disk template ${template} is not allowed (allowed templates${list})`, ...fewest];
}
