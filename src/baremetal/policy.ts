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
const lesseeManager = either(lessee("admin"), lessee("manager"));
const owns = (role: string, what: string) => `role:${role} and project_id:%(${what}.owner)s`;

/** `names({ node: "get list" })` is `baremetal:node:get` and `baremetal:node:list`. */
const names = (actions: Record<string, string>) =>
  Object.entries(actions).flatMap(([resource, each]) =>
    each.split(" ").map((action) => `baremetal:${resource}:${action}`),
  );

const anyScope = (rule: string, actions: Record<string, string>) => ({
  rule,
  scopes: ["system", "project"] as const,
  names: names(actions),
});
const systemOnly = (rule: string, actions: Record<string, string>) => ({
  rule,
  scopes: ["system"] as const,
  names: names(actions),
});

/** These guard nothing themselves; they are there for other rules to refer to. */
const buildingBlocks = {
  admin_api: "role:admin or role:administrator",
  public_api: "is_public_api:True",
  // By default, the service role gives no more rights outside system scope. An override can.
  service_role: "!",
  is_member:
    "(project_domain_id:default or project_domain_id:None) and (project_name:demo or project_name:baremetal)",
  is_observer: "rule:is_member and (role:observer or role:baremetal_observer)",
  is_admin: "rule:admin_api or (rule:is_member and role:baremetal_admin)",
  is_node_owner: "project_id:%(node.owner)s",
  is_node_lessee: "project_id:%(node.lessee)s",
  is_allocation_owner: "project_id:%(allocation.owner)s",
};

export const baremetalRules = defineRules([
  ...Object.entries(buildingBlocks).map(([name, rule]) => ({ rule, names: [name], alias: true })),
  {
    rule: "!",
    fixed: "Rackwire stores secrets sealed, and never shows them",
    names: ["show_password", "show_instance_secrets"],
  },
  // A bridge's token guards the ramdisk's routes, so an override of these is reported as having no effect.
  {
    rule: "",
    alias: true,
    names: names({ node: "ipa_heartbeat", driver: "ipa_lookup ipa_continue_inspection" }),
  },

  // An operator guards one step with a rule like `baremetal:step:execute:bios.factory_reset`.
  { rule: "@", names: ["baremetal:step:execute"], alias: true, family: true },

  anyScope("role:reader or role:service", {
    node: "list",
    port: "list",
    portgroup: "list",
    volume: "list",
    allocation: "list",
    runbook: "list",
  }),
  anyScope(systemReader, {
    node: "list_all get:filter_threshold",
    port: "list_all",
    portgroup: "list_all",
    volume: "list_all",
    allocation: "list_all",
    runbook: "list_all",
    inspection_rule: "get",
    deploy_template: "get",
    conductor: "get",
    shards: "get",
  }),
  anyScope(system("admin"), {
    node: "delete disable_cleaning vendor_passthru update:chassis_uuid update:shard update:disable_power_off",
    deploy_template: "create update delete",
    inspection_rule: "create update delete",
  }),
  anyScope(systemMember, {
    node: "update:owner update:conductor_group update:parent_node",
    allocation: "create_restricted",
    runbook: "update:public update:owner",
  }),
  systemOnly(systemReader, { chassis: "get", driver: "get get_properties get_raid_logical_disk_properties" }),
  systemOnly(systemMember, { chassis: "update" }),
  systemOnly(system("admin"), {
    node: "update_owner_provisioned",
    chassis: "create delete",
    driver: "vendor_passthru",
    events: "post",
  }),

  anyScope(either(system("admin"), system("service")), { node: "create" }),
  anyScope("role:admin or role:service", { node: "create:self_owned_node" }),
  anyScope(owner("admin"), { node: "delete:self_owned_node" }),
  anyScope(either(systemReader, owner("reader"), lessee("reader"), owner("service")), {
    node: "get get_states get_indicator_state vif:list traits:list bios:get firmware:get vmedia:get",
    port: "get",
    portgroup: "get",
    volume: "get",
  }),
  anyScope(either(systemReader, owner("reader"), owner("service")), {
    node: "history:get inventory:get",
    "node:get": "last_error reservation driver_internal_info driver_info",
  }),
  anyScope(either(operator, owner("member"), owner("service")), {
    node: "set_indicator_state set_raid_state get_console set_console_state",
    "node:update": "driver_info properties instance_uuid lessee network_data name retired",
  }),
  anyScope(either(operator, ownerManager), {
    node: "update:driver_interfaces get_boot_device set_boot_device inject_nmi traits:set traits:delete",
    port: "update",
    portgroup: "update",
  }),
  anyScope(either(operator, owner("member"), lessee("member")), {
    node: "update update_extra set_power_state set_boot_mode set_secure_boot vmedia:attach vmedia:detach",
  }),
  anyScope(either(operator, owner("member"), owner("service"), lesseeManager), {
    node: "update_instance_info validate set_maintenance clear_maintenance set_provision_state vif:attach vif:detach",
    "node:set_provision_state": "clean_steps service_steps",
    volume: "update",
  }),
  anyScope(either(system("admin"), system("service"), ownerManager), {
    port: "create delete",
    portgroup: "create delete",
  }),
  anyScope(either(operator, ownerManager, lesseeManager), { volume: "create delete" }),
  anyScope(either(systemReader, "role:admin"), { volume: "view_target_properties" }),

  anyScope(either(systemReader, owns("reader", "allocation")), { allocation: "get" }),
  anyScope(either(systemMember, "role:member"), { allocation: "create" }),
  anyScope(either(systemMember, owns("member", "allocation")), { allocation: "update delete" }),
  // Nothing applies these two, so an override is reported as having no effect.
  {
    rule: "(rule:is_member and role:baremetal_admin) or (is_admin_project:True and role:admin)",
    scopes: ["project"],
    alias: true,
    names: names({ allocation: "create_pre_rbac" }),
  },
  { rule: systemReader, alias: true, names: names({ inspection_rule: "list_all" }) },

  // Upstream gives `service` in any project every runbook, and here a domain's admin can hand out that role.
  anyScope(either(systemReader, owns("reader", "runbook"), owns("service", "runbook")), { runbook: "get" }),
  anyScope(either(systemMember, "role:manager", "role:service"), { runbook: "create" }),
  anyScope(either(operator, owns("manager", "runbook"), owns("service", "runbook")), {
    runbook: "update delete use",
  }),
]);
