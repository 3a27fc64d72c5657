import type { Command } from "commander";
import * as v from "valibot";
import type { JsonObject } from "../../src/json.ts";
import { groupBy } from "../../src/lists.ts";
import { counted } from "../terminal.ts";
import { Ironic, RECORDS } from "./ironic-source.ts";
import { openOpenStack } from "./openstack.ts";
import { carryProjects } from "./projects.ts";
import type { Run } from "./run.ts";
import { Secrets } from "./secrets-file.ts";
import { importSubcommand } from "./subcommand.ts";

/** Each takes a few queries of its own. */
const RECORDS_PER_BATCH = 25;
const MOST_NAMED = 10;

/** In the source's order, but that a parent goes before its children. */
function parentsFirst(nodes: JsonObject[]): JsonObject[] {
  const waiting = new Map(nodes.map((node) => [node.uuid, node]));
  return nodes.flatMap((node) => {
    const line = [];
    for (let next = waiting.get(node.uuid); next; next = waiting.get(next.parent_node)) {
      waiting.delete(next.uuid);
      line.unshift(next);
    }
    return line;
  });
}

const membersOf = (ports: JsonObject[]) =>
  groupBy(
    ports.filter((port) => port.portgroup_uuid),
    (port) => port.portgroup_uuid,
  );

/** The NICs whose switch ports the source has put on a tenant's network. */
function switchPorts(nodes: JsonObject[], groups: JsonObject[], ports: JsonObject[]): JsonObject[] {
  const wired = new Set(nodes.flatMap((node) => (node.network_interface === "neutron" ? [node.uuid] : [])));
  const deployed = new Set(
    nodes.flatMap((node) =>
      /^(active|error|(un)?rescue|service)/.test(String(node.provision_state)) ? [node.uuid] : [],
    ),
  );
  const hasVif = ({ node_uuid, internal_info }: JsonObject) =>
    wired.has(node_uuid) && deployed.has(node_uuid) && Object(internal_info).tenant_vif_port_id;
  const members = membersOf(ports);
  return [
    ...groups.filter(hasVif).map((portgroup) => ({
      node_uuid: portgroup.node_uuid,
      portgroup_uuid: portgroup.uuid,
      portgroup,
      ports: members.get(portgroup.uuid),
    })),
    ...ports
      .filter(hasVif)
      .map((port) => ({ node_uuid: port.node_uuid, port_uuid: port.uuid, ports: [port] })),
  ];
}

const nodePage = v.object({
  nodes: v.array(v.object({ uuid: v.string(), name: v.nullable(v.string()) })),
  next: v.nullish(v.string()),
});

/** Rackwire's nodes that this import did not bring up to date. */
async function noteLeftovers({ rackwire, report }: Run, nodes: JsonObject[]): Promise<void> {
  const known = new Set(nodes.map(({ uuid }) => uuid));
  const strangers: string[] = [];
  const stale: string[] = [];
  for await (const page of rackwire.pages(nodePage, "/v1/nodes?include_children=true&fields=uuid,name")) {
    for (const { uuid, name } of page.nodes) {
      if (!known.has(uuid)) strangers.push(name ?? uuid);
      else if (report.wasSkipped("node", uuid)) stale.push(name ?? uuid);
    }
  }
  const note = (names: string[], what: string) => {
    const named = names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", ..." : "");
    if (names.length > 0) report.note(`Rackwire has ${counted(names.length, "node")} ${what}: ${named}`);
  };
  note(strangers, "that the source has not, and keeps them");
  note(stale, "only as of an earlier import, and after a resume would act on that old record");
}

async function copy(run: Run, ironic: Ironic, secrets: Secrets): Promise<void> {
  const filled = (items: JsonObject[]) => items.map((item) => secrets.fill(item));
  for (const kind of ["chassis", "deploy_template", "runbook", "inspection_rule"] as const)
    await run.send(kind, filled(await ironic.list(kind)));

  const nodes = parentsFirst(await ironic.list("node"));
  const outcomes = await run.send("node", filled(nodes));
  const ports = await ironic.list("port");
  const members = membersOf(ports);
  // An older Ironic knows a group's physical network only from its ports.
  const groups = (await ironic.list("portgroup")).map((group) => ({
    physical_network: members.get(group.uuid)?.[0]?.physical_network,
    ...group,
  }));
  await run.send("portgroup", groups);
  await run.send("port", ports);
  for (const kind of ["volume_connector", "volume_target", "allocation"] as const)
    await run.send(kind, filled(await ironic.list(kind)));

  const size = RECORDS_PER_BATCH;
  await run.send("switch_port", switchPorts(nodes, groups, ports), { size });
  const carried = outcomes.filter(({ outcome }) => outcome !== "skipped").map(({ id }) => id);
  for (const [kind, since] of Object.entries(RECORDS))
    if (ironic.version >= since) await run.send(kind, ironic.records(kind, carried), { size });
  for (const note of secrets.unused()) run.report.note(note);
  await noteLeftovers(run, nodes);
}

export const ironicCommand = (env: NodeJS.ProcessEnv): Command =>
  importSubcommand<{ secrets?: string }>(env, {
    source: "ironic",
    description: "copy a running Ironic into Rackwire, without touching a machine",
    from: "a cloud in clouds.yaml, or the URL of Ironic's API",
    async read(run, options) {
      const secrets = new Secrets(options.secrets);
      const source = await openOpenStack(env, options, "baremetal");
      const ironic = await Ironic.negotiate(source.service);
      await carryProjects(run, source);
      await copy(run, ironic, secrets);
    },
  }).option("--secrets <file>", "a YAML or JSON file of the BMC passwords that Ironic masks");
