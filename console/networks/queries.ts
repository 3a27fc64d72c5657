/** The network API's lists, each with the events that outdate it. */
import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { hasStatus } from "../api/errors.ts";
import { useList } from "../api/queries.ts";
import { useSession } from "../session/store.ts";
import { countPooled } from "./address-use.ts";
import {
  type Availability,
  addressesOf,
  type FloatingIp,
  grouped,
  type Network,
  nameOf,
  type PortBrief,
  type Router,
  type SecurityGroup,
  type Subnet,
} from "./resources.ts";

/** Sharing makes a network, and its subnets, appear to another project. */
export const NETWORK_EVENTS = ["network.*", "subnet.*", "rbac_policy.*"];
export const PORT_EVENTS = ["port.*", "router.*", "network.delete.end", "subnet.delete.end"];
export const GROUP_EVENTS = ["security_group.*", "security_group_rule.*", "rbac_policy.*"];

const BRIEF_FIELDS: (keyof PortBrief)[] = [
  "id",
  "name",
  "project_id",
  "network_id",
  "status",
  "admin_state_up",
  "device_id",
  "device_owner",
  "fixed_ips",
];

/** A list's values are alternatives. */
type Filters = Record<string, string | string[] | undefined>;

function filtered(collection: string, filters: Filters): string {
  const pairs = Object.entries(filters).flatMap(([name, values = []]) =>
    [values].flat().map((value) => [name, value]),
  );
  return `/v2.0/${collection}?${new URLSearchParams(pairs)}`;
}

const briefPorts = (filters: Filters) => filtered("ports", { ...filters, fields: BRIEF_FIELDS });

export const useNetworks = () =>
  useList<Network>("/v2.0/networks?sort_key=name&sort_dir=asc", "networks", { live: NETWORK_EVENTS });

export const useSubnets = (filters: Filters = {}) =>
  useList<Subnet>(filtered("subnets", filters), "subnets", { live: NETWORK_EVENTS });

export const usePorts = (filters: Filters = {}) =>
  useList<PortBrief>(briefPorts(filters), "ports", { live: PORT_EVENTS });

export const useRouters = () =>
  useList<Router>("/v2.0/routers?sort_key=name&sort_dir=asc", "routers", { live: ["router.*"] });

export const useFloatingIps = (filters: Filters = {}) =>
  useList<FloatingIp>(filtered("floatingips", filters), "floatingips", {
    live: ["floatingip.*", "port_forwarding.*", "port.*"],
  });

export const useSecurityGroups = () =>
  useList<SecurityGroup>("/v2.0/security-groups?sort_key=name&sort_dir=asc", "security_groups", {
    live: GROUP_EVENTS,
  });

/** A function from an id to the name of one of these, or to the start of an id that cannot be seen. */
export const namer = (known: { id: string; name: string }[] | undefined) => {
  const names = new Map(known?.map(({ id, name }) => [id, name]));
  return (id: string) => nameOf({ id, name: names.get(id) ?? "" });
};

export interface Held {
  of(subnet: Subnet): number;
  /** It counts only the caller's ports, which on another project's network are not all of them. */
  isPartial: boolean;
}

/** How many addresses each subnet has given out. Only admins may ask the API, so others count their ports. */
export function useHeld(networkId?: string) {
  const { isSystem, isAdmin } = useSession();
  return useQuery({
    queryKey: ["held addresses", networkId],
    meta: { live: [...NETWORK_EVENTS, ...PORT_EVENTS, "floatingip.*"] },
    async queryFn({ signal }): Promise<Held> {
      const filters = { network_id: networkId };
      const path = filtered("network-ip-availabilities", filters);
      const networks =
        isSystem || isAdmin
          ? await api
              .list<Availability>(path, "network_ip_availabilities", { signal })
              .catch((error) => (hasStatus(error, 403) ? [] : Promise.reject(error)))
          : [];
      const subnets = networks.flatMap((each) => each.subnet_ip_availability);
      const counts = new Map(
        subnets.map((each) => [each.subnet_id, each.ip_availability_details.used_ips_in_allocation_pool]),
      );
      if (networks.length > 0) return { of: ({ id }) => counts.get(id) ?? 0, isPartial: false };
      const ports = await api.list<PortBrief>(briefPorts(filters), "ports", { signal });
      const heldIn = grouped(
        ports.flatMap((port) => port.fixed_ips),
        (ip) => ip.subnet_id,
      );
      return {
        of: (subnet) => countPooled(subnet, addressesOf({ fixed_ips: heldIn(subnet.id) })),
        isPartial: true,
      };
    },
  });
}

/** What the default policy allows, so that pages offer nothing that it would refuse. The server decides. */
export function useRights() {
  const { isAdmin, canWrite, project } = useSession();
  return {
    mayCreate: isAdmin || (canWrite && project !== null),
    mayChange: ({ project_id }: { project_id: string }) =>
      isAdmin || (canWrite && project?.id === project_id),
  };
}
