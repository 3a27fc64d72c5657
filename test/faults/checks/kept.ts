/** The record holds what the ledger does, and nothing else. */
import { isDeepStrictEqual } from "node:util";
import { KINDS } from "../work/kinds.ts";

/** In the ledger's form. */
export async function readThings(run) {
  const things = {};
  for (const [kind, { list }] of Object.entries(KINDS)) {
    things[kind] = {};
    for (const view of await list(run)) things[kind][view.name] = [...(things[kind][view.name] ?? []), view];
  }
  return things;
}

function* differences({ ledger, things }) {
  for (const kind of Object.keys(KINDS)) {
    for (const name of Object.keys({ ...ledger[kind], ...things[kind] })) {
      const [wanted = [], found = []] = [ledger[kind][name], things[kind][name]];
      if (!isDeepStrictEqual(found, wanted))
        yield `The ${kind} ${name} should be ${JSON.stringify(wanted)}, and is ${JSON.stringify(found)}.`;
    }
  }
}

/** What a write that was not whole would leave. */
function* leftovers({ record, things }) {
  const owners = [...record.routers, ...record.floatingips, ...record.guests].map(
    ({ id, uuid }) => id ?? uuid,
  );
  for (const { id, description, device_id, device_owner } of record.ports) {
    const isOwned =
      things.port[description] || owners.includes(device_id) || device_owner === "network:distributed";
    if (!isOwned) yield `The port ${id} of "${device_owner}" belongs to nothing.`;
  }
  for (const { network_id, used_ips } of record["network-ip-availabilities"]) {
    const held = record.ports.flatMap((port) =>
      port.network_id === network_id ? port.fixed_ips : [],
    ).length;
    if (held !== used_ips)
      yield `The network ${network_id} counts ${used_ips} addresses, and its ports have ${held}.`;
  }
  for (const { uuid, name, allocation_uuid, instance_uuid } of record.nodes) {
    const holder = record.allocations.find(({ node_uuid }) => node_uuid === uuid)?.uuid ?? null;
    if (allocation_uuid !== holder || instance_uuid !== holder)
      yield `The node ${name} and its allocation disagree.`;
  }
}

export const kept = (evidence) => [...differences(evidence), ...leftovers(evidence)];
