/** Where Rackwire means to answer differently. docs/cluster-compatibility.md explains each, under the same id. */
import { all, any, asking, type Matcher, place, rackwireHas, statuses } from "../differential/matchers.ts";

export const deliberate: Record<string, Matcher> = {
  root: asking(/^GET \/$/),
  crashes: statuses("500", "40[04]"),
  version: place(/^body\.(software|vcs)_version$/),
  "absent-features": any(
    place(/^body\.(\d+\.)?(hvparams\.(xen-\w+|chroot|lxc)|diskparams\.(blockdev|ext|gluster|rbd))$/),
    place(/^body\.(gluster_storage_dir$|enabled_data_collectors\.|data_collector_interval\.)/),
    all(asking(/"zeroing_image"/), statuses("200", "422")),
  ),
  defaults: all(place(/\.(kvm\.kernel_path|drbd\.metavg)$/), rackwireHas("")),
  "master-title": all(asking(/^PUT \/2\/nodes\/node1\/role/), statuses("422", "200")),
};
