/** Turns the NICs that a user asks for into those of an instance. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { findNetworks } from "../../network/interface.ts";
import { isAmong } from "../../resources/page.ts";
import { refused, unknownEntity, wrongInput, wrongState } from "../conventions/errors.ts";
import { maybe } from "../conventions/scalars.ts";
import type { Group } from "../groups/store.ts";
import { claims, type Nic } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { refuseConflictingAddress, takeAddress } from "../networks/addresses.ts";
import { type Network, networkNamed } from "../networks/store.ts";
import { nicOverrides } from "../parameters/checking.ts";
import { nicParameters } from "../parameters/filled.ts";

const text = maybe(v.string());

export const nicRequest = v.strictObject({
  name: text,
  mac: text,
  ip: text,
  network: text,
  mode: text,
  link: text,
  vlan: text,
  /** The old name of `link`. */
  bridge: text,
  /** Rackwire's own, for a NIC on a Neutron network. */
  security_groups: maybe(v.pipe(v.array(v.string()), v.maxLength(64))),
});

export type NicRequest = v.InferOutput<typeof nicRequest>;

export interface NicSetting {
  /** That of the instance's primary node. */
  group: Group;
  /** The instance's other NICs. */
  siblings: Nic[];
  conflictsCheck: boolean;
  /** The address of the instance's name, if that was checked. */
  ownAddress?: string | undefined;
}

export interface PlannedNic extends Nic {
  /** What `plugNics` is to make of its Neutron port. */
  portWish?: { network: string; ip: string | undefined; securityGroups: string[] | undefined };
}

export const MOST_NICS = 8;

const MAC_TRIES = 16;

/** A name must not be taken for an index or a uuid. */
function checkName(name: string, siblings: Nic[]): void {
  if (/^\s*[-+]?\d+\s*$/.test(name))
    throw wrongInput(`Invalid name '${name}'. Purely numeric NIC names are not allowed`);
  if (name.length > 255 || /\p{Cc}/u.test(name))
    throw wrongInput("A NIC's name has at most 255 characters, and no control character");
  if (siblings.some((nic) => nic.name === name || nic.uuid === name))
    throw refused("resource_not_unique", `NIC name '${name}' already used`);
}

function randomMac(prefix: string): string {
  const octets = [...crypto.getRandomValues(new Uint8Array(3))];
  return [prefix, ...octets.map((octet) => octet.toString(16).padStart(2, "0"))].join(":");
}

async function takeMac(
  context: PlanContext,
  given: string,
  prefix: string,
  siblings: Nic[],
): Promise<string> {
  const isChosen = given !== "auto" && given !== "generate";
  if (isChosen && !/^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/i.test(given))
    throw wrongInput(`Invalid MAC address '${given}'`);
  const wanted = isChosen
    ? [given.toLowerCase()]
    : Array.from({ length: MAC_TRIES }, () => randomMac(prefix));
  const taken = await context.db.get({
    statement: sql`select value from ${claims} where pool = 'mac' and ${isAmong(claims.value, wanted)}`,
    decode: (rows) => [...rows.map((row) => row.value), ...siblings.map((nic) => nic.mac)],
  });
  const free = wanted.find((mac) => !taken.includes(mac));
  if (free) return free;
  throw isChosen
    ? refused("resource_not_unique", `MAC address ${wanted[0]} already in use in cluster`)
    : refused("insufficient_resources", `Can't generate a unique MAC address that begins with ${prefix}`);
}

/** A Ganeti network or, if none has the name, the id of a Neutron one. */
async function findNetwork(context: PlanContext, name: string): Promise<Network | string> {
  const pool = await context.db.get(networkNamed(name));
  if (pool) return pool;
  const [found, ...others] = await findNetworks(context.db, name, null);
  if (!found) throw unknownEntity(`Network '${name}' not found`);
  if (others.length > 0) throw wrongInput(`Several Neutron networks are named '${name}'. Give an id.`);
  return found.network.uuid;
}

function inheritedParameters({ group }: NicSetting, network: Network): Nic["nicparams"] {
  const parameters = group.networks[network.uuid];
  if (parameters) return parameters;
  throw wrongInput(
    `No netparams found for network ${network.name}. Probably not connected to the group ${group.name}`,
  );
}

/** An address, or `pool`. */
function wantedAddress(given: string, { ownAddress }: NicSetting): string {
  const word = given.toLowerCase();
  if (word === "pool" || v.is(v.pipe(v.string(), v.ip()), word)) return word;
  if (word !== "auto") throw wrongInput(`Invalid IP address '${given}'`);
  if (!ownAddress) throw wrongInput("IP address set to auto but the name checks are not enabled");
  return ownAddress;
}

