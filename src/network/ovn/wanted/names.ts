/** Neutron's names for OVN's rows, and the small forms that they share. */
import type { RowKey } from "../../../bridges/protocol/ovn.ts";

export const neutronName = (id: string): string => `neutron-${id}`;
export const routerPortName = (port: string): string => `lrp-${port}`;
/** A match can refer only to a name without dashes. */
export const portGroupName = (group: string): string => `pg_${group.replaceAll("-", "_")}`;
export const addressSetName = (group: string, family: string): string =>
  `ag_${group.replaceAll("-", "_")}_${family}`;

export const switchOf = (network: string): RowKey => ({ table: "Logical_Switch", key: neutronName(network) });
export const routerOf = (router: string): RowKey => ({ table: "Logical_Router", key: neutronName(router) });
export const switchPortOf = (port: string): RowKey => ({ table: "Logical_Switch_Port", key: port });
export const portGroup = (name: string): RowKey => ({ table: "Port_Group", key: name });

export type Texts = Record<string, string>;

/** ovn-northd copies the request to `tag`, but leaves a `tag` that has no request, so both are held. */
export const vlanTag = (tag: number | null): Record<string, number> => (tag ? { tag_request: tag, tag } : {});

/** A map column, without the keys that have no value. */
export function texts(values: Record<string, string | number | boolean | null | undefined>): Texts {
  const map: Texts = {};
  for (const [key, value] of Object.entries(values)) {
    if (value !== null && value !== undefined) map[key] = String(value);
  }
  return map;
}
