/** An event in one readable line. It is made of the payload that the reader may see, and of nothing else. */
import { byPrefix, type Logged } from "../changelog/audience.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import type { Event } from "./event-schema.ts";

const MAX_SUMMARY = 500;

/** What follows the subject. Undefined leaves it to the type's own words. */
type Telling = (payload: JsonObject, action: string) => string | undefined;

const said = (value: unknown): string =>
  Array.isArray(value)
    ? value.map(said).join(", ")
    : typeof value === "string"
      ? value
      : JSON.stringify(value ?? null);
const because = (cause: unknown) => (cause ? `: ${said(cause)}` : "");

/** Ganeti gives an error as its class and its arguments, of which the first is the message. */
const jobError = (error: unknown) => (Array.isArray(error) && Array.isArray(error[1]) ? error[1][0] : error);

const job: Telling = ({ summary, previous_status, message, error }, status) => {
  const state = { success: "succeeded", error: "failed", canceled: "was canceled" }[status] ?? `is ${status}`;
  const isProgress = message && previous_status === status;
  return `${said(summary)}${isProgress ? because(message) : ` ${state}${because(jobError(error))}`}`;
};

const from = (address: unknown) => (address ? ` from ${address}` : "");

const SIGN_IN_FAULTS: Record<string, string> = {
  credentials: "the credentials were wrong",
  throttled: "there were too many attempts",
  scope: "the user has no role in that scope",
};

const assignment: Telling = ({ role_id, scope }, action) => {
  const [kind, id] = Object.entries(isJsonObject(scope) ? scope : {})[0] ?? [];
  const place = kind === "system" ? "the system" : `the ${kind} ${id}`;
  return `${action === "created" ? "was given" : "lost"} the role ${role_id} on ${place}`;
};

