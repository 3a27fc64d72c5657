/**
 * The default policy of the identity API, under upstream's rule names. Upstream lets the admin of any project
 * do everything, which would make each tenant's admin the owner of every rack. Here `admin_required` means an
 * admin of the system or of the bootstrap's project, and those who run a domain cannot reach beyond it.
 */
import { defineRules } from "../policy/access.ts";

/** The roles that a domain's manager may give. */
export const MANAGED_ROLES = ["manager", "member", "reader"];

const either = (...rules: string[]) => rules.map((rule) => `(${rule})`).join(" or ");
const both = (...rules: string[]) => rules.map((rule) => `(${rule})`).join(" and ");
const named = (names: string) => names.split(" ").map((name) => `identity:${name}`);
const each = (verbs: string, nouns: string) =>
  nouns.split(" ").flatMap((noun) => named(verbs.replace(/\S+/g, (verb) => `${verb}_${noun}`)));

const admin = "rule:admin_required";
const reader = either(admin, "role:reader and system_scope:all");
const inDomain = (role: string, attribute: string) => `role:${role} and domain_id:%(target.${attribute})s`;
const self = "user_id:%(target.user.id)s";

const ordinaryProject = "domain_id:%(target.project.domain_id)s and not True:%(target.project.is_admin)s";
// Upstream's test suites make projects as the admin of another. That gives no role in them.
const projectAdminIn = (domain: string) => `role:admin and project_domain_id:%(target.${domain})s`;
const creator = "role:admin and project_id:%(target.project.creator_project_id)s";
const unusedProject = "False:%(target.project.has_assignments)s and False:%(target.project.is_admin)s";
const domainManager = `role:manager and ${ordinaryProject}`;
const grantInDomain = (project: string) =>
  both("domain_id:%(target.user.domain_id)s", either(project, "domain_id:%(target.domain.id)s"));
const mayGiveRole = either("role:admin", "role:manager and rule:domain_managed_target_role");
const mayTakeOverUser = either(
  "'managed':%(target.user.reach)s",
  "role:admin and 'domain':%(target.user.reach)s",
);

const scopes = ["system", "project"] as const;

export const identityRules = defineRules([
  {
    rule: "role:admin and (system_scope:all or is_admin_project:True)",
    alias: true,
    names: ["admin_required"],
  },
  { rule: "user_id:%(user_id)s", alias: true, names: ["owner"] },
  { rule: "user_id:%(target.token.user_id)s", alias: true, names: ["token_subject"] },
  {
    rule: either(...MANAGED_ROLES.map((role) => `'${role}':%(target.role.name)s`)),
    alias: true,
    names: ["domain_managed_target_role"],
  },

  {
    rule: "@",
    names: [...each("get_auth", "catalog projects domains system"), ...named("get_region list_regions")],
  },
  { rule: either(reader, "rule:token_subject"), names: named("check_token") },
  { rule: either(reader, "role:service", "rule:token_subject"), names: named("validate_token") },
  { rule: either(admin, "rule:token_subject"), names: named("revoke_token") },

  {
    rule: admin,
    scopes,
    names: [
      ...each("create update delete", "domain role region service endpoint"),
      ...each("create delete", "implied_role"),
      ...each("create revoke", "system_grant_for_user"),
    ],
  },
  {
    rule: reader,
    scopes,
    names: [
      ...each("get", "service endpoint implied_role"),
      ...each("list", "services endpoints implied_roles role_inference_rules system_grants_for_user"),
      ...named("check_system_grant_for_user"),
    ],
  },

  {
    rule: either(reader, "domain_id:%(target.domain.id)s", "project_domain_id:%(target.domain.id)s"),
    names: named("get_domain"),
  },
  {
    rule: either(reader, inDomain("reader", "domain.id"), projectAdminIn("domain.id")),
    names: named("list_domains"),
  },
  {
    rule: either(reader, inDomain("reader", "domain_id")),
    names: each("list", "projects users role_assignments"),
  },
  {
    rule: either(
      reader,
      inDomain("reader", "project.domain_id"),
      "project_id:%(target.project.id)s",
      creator,
    ),
    names: named("get_project"),
  },
  { rule: either(admin, domainManager, projectAdminIn("project.domain_id")), names: named("create_project") },
  { rule: either(admin, domainManager), names: named("update_project") },
  { rule: either(admin, domainManager, both(creator, unusedProject)), names: named("delete_project") },
  {
    rule: either(reader, inDomain("reader", "user.domain_id"), self),
    names: named("get_user list_user_projects"),
  },
  { rule: either(admin, inDomain("manager", "user.domain_id")), names: named("create_user") },
  {
    rule: either(admin, both(inDomain("manager", "user.domain_id"), mayTakeOverUser)),
    names: each("update delete", "user"),
  },

  { rule: either(reader, "role:manager and not domain_id:None"), names: named("get_role list_roles") },
  {
    rule: either(reader, both("role:reader", grantInDomain("domain_id:%(target.project.domain_id)s"))),
    names: named("check_grant list_grants"),
  },
  {
    rule: either(admin, both(mayGiveRole, grantInDomain(ordinaryProject))),
    names: each("create revoke", "grant"),
  },

  {
    rule: either(reader, "rule:owner"),
    scopes,
    names: named("get_application_credential list_application_credentials"),
  },
  { rule: "rule:owner", scopes, names: named("create_application_credential") },
  { rule: either(admin, "rule:owner"), scopes, names: named("delete_application_credential") },
]);
