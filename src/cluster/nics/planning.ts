/** Turns the NICs that a user asks for into those of an instance. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { isAmong } from "../../resources/page.ts";
import { refused, unknownEntity, wrongInput } from "../conventions/errors.ts";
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
});

export type NicRequest = v.InferOutput<typeof nicRequest>;

export interface NicSetting {
  /** That of the instance's primary node. */
  group: Group;
  /** The instance's other NICs. */
  siblings: Nic[];
  conflictsCheck: boolean;
}

const MAC_TRIES = 16;

const unlessNone = (value: string | undefined) => (value?.toLowerCase() === "none" ? undefined : value);

export function checkDeviceName(kind: "NIC" | "disk", name: string, others: (string | null)[]): void {
  if (/^\s*[-+]?\d+\s*$/.test(name))
    throw wrongInput(`Invalid name '${name}'. Purely numeric ${kind} names are not allowed`);
  if (others.includes(name)) throw refused("resource_not_unique", `${kind} name '${name}' already used`);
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

async function findNetwork(context: PlanContext, name: string, request: NicRequest): Promise<Network> {
  if (request.mode !== undefined || (request.link ?? request.bridge) !== undefined)
    throw wrongInput("If network is given, no mode or link is allowed to be passed");
  const network = await context.db.get(networkNamed(name));
  if (!network) throw unknownEntity(`Network '${name}' not found`);
  return network;
}

function inheritedParameters({ group }: NicSetting, network: Network): Nic["nicparams"] {
  const parameters = group.networks[network.uuid];
  if (parameters) return parameters;
  throw wrongInput(
    `No netparams found for network ${network.name}. Probably not connected to the group ${group.name}`,
  );
}

async function takeIp(
  context: PlanContext,
  wanted: string,
  network: Network | undefined,
  setting: NicSetting,
) {
  const word = wanted.toLowerCase();
  if (word === "auto") throw wrongInput("IP address set to auto but the name checks are not enabled");
  if (word === "pool" && !network) throw wrongInput("if ip=pool, parameter network must be passed too");
  if (word !== "pool" && !v.is(v.pipe(v.string(), v.ip()), wanted))
    throw wrongInput(`Invalid IP address '${wanted}'`);
  const { group, siblings, conflictsCheck } = setting;
  if (network) {
    const alsoTaken = siblings.flatMap((nic) => (nic.network === network.uuid && nic.ip ? [nic.ip] : []));
    return takeAddress(context, network, word, { conflictsCheck, alsoTaken });
  }
  if (conflictsCheck) await refuseConflictingAddress(context, group, word);
  return word;
}

export async function planNic(context: PlanContext, request: NicRequest, setting: NicSetting): Promise<Nic> {
  const { cluster } = context;
  const [name, networkName, wantedIp] = [request.name, request.network, request.ip].map(unlessNone);
  const others = setting.siblings.flatMap((nic) => [nic.name, nic.uuid]);
  if (name !== undefined) checkDeviceName("NIC", name, others);
  const network = networkName === undefined ? undefined : await findNetwork(context, networkName, request);
  const given = Object.entries({
    mode: request.mode,
    link: request.link ?? request.bridge,
    vlan: request.vlan,
  });
  const nicparams = network
    ? inheritedParameters(setting, network)
    : nicOverrides(cluster, {}, Object.fromEntries(given.filter(([, value]) => value)));
  const ip = wantedIp === undefined ? null : await takeIp(context, wantedIp, network, setting);
  if (nicParameters(cluster, { nicparams }).mode === "routed" && !ip && !network)
    throw wrongInput("Routed nic mode requires an ip address if not attached to a network");
  const prefix = network?.mac_prefix ?? cluster.params.mac_prefix;
  const mac = await takeMac(context, request.mac ?? "auto", prefix, setting.siblings);
  return {
    uuid: crypto.randomUUID(),
    name: name ?? null,
    mac,
    ip,
    network: network?.uuid ?? null,
    nicparams,
  };
}