const TELLINGS: Record<string, Telling> = {
  "baremetal.node.provision_set.": (node, outcome) =>
    `went from ${node.previous_provision_state} to ${node.provision_state}${outcome === "error" ? because(node.last_error) : ""}`,
  "baremetal.node.power_set.start": (node) => `was asked for ${node.to_power}`,
  "baremetal.node.power_set.end": (node) => `is in the state ${node.power_state}`,
  "baremetal.node.power_set.error": (node) => `could not change its power${because(node.last_error)}`,
  "baremetal.node.power_state_corrected.": (node) => `was found in the state ${node.power_state}`,
  "baremetal.node.maintenance_set.": (node) =>
    node.maintenance ? `entered maintenance${because(node.maintenance_reason)}` : "left maintenance",
  "baremetal.node.console_set.": (node) => `had its console ${node.console_enabled ? "enabled" : "disabled"}`,
  "baremetal.allocation.create.": ({ state, last_error }) =>
    state === "error" ? `found no node${because(last_error)}` : undefined,
  "rackwire.node.step.end": ({ step }) => `finished the step ${step}`,
  "rackwire.node.step.postpone": ({ step }) => `put off the step ${step}`,
  "rackwire.node.step.error": ({ step, cause }) => `failed the step ${step}${because(cause)}`,
  "rackwire.node.erase.end": ({ method }) => `finished erasing its disks (${method})`,
  "rackwire.node.erase.error": ({ cause }) => `failed to erase its disks${because(cause)}`,
  "rackwire.node.agent.lookup": () => "was looked up by its agent",
  "rackwire.node.agent.heartbeat": () => "has its agent running",
  "rackwire.node.boot.stage": ({ stage }) => `reached the boot stage ${stage}`,
  "rackwire.node.vif.": ({ vif }, action) => `had the VIF ${vif} ${action}ed`,
  "rackwire.node.health": ({ health }) => `reports its health as ${health}`,
  "rackwire.node.takeover": ({ from, to }) => `was taken over from the bridge ${from} by ${to}`,
  "rackwire.node.move": ({ conductor_group }) =>
    `moved to the ${conductor_group ? `conductor group ${conductor_group}` : "default conductor group"}`,
  "rackwire.node.rewire": () => "changed its network interface",
  "rackwire.node.boot_device_set": ({ device }) => `was set to boot from ${device}`,
  "rackwire.node.indicator_set": ({ indicator, state }) => `had its indicator ${indicator} set to ${state}`,
  "rackwire.node.nmi_injected": () => "was sent an NMI",
  "rackwire.node.subscription_created": ({ id }) => `gained the BMC subscription ${id}`,
  "rackwire.node.subscription_deleted": ({ id }) => `lost the BMC subscription ${id}`,
  "rackwire.node.on_site": ({ action, operator, cause }) =>
    `${action === "console" ? "had its console opened" : `was asked for power ${action}`} on site by ${operator}${because(cause)}`,
  "rackwire.node.abort_requested": () => "was asked to abort",
  "rackwire.node.power_restore": ({ found }) => `was found in the state ${found}, and is being switched back`,
  "rackwire.node.operation.start": ({ operation }) => `began to ${operation}`,
  "rackwire.node.operation.end": () => "finished its operation",
  "rackwire.node.operation.error": ({ last_error }) => `failed its operation${because(last_error)}`,
  "rackwire.epoch.observe": ({ cause }) => `began with ${cause}: Rackwire only observes`,
  "rackwire.epoch.resume": () => "was resumed: Rackwire acts again",
  "rackwire.backup.take": () => "was taken",
  "rackwire.bridge.connect": () => "connected",
  "rackwire.bridge.disconnect": () => "disconnected",
  "rackwire.bridge.fence": () => "was made to give up the nodes that were taken from it",
  "rackwire.webhook.disable": ({ reason }) => `was disabled${because(reason)}`,
  "rackwire.webhook.rotate": () => "got a new secret",
  "rackwire.settings.": (settings) => `were changed${because(said(Object.keys(settings)))}`,
  "rackwire.keys.reseal": ({ place, count }) => `were changed for ${count} of the secrets in ${place}`,
  "rackwire.import.": ({ kind, created }) => `brought in ${created} of the kind ${kind}`,
  "rackwire.ovn.stop": () => "stopped",
  "rackwire.request.refuse": ({ method, path, reason }) => `${method} ${path} was refused${because(reason)}`,
  "identity.authenticate.success": ({ method, address }) => `signed in by ${method}${from(address)}`,
  "identity.authenticate.failure": ({ address, reason }) =>
    `could not sign in${from(address)}${because(SIGN_IN_FAULTS[said(reason)] ?? reason)}`,
  "identity.bootstrap": () => "was set up as the administrator",
  "identity.token.": () => "had a token revoked",
  "identity.role_assignment.": assignment,
  "identity.implied_role.": ({ implied }, action) =>
    `${action === "created" ? "now implies" : "no longer implies"} the role ${implied}`,
  "tag.": ({ tags }) => (said(tags) ? `now has the tags ${said(tags)}` : "now has no tags"),
  "quota.": (_payload, action) => `had its quotas ${action === "delete" ? "reset" : "changed"}`,
  "l3_agent.router.add": () => "was placed on a gateway",
  "l3_agent.router.update": () => "changed its priority on a gateway",
  "l3_agent.router.remove": () => "left a gateway",
  "port.update.": ({ port, previous }) =>
    isJsonObject(port) && isJsonObject(previous) && Object.keys(previous).join() === "status"
      ? `went from ${previous.status} to ${port.status}`
      : undefined,
  "router.interface.": (_payload, action) =>
    action === "create" ? "gained an interface" : "lost an interface",
  "cluster.node.report": () => "reported its resources",
  "cluster.job.": job,
};

