import { describeConsole } from "../guests/console.ts";
import type { NodeSighting } from "../hosts/store.ts";
import type { Instance } from "../instances/store.ts";
import { backendParameters, hypervisorParameters, osParameters } from "../parameters/filled.ts";
import { diskAndNicFields } from "./device-fields.ts";
import { type Fields, field, hostNameField, type Kind, NO_DATA, recordFields, type Source } from "./field.ts";
import { type InstanceItem, listInstances, readInstances } from "./instance-reading.ts";
import { statusOf } from "./instance-status.ts";
import { backendFields, hypervisorFields, ofInstanceLevel } from "./parameter-fields.ts";

const ALIASES = {
  vcpus: "be/vcpus",
  "be/memory": "be/maxmem",
  sda_size: "disk.size/0",
  sdb_size: "disk.size/1",
  ip: "nic.ip/0",
  mac: "nic.mac/0",
  bridge: "nic.bridge/0",
  nic_mode: "nic.mode/0",
  nic_link: "nic.link/0",
  nic_network: "nic.network/0",
};

const stored = (title: string, kind: Kind, doc: string, column: keyof Instance) =>
  field(title, kind, doc, ({ instance }: InstanceItem) => instance[column] ?? undefined);

const live = (get: (seen: NodeSighting) => unknown) => (item: InstanceItem) =>
  item.seen ? get(item.seen) : item.primary.silence;

const backend = ({ cluster, instance }: InstanceItem) => backendParameters(cluster, instance);
const hypervisor = ({ cluster, instance }: InstanceItem) => hypervisorParameters(cluster, instance);

const fields: Fields<InstanceItem> = {
  ...recordFields("Instance", ({ instance }: InstanceItem) => instance),
  ...diskAndNicFields,
  ...backendFields(backend),
  ...hypervisorFields(hypervisor),

  name: hostNameField("Instance", "Instance name", ({ instance }) => instance.name),
  os: stored("OS", "text", "Operating system", "os"),
  hypervisor: stored("Hypervisor", "text", "Hypervisor name", "hypervisor"),
  disk_template: stored("Disk_template", "text", "Disk template", "disk_template"),
  disks_active: stored("DisksActive", "bool", "Whether its disks should be active", "disks_active"),
  network_port: stored("Network_port", "other", "Its TCP port, if it has one", "network_port"),
  forthcoming: stored("Forthcoming", "bool", "Whether it only reserves resources so far", "forthcoming"),
  admin_state: stored("InstanceState", "text", "The state that it should be in", "admin_state"),
  admin_state_source: stored("InstanceStateSource", "text", "Who last set that state", "admin_state_source"),
  admin_up: field(
    "Autostart",
    "bool",
    "Whether it should run",
    ({ instance }) => instance.admin_state === "up",
  ),

  pnode: hostNameField("Primary_node", "Primary node", ({ primary }) => primary.node.name),
  "pnode.group": field(
    "PrimaryNodeGroup",
    "text",
    "Primary node's group",
    ({ primary }) => primary.group.name,
  ),
  "pnode.group.uuid": field(
    "PrimaryNodeGroupUUID",
    "text",
    "That group's UUID",
    ({ primary }) => primary.group.uuid,
  ),
  snodes: field("Secondary_Nodes", "other", "Secondary nodes", ({ secondaries }) =>
    secondaries.map(({ node }) => node.name),
  ),
  "snodes.group": field("SecondaryNodesGroups", "other", "Secondary nodes' groups", ({ secondaries }) =>
    secondaries.map(({ group }) => group.name),
  ),
  "snodes.group.uuid": field("SecondaryNodesGroupsUUID", "other", "Those groups' UUIDs", ({ secondaries }) =>
    secondaries.map(({ group }) => group.uuid),
  ),

  beparams: field("BackendParameters", "other", "Backend parameters in force", backend),
  hvparams: field("HypervisorParameters", "other", "Hypervisor parameters in force", (item) =>
    ofInstanceLevel(hypervisor(item)),
  ),
  osparams: field("OpSysParameters", "other", "Public OS parameters in force", ({ cluster, instance }) =>
    osParameters(cluster, instance),
  ),
  custom_beparams: stored("CustomBackendParameters", "other", "Its own backend parameters", "beparams"),
  custom_hvparams: stored("CustomHypervisorParameters", "other", "Its own hypervisor parameters", "hvparams"),
  custom_osparams: stored("CustomOpSysParameters", "other", "Its own public OS parameters", "osparams"),
  custom_nicparams: field("CustomNicParameters", "other", "Each NIC's own parameters", ({ instance }) =>
    instance.nics.map((nic) => nic.nicparams),
  ),

  status: field("Status", "text", "Its state, against the one that it should be in", statusOf),
  oper_state: field("Running", "bool", "Whether a host has its guest", ({ seen, primary }) =>
    seen || !primary.silence ? seen !== undefined : NO_DATA,
  ),
  oper_ram: field(
    "Memory",
    "unit",
    "The memory that its guest has",
    live((seen) => seen.memory),
  ),
  oper_vcpus: field(
    "VCPUs",
    "number",
    "The processors that its guest has",
    live((seen) => seen.vcpus),
  ),
  console: field(
    "Console",
    "other",
    "How to reach its console",
    ({ instance, primary }) => primary.silence ?? describeConsole(instance),
  ),
};

for (const [alias, name] of Object.entries(ALIASES)) if (fields[name]) fields[alias] = fields[name];

export const instanceSource: Source<InstanceItem> = {
  key: "name",
  fields,
  read: readInstances,
  list: listInstances,
};
