/**
 * The things that clients write. `list` gives a view of each that has the name, or with no name of all that the run
 * has made. A view has only what its own client's writes change. `told` finds the views in a write's answer.
 */
import { Violation } from "../tally.ts";

export const PREFIX = "run-";
export const NOTICE_BOARD = `${PREFIX}board`;
export const isUnfinished = ({ status }) => !["success", "error", "canceled"].includes(status);

export const isAtRest = (node) =>
  node.reservation === null && node.target_power_state === null && node.target_provision_state === null;

const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));
const byId = (one, other) => String(one.id).localeCompare(other.id);
const named = (views, name) =>
  views.filter((view) => (name ? view.name === name : view.name?.startsWith(PREFIX))).sort(byId);

/** Every resource has a description, so that is the name. Its own name is free to change, as `label`. */
function neutron(path, ...fields) {
  const views = (body) =>
    [body[Object.keys(body)[0]]]
      .flat()
      .map((each) => ({ ...pick(each, ["id", ...fields]), name: each.description, label: each.name }));
  return {
    list: async ({ api }, name) =>
      named(views(await api.read(`/v2.0/${path}${name ? `?description=${name}` : ""}`)), name),
    told: (body) => named(views(body)),
  };
}

/** Bare metal shows one by its name, and lists with detail. */
async function ironic({ api }, path, name, listed = `${path}/detail`) {
  if (name) return [(await api.read(`/v1/${path}/${name}`)) ?? []].flat();
  return named((await api.read(`/v1/${listed}`))[path]);
}

/** An allocation with its node, once no work runs on that. */
function tenancy(run, name) {
  return run.until(`the node of ${name} is at rest`, async () => {
    const [allocation] = await ironic(run, "allocations", name);
    if (!allocation) return [];
    const view = { id: allocation.uuid, ...pick(allocation, ["name", "state", "resource_class"]) };
    if (!allocation.node_uuid) return [view];
    const node = await run.api.read(`/v1/nodes/${allocation.node_uuid}`);
    if (node.last_error)
      throw new Violation("finished", `The work on ${node.name} failed: ${node.last_error}`);
    if (node.allocation_uuid !== allocation.uuid || !isAtRest(node)) return false;
    const { vifs } = await run.api.read(`/v1/nodes/${node.uuid}/vifs`);
    const image = node.instance_info.image_source;
    return [{ ...view, node: node.name, ...pick(node, ["provision_state", "power_state"]), image, vifs }];
  });
}

/** Jobs are named by their reason. Only those after `since` are looked at. */
export async function jobsOf({ api }, name, since = 0) {
  const jobs = await api.query("job", ["id", "ops"], [">", "id", since]);
  return named(
    jobs.map(({ id, ops }) => ({ id, name: ops[0].reason[0]?.[1] })),
    name,
  );
}

const GUEST_FIELDS = ["uuid", "name", "pnode", "admin_state", "tags", "disk_template"];
const DEVICE_FIELDS = ["disk.sizes", "disk.uuids", "nic.ips", "nic.macs"];

export const KINDS = {
  network: neutron("networks", "provider:segmentation_id"),
  subnet: neutron("subnets", "network_id", "cidr"),
  port: neutron("ports", "network_id", "fixed_ips", "security_groups"),
  router: neutron("routers", "external_gateway_info"),
  floatingip: neutron("floatingips", "floating_ip_address", "port_id"),
  security_group: neutron("security-groups"),
  security_group_rule: neutron("security-group-rules", "security_group_id", "port_range_min"),
  /** Named by its network's id. */
  interface: {
    async list({ api }, name) {
      const filter = `device_owner=network:router_interface${name ? `&network_id=${name}` : ""}`;
      const { ports } = await api.read(`/v2.0/ports?${filter}`);
      return ports.map((port) => ({
        ...pick(port, ["id", "device_id", "fixed_ips"]),
        name: port.network_id,
      }));
    },
  },
  /** All clients tag one network. */
  tag: {
    async list({ api }, name) {
      const { networks } = await api.read(`/v2.0/networks?description=${NOTICE_BOARD}`);
      return named(
        networks[0].tags.map((tag) => ({ name: tag })),
        name,
      );
    },
  },

  node: {
    list: async (run, name) =>
      (await ironic(run, "nodes", name)).map((node) => ({
        id: node.uuid,
        ...pick(node, ["name", "description"]),
      })),
    told: ({ uuid }) => [{ id: uuid }],
  },
  nic: {
    list: async (run, name) =>
      (await ironic(run, "ports", name)).map((port) => ({
        id: port.uuid,
        ...pick(port, ["name", "address", "node_uuid"]),
      })),
    told: ({ uuid }) => [{ id: uuid }],
  },
  /** All clients keep keys in one node's `extra`. */
  note: {
    async list({ api }, name) {
      const { extra } = await api.read(`/v1/nodes/${NOTICE_BOARD}`);
      return named(
        Object.entries(extra).map(([key, value]) => ({ name: key, value })),
        name,
      );
    },
  },
  tenancy: {
    async list(run, name) {
      const names = name
        ? [name]
        : (await ironic(run, "allocations", name, "allocations")).map((each) => each.name);
      return (await Promise.all(names.map((each) => tenancy(run, each)))).flat();
    },
  },

  job: {
    list: (run, name) => jobsOf(run, name, name ? run.lastJobBefore.get(name) : 0),
    told: (id) => [{ id: Number(id) }],
  },
  guest: {
    list: async ({ api }, name) =>
      named(
        await api.query("instance", [...GUEST_FIELDS, ...DEVICE_FIELDS], name && ["=", "name", name]),
        name,
      ),
  },
};