const NOUNS: Record<string, string> = {
  "baremetal.port.": "NIC",
  "baremetal.portgroup.": "port group",
  "baremetal.deploytemplate.": "deploy template",
  "baremetal.inspectionrule.": "inspection rule",
  "baremetal.volumeconnector.": "volume connector",
  "baremetal.volumetarget.": "volume target",
  "rackwire.htpasswd.": "the htpasswd file",
  "rackwire.rapi_users.": "the list of RAPI users",
  "rackwire.ovn.": "OVN sync",
  "rackwire.import.": "import from",
  "identity.bootstrap": "user",
  "identity.token.": "user",
  "identity.role_assignment.": "user",
  "identity.implied_role.": "role",
  "tag.": "resource",
  "quota.": "project",
  "l3_agent.": "router",
  "rbac_policy.": "RBAC policy",
  "cluster.config.": "cluster",
  "cluster.node.": "host",
  "cluster.instance.": "guest",
  "identity.authenticate.": "user",
  "floatingip.": "floating IP",
  "policy.": "QoS policy",
};

const PAST: Record<string, string> = {
  create: "created",
  update: "updated",
  delete: "deleted",
  start: "started",
  stop: "stopped",
  move: "moved",
  rename: "renamed",
  reinstall: "reinstalled",
  grow: "grown",
  evict: "evicted",
  revoke: "revoked",
  rotate: "given a new credential",
  import: "imported",
  name: "named",
  observe: "observed",
  review: "reviewed",
  adopt: "adopted",
  attach: "attached",
  accept: "accepted",
};

const FAMILY = /^(baremetal|rackwire|cluster|identity)\./;

function plainly(words: string[], { changed, previous }: JsonObject): string {
  const [first = "", second] = words;
  if (second === "open" || second === "close")
    return `had a ${first} session ${second === "open" ? "opened" : "closed"}`;
  const past = words.length === 1 && (PAST[first] ?? (first.endsWith("ed") && first));
  const fields = changed ?? (isJsonObject(previous) ? Object.keys(previous) : undefined);
  return past
    ? `was ${past}${because(said(fields ?? ""))}`
    : `had the event ${words.join(" ")}`.replaceAll("_", " ");
}

function levelOf(type: string, { maintenance, state, health }: JsonObject): Event["level"] {
  if (type.endsWith(".error") || (type === "baremetal.allocation.create.end" && state === "error"))
    return "error";
  const isWarning =
    /\.(failure|refuse|disconnect|takeover|evict|power_restore|ovn\.stop|webhook\.disable)$/.test(type) ||
    (type.includes(".maintenance_set.") && maintenance) ||
    (type === "rackwire.node.health" && (health === "Warning" || health === "Critical"));
  return isWarning ? "warning" : "info";
}

export function describe({
  type,
  resourceId,
  payload,
}: Logged): Pick<Event, "summary" | "level"> & { name: string | null } {
  const [subject = "", ...words] = type.replace(FAMILY, "").split(".");
  const nested = payload[subject];
  const resource = isJsonObject(nested) ? nested : payload;
  const name =
    [
      resource.name,
      resource.user_name,
      resource.floating_ip_address,
      resource.cidr,
      subject === "port" && resource.address,
    ].find((each): each is string => typeof each === "string" && each !== "") ?? null;
  const noun = byPrefix(NOUNS, type) ?? subject.replaceAll("_", " ");
  const action = words.filter((word) => word !== "end");
  const told = byPrefix(TELLINGS, type)?.(payload, action.at(-1) ?? "") ?? plainly(action, payload);
  // Some entries are of the whole deployment, and have their subject for an id.
  const label = name ?? (resourceId.replaceAll("-", "_") === subject ? undefined : resourceId);
  const line = [noun.charAt(0).toUpperCase() + noun.slice(1), label, told].filter(Boolean).join(" ");
  const summary = line.replace(/[\p{Cc}\s]+/gu, " ");
  return {
    name,
    summary:
      summary.length > MAX_SUMMARY
        ? `${summary.slice(0, MAX_SUMMARY - 1).replace(/\p{Cs}$/u, "")}…`
        : summary,
    level: levelOf(type, payload),
  };
}
