import type { Cluster } from "../config/store.ts";
import type { Instance } from "../instances/store.ts";
import { hypervisorParameters } from "../parameters/filled.ts";
import type { InstanceItem } from "./instance-reading.ts";

/** Whether a guest that powers itself off counts as stopped by its user, and not as fallen. */
export const mayStopItself = (cluster: Cluster, instance: Instance) =>
  cluster.params.enabled_user_shutdown &&
  (instance.hypervisor !== "kvm" || hypervisorParameters(cluster, instance).user_shutdown === true);

function statusWithoutGuest({ cluster, instance }: InstanceItem) {
  if (instance.admin_state === "offline") return "ADMIN_offline";
  if (instance.admin_state === "up") return "ERROR_down";
  const byUser = instance.admin_state_source === "user" && cluster.params.enabled_user_shutdown;
  return byUser ? "USER_down" : "ADMIN_down";
}

export function statusOf(item: InstanceItem) {
  const { cluster, instance, primary, seen } = item;
  if (primary.node.offline) return "ERROR_nodeoffline";
  if (!seen) return primary.silence ? "ERROR_nodedown" : statusWithoutGuest(item);
  if (seen.node !== instance.primary_node && seen.node !== instance.target_node) return "ERROR_wrongnode";
  const isUp = instance.admin_state === "up";
  if (seen.state !== "userdown") return isUp ? "running" : "ERROR_up";
  if (!isUp) return statusWithoutGuest(item);
  return mayStopItself(cluster, instance) ? "USER_down" : "ERROR_down";
}
