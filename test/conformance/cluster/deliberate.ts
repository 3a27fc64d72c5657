/** Where Rackwire means to answer differently. docs/cluster-compatibility.md explains each, under the same id. */
import {
  all,
  any,
  asking,
  type Matcher,
  place,
  rackwireHas,
  statuses,
  upstreamHas,
} from "../differential/matchers.ts";

export const deliberate: Record<string, Matcher> = {
  root: asking(/^GET \/$/),
  crashes: any(
    statuses("50[02]", "40[04]"),
    all(asking(/^PUT \/2\/query\/.*"name","none"/), statuses("500", "200")),
    all(asking(/\["remove",5,/), place(/^error$/)),
    all(asking(/"commit":true/), statuses("422", "200")),
  ),
  "regex-syntax": all(asking(/"=~",.*\\\\d/), place(/^body\.data$/)),
  "unknown-job": all(asking(/^GET \/2\/jobs\/999999$/), statuses("200", "404")),
  "trailing-slash": all(asking(/^GET \S+\/$/), statuses("404", "200")),
  "dry-run": all(asking(/"dry_run":true/), statuses("400", "200")),
  "opcode-defaults": all(place(/^body\.ops\.\S+\.(dry_run|debug_level)$/), upstreamHas(undefined)),
  "error-codes": ({ where, upstream, rackwire }) =>
    where === "error" && rackwire === `${upstream} wrong_input`,
  "one-node-group": all(asking(/"name":"placed"/), statuses("422", "200")),
  "master-address": all(
    asking(/^GET \/2\/networks\/lan$/),
    ({ where, upstream, rackwire }) =>
      ({
        "body.free_count": rackwire === Number(upstream) + 1,
        "body.reserved_count": rackwire === Number(upstream) - 1,
        "body.map": rackwire === String(upstream).replace(/^XX/, "X."),
        "body.external_reservations": rackwire === String(upstream).replace(" 192.0.2.1,", ""),
      })[where] ?? false,
  ),
  version: place(/^body\.(software|vcs)_version$/),
  "absent-features": any(
    place(/\.(hvparams\.(xen-\w+|chroot|lxc)|diskparams\.(blockdev|ext|gluster|rbd))$/),
    place(/^body\.(gluster_storage_dir$|enabled_data_collectors\.|data_collector_interval\.)/),
    all(asking(/"zeroing_image"/), statuses("200", "422")),
  ),
  defaults: all(place(/\.(kvm\.kernel_path|drbd\.metavg)$/), rackwireHas("")),
  "master-title": all(asking(/^PUT \/2\/nodes\/node1\/role/), statuses("422", "200")),
};
