/** The default policy of the bare metal API, under upstream's rule names. */
import { defineRules } from "../policy/access.ts";

const either = (...rules: string[]) => rules.map((rule) => `(${rule})`).join(" or ");
const system = (role: string) => `role:${role} and system_scope:all`;
const owner = (role: string) => `role:${role} and project_id:%(node.owner)s`;
const lessee = (role: string) => `role:${role} and project_id:%(node.lessee)s`;

const systemMember = either(system("member"), "rule:service_role");
const systemReader = either(system("reader"), system("service"), "rule:service_role");
const operator = either(systemMember, system("service"));
const ownerManager = either(owner("admin"), owner("manager"), owner("service"));

const named = (prefix: string, names: string) =>
  names.split(" ").map((name) => `baremetal:${prefix}:${name}`);
const node = (names: string) => named("node", names);
const port = (names: string) => named("port", names);
const scopes = ["system", "project"] as const;

export const baremetalRules = defineRules([
  // These guard nothing themselves; they are there for other rules to refer to.
  { rule: "role:admin or role:administrator", names: ["admin_api"] },
  // Upstream's default gives the service role no more rights outside system scope. An override can.
  { rule: "!", names: ["service_role"] },
  { rule: "project_id:%(node.owner)s", names: ["is_node_owner"] },
  { rule: "project_id:%(node.lessee)s", names: ["is_node_lessee"] },

  { rule: either(system("admin"), system("service")), scopes, names: node("create") },
  { rule: "role:admin or role:service", scopes, names: node("create:self_owned_node") },
  { rule: "role:reader or role:service", scopes, names: [...node("list"), ...port("list")] },
  {
    rule: systemReader,
    scopes,
    names: [...node("list_all get:filter_threshold"), ...port("list_all"), "baremetal:conductor:get"],
  },
  {
    rule: either(systemReader, owner("reader"), lessee("reader"), owner("service")),
    scopes,
    names: [...node("get get_states"), ...port("get")],
  },
  {
    rule: either(systemReader, owner("reader"), owner("service")),
    scopes,
    names: node("get:last_error get:reservation get:driver_internal_info get:driver_info"),
  },
  {
    rule: either(operator, owner("member"), owner("service")),
    scopes,
    names: named("node:update", "driver_info properties instance_uuid lessee network_data name retired"),
  },
  {
    rule: system("admin"),
    scopes,
    names: node("delete disable_cleaning update:chassis_uuid update:shard update:disable_power_off"),
  },
  { rule: system("admin"), scopes: ["system"], names: node("update_owner_provisioned") },
  { rule: owner("admin"), scopes, names: node("delete:self_owned_node") },
  { rule: systemMember, scopes, names: named("node:update", "owner conductor_group parent_node") },
  {
    rule: either(operator, ownerManager),
    scopes,
    names: [...node("update:driver_interfaces get_boot_device set_boot_device"), ...port("update")],
  },
  {
    rule: either(operator, owner("member"), lessee("member")),
    scopes,
    names: node("update update_extra set_power_state"),
  },
  {
    rule: either(operator, owner("member"), owner("service"), lessee("admin"), lessee("manager")),
    scopes,
    names: node("update_instance_info validate set_maintenance clear_maintenance set_provision_state"),
  },
  { rule: either(system("admin"), system("service"), ownerManager), scopes, names: port("create delete") },
  { rule: systemReader, scopes: ["system"], names: named("driver", "get get_properties") },
]);
