/** The objects and values that the bare metal tables name. */
import { at, type Request } from "../differential/server.ts";
import type { Session, Vocabulary } from "../differential/session.ts";

export const versionHeader = (version: Request["version"]): Record<string, string> =>
  version === null
    ? {}
    : { "X-OpenStack-Ironic-API-Version": typeof version === "number" ? `1.${version}` : version };

export const step = (name: string, more: object = {}) => {
  const [first, second] = name.split(".");
  return { interface: first, step: second, ...more };
};
export const deployStep = (name: string, priority: unknown, args: object = {}) =>
  step(name, { priority, args });

export const BIOS_STEP = step("bios.apply_configuration", {
  args: { settings: [{ name: "Turbo", value: "on" }] },
});
export const LOG_STEP = step("vendor.log_passthrough");

/** The least that makes one of each resource, by its collection. */
export const MINIMAL = {
  nodes: { driver: "fake-hardware" },
  chassis: {},
  ports: { node_uuid: "$node", address: "$$mac" },
  portgroups: { node_uuid: "$node" },
  allocations: { resource_class: "none" },
  "volume/connectors": { node_uuid: "$node", type: "iqn", connector_id: "$$name" },
  "volume/targets": { node_uuid: "$node", volume_type: "iscsi", volume_id: "$$uuid", boot_index: 0 },
  deploy_templates: { name: "$$trait", steps: [deployStep("deploy.deploy", 100)] },
  runbooks: { name: "$$trait", steps: [{ ...LOG_STEP, order: 1 }] },
  inspection_rules: { conditions: [], actions: [{ op: "set-attribute", args: ["/extra/seen", "yes"] }] },
};
export type Collection = keyof typeof MINIMAL;

const powerOff = (session: Session, node: string) =>
  session.must(`PUT /v1/nodes/${node}/states/power`, { target: "power off" });

export async function make(session: Session, collection: Collection, fields: object = {}): Promise<string> {
  // Volumes can be changed only while their node is off.
  if (collection.startsWith("volume/")) await powerOff(session, "$node");
  return session.create(`/v1/${collection}`, { uuid: "$$uuid", ...MINIMAL[collection], ...fields });
}

/** A verb, or the whole body of a request for one. */
export type Move = string | { target: string; [argument: string]: unknown };
export const bodyOf = (move: Move) => (typeof move === "string" ? { target: move } : move);

export async function nodeAfter(session: Session, moves: Move[], fields: object = {}): Promise<string> {
  const node = await make(session, "nodes", fields);
  for (const move of moves) await session.must(`PUT /v1/nodes/${node}/states/provision`, bodyOf(move));
  return node;
}

const constant = (text: string) => async () => text;

export const vocabulary: Vocabulary = {
  fresh: {
    uuid: (random) => random.uuid(),
    mac: (random) => `52:54${random.hex(8).replace(/../g, ":$&")}`,
    name: (random) => `n-${random.hex(8)}`,
    trait: (random) => `CUSTOM_${random.hex(8).toUpperCase()}`,
  },
  fixtures: {
    name: (session) => session.fill("$$name"),
    mac: (session) => session.fill("$$mac"),
    id: (session) => session.fill("$$uuid"),
    driver: constant("fake-hardware"),
    conductor: constant("local"),
    indicator: constant("led@system"),
    component: constant("system"),
    led: constant("led"),

    node: (session) => make(session, "nodes"),
    otherNode: (session) => make(session, "nodes"),
    chassis: (session) => make(session, "chassis"),
    port: (session) => make(session, "ports"),
    portgroup: (session) => make(session, "portgroups"),
    allocation: (session) => make(session, "allocations"),
    connector: (session) => make(session, "volume/connectors"),
    target: (session) => make(session, "volume/targets"),
    template: (session) => make(session, "deploy_templates"),
    runbook: (session) => make(session, "runbooks"),
    rule: (session) => make(session, "inspection_rules"),

    manageable: (session) => nodeAfter(session, ["manage"]),
    async available(session) {
      const node = await nodeAfter(session, ["manage", "provide"], { resource_class: "$name" });
      // Only a node whose power state is known can be allocated.
      await powerOff(session, node);
      return node;
    },
    active: (session) => nodeAfter(session, ["manage", "adopt"]),
    /** It has a BIOS setting, and a failure in its history. */
    used: (session) =>
      nodeAfter(session, [
        "manage",
        { target: "clean", clean_steps: [BIOS_STEP] },
        { target: "clean", clean_steps: [step("deploy.unknown")] },
      ]),
    /** A ramdisk may look it up. */
    waiting: (session) =>
      nodeAfter(session, [
        "manage",
        "adopt",
        { target: "service", service_steps: [step("vendor.trigger_servicewait")] },
      ]),
    async allocated(session) {
      await make(session, "allocations", { resource_class: "$name", candidate_nodes: ["$available"] });
      return session.fill("$available");
    },
    async setting(session) {
      return String(at((await session.must("GET /v1/nodes/$used/bios")).body, "bios.0.name"));
    },
    async event(session) {
      return String(at((await session.must("GET /v1/nodes/$used/history?limit=1")).body, "history.0.uuid"));
    },
    async trait(session) {
      await session.must("PUT /v1/nodes/$node/traits/CUSTOM_GOLD");
      return "CUSTOM_GOLD";
    },
    async token(session) {
      return String(at((await session.must("GET /v1/lookup?node_uuid=$waiting")).body, "config.agent_token"));
    },
  },
};

export const HEARTBEAT = {
  callback_url: "https://127.0.0.1:9",
  agent_token: "$token",
  agent_version: "11.0",
};

export const INSPECTION = {
  inventory: {
    interfaces: [{ name: "eth0", mac_address: "$$mac", ipv4_address: "192.0.2.1" }],
    cpu: { architecture: "x86_64" },
  },
  note: "from a plugin",
};
