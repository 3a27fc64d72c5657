/** Which segments of a routed network a port's host is on. It follows from the chassis, so nothing is stored. */
import { isAmong } from "../../resources/page.ts";
import { agents } from "../agents/store.ts";
import type { Batch } from "../conventions/definition.ts";
import { machineSegments } from "../machines/binding.ts";
import { readChassis } from "../ovn/chassis.ts";
import type { Subnet } from "../subnets/store.ts";
import type { Applicant, Reach } from "./wishes.ts";

export async function readReach(batch: Batch, applicants: Applicant[], subnets: Subnet[]): Promise<Reach> {
  const hosts = applicants.flatMap((port) => port.host_id || []);
  const routed = subnets.filter((subnet) => subnet.segment_id !== null);
  if (hosts.length === 0 || routed.length === 0) return () => false;
  const { chassis, segmentsOf } = await readChassis(
    batch,
    isAmong(agents.table.host, [...new Set(hosts)]),
    routed.map((subnet) => subnet.network_id),
  );
  return ({ network_id, host_id, vnic_type, profile }, id) => {
    const segment = segmentsOf(network_id).find((each) => each.uuid === id);
    const name = segment?.physical_network;
    if (!name || !host_id) return false;
    if (vnic_type === "baremetal") return machineSegments(profile, [segment]).length > 0;
    return chassis.some((each) => each.host === host_id && each.physical_networks.includes(name));
  };
}
