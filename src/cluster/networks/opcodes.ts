import * as v from "valibot";
import { saveNetwork } from "../config/saving.ts";
import { alreadyExists, execFailed, OpError, wrongInput, wrongState } from "../conventions/errors.ts";
import { recordEntry } from "../conventions/record.ts";
import { flag, maybe, nonEmpty } from "../conventions/scalars.ts";
import { groups } from "../groups/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { nodes } from "../nodes/store.ts";
import { checkTags } from "../tags/opcodes.ts";
import { addressesInUse, instancesOn } from "./addresses.ts";
import { address, checkGateway6, macPrefix, sizeProblem, subnet } from "./checks.ts";
import { findNetwork } from "./finding.ts";
import { Reservations } from "./reservations.ts";
import { type Network, networkNamed, networks } from "./store.ts";

const addresses = maybe(v.array(address(4)));

async function reserveForNodes(context: PlanContext, pool: Reservations): Promise<void> {
  for (const { name, primary_ip, secondary_ip } of await context.db.get(nodes.all())) {
    for (const ip of [primary_ip, secondary_ip])
      if (!pool.reserve(ip)) context.log(` - INFO: Reserved IP address of node '${name}' (${ip})`);
  }
}

export const addNetwork = defineOpcode({
  id: "OP_NETWORK_ADD",
  about: "network_name",
  params: {
    network_name: nonEmpty,
    network: subnet(4),
    gateway: maybe(address(4)),
    network6: maybe(subnet(6)),
    gateway6: maybe(address(6)),
    mac_prefix: maybe(nonEmpty),
    add_reserved_ips: addresses,
    conflicts_check: flag(true),
    tags: v.nullish(v.array(nonEmpty), () => []),
  },
  async plan(context, { network_name: name, ...given }) {
    const network = networks.build({
      uuid: crypto.randomUUID(),
      name,
      network: given.network,
      gateway: given.gateway ?? null,
      network6: given.network6 ?? null,
      gateway6: given.gateway6 ?? null,
      mac_prefix: given.mac_prefix ? macPrefix(given.mac_prefix) : null,
      tags: [...new Set(given.tags)],
    });
    const rival = await context.db.get(networkNamed(name));
    if (rival)
      throw alreadyExists(`Desired network name '${name}' already exists as a network (UUID: ${rival.uuid})`);
    checkTags(network.tags);
    checkGateway6(network);

    const pool = Reservations.ofNew(network.network);
    const problem = sizeProblem(network) ?? (network.gateway && pool.reserve(network.gateway));
    if (problem) throw execFailed(`Cannot create IP address pool for network '${name}': ${problem}`);
    if (given.conflicts_check) await reserveForNodes(context, pool);
    for (const ip of given.add_reserved_ips ?? []) {
      const refusal = pool.reserve(ip);
      if (refusal) throw execFailed(`Cannot reserve IP address '${ip}': ${refusal}`);
    }
    return {
      writes: [networks.insert({ ...network, reserved: pool.inOrder() })],
      entries: [recordEntry("network", "create", network)],
    };
  },
});

const orNone = (schema: v.GenericSchema<string>) => maybe(v.union([v.literal("none"), schema]));
const after = (current: string | null, given: string | undefined) =>
  given === "none" ? null : (given ?? current);

async function moveGateway(
  context: PlanContext,
  network: Network,
  pool: Reservations,
  gateway: string | null,
) {
  if (gateway && (await context.db.get(addressesInUse(network))).includes(gateway))
    throw wrongState(`Gateway IP address '${gateway}' is already reserved`);
  if (gateway === network.gateway) return context.log(` - WARNING: Gateway is already ${gateway ?? "None"}`);
  const problem = gateway && pool.reserve(gateway);
  if (problem) throw new OpError("AddressPoolError", problem);
  if (network.gateway) pool.release(network.gateway);
}

export const modifyNetwork = defineOpcode({
  id: "OP_NETWORK_SET_PARAMS",
  about: "network_name",
  params: {
    network_name: nonEmpty,
    gateway: orNone(address(4)),
    network6: orNone(subnet(6)),
    gateway6: orNone(address(6)),
    mac_prefix: maybe(nonEmpty),
    add_reserved_ips: addresses,
    remove_reserved_ips: addresses,
  },
  async plan(context, { add_reserved_ips: added = [], remove_reserved_ips: removed = [], ...given }) {
    if (given.gateway && added.length + removed.length > 0)
      throw wrongInput("Cannot modify gateway and reserved ips at once");
    const network = await findNetwork(context, given.network_name);
    const prefix = after(network.mac_prefix, given.mac_prefix);
    const changed = {
      ...network,
      gateway: after(network.gateway, given.gateway),
      network6: after(network.network6, given.network6),
      gateway6: after(network.gateway6, given.gateway6),
      mac_prefix: prefix && macPrefix(prefix),
    };
    checkGateway6(changed);

    const pool = new Reservations(network);
    const warn = (message: string) => context.log(` - WARNING: ${message}`);
    if (given.gateway) await moveGateway(context, network, pool, changed.gateway);
    for (const ip of added) {
      const problem = pool.reserve(ip);
      if (problem) warn(`Cannot reserve IP address ${ip}: ${problem}`);
    }
    if (removed.some((ip) => ip === network.gateway)) warn("Cannot unreserve Gateway's IP");
    for (const ip of removed.filter((each) => each !== network.gateway)) {
      const problem = pool.release(ip);
      if (problem) warn(`Cannot release IP address ${ip}: ${problem}`);
    }
    return saveNetwork(network, { ...changed, reserved: pool.inOrder() });
  },
});

export const renameNetwork = defineOpcode({
  id: "OP_NETWORK_RENAME",
  params: { network_name: nonEmpty, new_name: nonEmpty },
  async plan(context, { network_name, new_name: name }) {
    const network = await findNetwork(context, network_name);
    const rival = await context.db.get(networkNamed(name));
    if (rival)
      throw alreadyExists(`Desired new name '${name}' clashes with existing network (UUID: ${rival.uuid})`);
    return { ...saveNetwork(network, { name }), result: name };
  },
});

export const removeNetwork = defineOpcode({
  id: "OP_NETWORK_REMOVE",
  about: "network_name",
  params: { network_name: nonEmpty, force: flag(false) },
  async plan(context, { network_name }) {
    const network = await findNetwork(context, network_name);
    const [all, users] = await context.db.read(groups.all(), instancesOn(network));
    const connected = all
      .filter((group) => Object.hasOwn(group.networks, network.uuid))
      .map(({ name }) => name);
    if (connected.length > 0) {
      context.log(
        ` - WARNING: Network '${network_name}' is connected to the following node groups: ${connected.join(", ")}`,
      );
      throw wrongState("Network still connected");
    }
    // An instance's node may have left the group that was connected.
    if (users.length > 0)
      throw wrongState(`Network still in use by ${users.map(({ name }) => name).join(", ")}`);
    return { writes: networks.remove(network), entries: [recordEntry("network", "delete", network)] };
  },
});
