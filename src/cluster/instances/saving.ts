/** The only writes to instances, so that their claims and the change log always follow. */
import { eq, type SQL, sql } from "drizzle-orm";
import { sameJson } from "../../json.ts";
import { type Changes, recordEntry } from "../conventions/record.ts";
import { diskClaims } from "../disks/disk-schema.ts";
import { type Claim, claims, type Instance, instances, type Nic } from "./store.ts";

const nicClaims = ({ mac, ip, network, port }: Nic): Claim[] => [
  ["mac", mac],
  ...(ip && network && !port ? [[`ip/${network}`, ip] satisfies Claim] : []),
];

export const claimsOf = ({ nics, disks, network_port }: Instance): Claim[] => [
  ...nics.flatMap(nicClaims),
  ...disks.flatMap(diskClaims),
  ...(network_port === null ? [] : [["port", String(network_port)] satisfies Claim]),
];

const dropClaims = ({ uuid }: Instance): SQL => sql`delete from ${claims} where ${eq(claims.instance, uuid)}`;

const takeClaims = (instance: Instance): SQL =>
  sql`insert into ${claims} (pool, value, instance)
    select value ->> 0, value ->> 1, ${instance.uuid} from json_each(${JSON.stringify(claimsOf(instance))})`;

export const addInstance = (instance: Instance): Changes => ({
  writes: [instances.insert(instance), takeClaims(instance)],
  entries: [recordEntry("instance", "create", instance)],
});

/** `action` names the entry in the change log. */
export function saveInstance(before: Instance, values: Partial<Instance>, action = "update"): Changes {
  if (instances.changed(before, { ...before, ...values }).length === 0) return {};
  const { row, writes } = instances.update(before, values);
  const claimed = sameJson(claimsOf(before), claimsOf(row)) ? [] : [dropClaims(row), takeClaims(row)];
  return { writes: [...writes, ...claimed], entries: [recordEntry("instance", action, row)] };
}

export const dropInstance = (instance: Instance): Changes => ({
  writes: [dropClaims(instance), ...instances.remove(instance)],
  entries: [recordEntry("instance", "delete", instance)],
});