async function takeIp(
  context: PlanContext,
  wanted: string,
  network: Network | undefined,
  setting: NicSetting,
) {
  const { group, siblings, conflictsCheck } = setting;
  if (network) {
    const alsoTaken = siblings.flatMap((nic) => (nic.network === network.uuid && nic.ip ? [nic.ip] : []));
    return takeAddress(context, network, wanted, { conflictsCheck, alsoTaken });
  }
  if (wanted === "pool") throw wrongInput("if ip=pool, parameter network must be passed too");
  if (conflictsCheck) await refuseConflictingAddress(context, group, wanted);
  return wanted;
}

/** `none` takes a value away, and one that is not given stays as it was. */
const updated = (given: string | undefined, former: string | null | undefined) =>
  given === undefined ? (former ?? undefined) : given.toLowerCase() === "none" ? undefined : given;

type Attachment = Pick<PlannedNic, "ip" | "network" | "nicparams" | "port" | "portWish">;

function onNeutron(
  network: string,
  request: NicRequest,
  setting: NicSetting,
  former: Nic | undefined,
): Attachment {
  if (request.vlan) throw wrongInput("A NIC on a Neutron network cannot have a VLAN of its own");
  const wanted = request.ip === undefined ? "pool" : wantedAddress(request.ip, setting);
  const portWish = {
    network,
    ip: wanted === "pool" ? undefined : wanted,
    securityGroups: request.security_groups,
  };
  const kept = former?.port !== undefined &&
    former.network === network && { port: former.port, ip: former.ip };
  return { ip: null, network, nicparams: { mode: "openvswitch", link: "br-int" }, portWish, ...kept };
}

async function onLink(
  context: PlanContext,
  network: Network | undefined,
  request: NicRequest,
  setting: NicSetting,
  former: Nic | undefined,
): Promise<Attachment> {
  const { cluster } = context;
  if (request.security_groups) throw wrongInput("Only a NIC on a Neutron network can have security groups");
  const before = former?.port ? undefined : former;
  const given = Object.entries({
    mode: request.mode,
    link: request.link ?? request.bridge,
    vlan: request.vlan,
  });
  const nicparams = network
    ? inheritedParameters(setting, network)
    : nicOverrides(
        cluster,
        before?.nicparams ?? {},
        Object.fromEntries(given.filter(([, value]) => value !== undefined)),
      );
  const uuid = network?.uuid ?? null;
  const wanted = updated(request.ip, before?.ip);
  const isKept = wanted === undefined || (wanted === before?.ip && uuid === before.network);
  const ip = isKept
    ? (wanted ?? null)
    : await takeIp(context, wantedAddress(wanted, setting), network, setting);
  if (nicParameters(cluster, { nicparams }).mode === "routed" && !ip && !network)
    throw wrongInput("Routed nic mode requires an ip address if not attached to a network");
  return { ip, network: uuid, nicparams };
}

/** A new NIC, or `former` as the request changes it. */
export async function planNic(
  context: PlanContext,
  request: NicRequest,
  setting: NicSetting,
  former?: Nic,
): Promise<PlannedNic> {
  if (setting.siblings.length >= MOST_NICS)
    throw wrongState(`Instance has too many network interfaces (${MOST_NICS}), cannot add more`);
  const name = updated(request.name, former?.name);
  if (name !== undefined) checkName(name, setting.siblings);
  const networkName = updated(request.network, former?.network);
  if (networkName !== undefined && (request.mode ?? request.link ?? request.bridge) !== undefined)
    throw wrongInput("If network is given, no mode or link is allowed to be passed");
  const network = networkName === undefined ? undefined : await findNetwork(context, networkName);
  const attachment =
    typeof network === "string"
      ? onNeutron(network, request, setting, former)
      : await onLink(context, network, request, setting, former);

  if (former && request.mac === "auto")
    throw wrongInput("'auto' is not a valid MAC address when modifying an existing NIC");
  const ownPrefix = typeof network === "object" ? network.mac_prefix : null;
  const isMisfit =
    ownPrefix !== null && attachment.network !== former?.network && !former?.mac.startsWith(ownPrefix);
  const wanted = request.mac?.toLowerCase() ?? (former && !isMisfit ? former.mac : "auto");
  const prefix = ownPrefix ?? context.cluster.params.mac_prefix;
  const mac = wanted === former?.mac ? wanted : await takeMac(context, wanted, prefix, setting.siblings);
  return { uuid: former?.uuid ?? crypto.randomUUID(), name: name ?? null, mac, ...attachment };
}
