/** All that the rest of Rackwire may use of networks. */

export { cidrHolds, cidrOf, formatCidr, parseCidr } from "./addresses/cidr.ts";
export { formatIp, parseIp } from "./addresses/ip.ts";
export { ownSession } from "./dispatch.ts";
export { creationEntries, networkEvents, portSubject } from "./events.ts";
export { neutronImporter } from "./importing/importer.ts";
export { machineSegments, physicalNetworksOf } from "./machines/binding.ts";
export { type Placement, type PortChanges, planPorts, requireAttachable } from "./machines/changes.ts";
export { planGuestPorts } from "./machines/guest-ports.ts";
export {
  addressAndMask,
  findNetworks,
  networkNames,
  readVifs,
  stillExist,
  type Vif,
} from "./machines/reading.ts";
export { markPlugs, plugsOfNode, type SwitchPlug, switchPlugs } from "./machines/store.ts";
export { rememberPruned } from "./ovn/mark.ts";
export { continueReview } from "./ovn/review.ts";
export { acceptPlan, syncPlan, syncStatus } from "./ovn/status.ts";
export { renewTallies } from "./quotas/tallies.ts";
