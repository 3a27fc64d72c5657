/** Checks an inventory against the server, and finds what is left to create. */
import { toUuid } from "../../src/baremetal/conventions/scalars.ts";
import { isJsonObject, type JsonObject } from "../../src/json.ts";
import { writeExact } from "../exact-json.ts";
import { machineOf } from "./driver.ts";
import type { Existing, Listing } from "./existing.ts";
import {
  derivedUuid,
  type Inventory,
  labelOf,
  type Wanted,
  type WantedNode,
  type WantedPort,
} from "./wanted.ts";
import type { Findings } from "./written.ts";

export interface NodePlan {
  node: WantedNode;
  /** If it is there already. */
  uuid: string | undefined;
  portgroups: Wanted[];
  ports: WantedPort[];
  traits: string[];
  /** What the server has otherwise than the file, and keeps. */
  differences: string[];
}

export interface Plan {
  chassis: Wanted[];
  nodes: NodePlan[];
}

/** A secret is shown masked, so it cannot be compared. */
function differing(wanted: JsonObject, found: JsonObject, prefix = ""): string[] {
  const plain = (value: unknown) => JSON.stringify(JSON.parse(writeExact(value ?? null))).replaceAll('"', "");
  return Object.entries(wanted).flatMap(([key, value]) => {
    const there = found[key];
    if (isJsonObject(value) && isJsonObject(there)) return differing(value, there, `${prefix}${key}.`);
    return plain(there).includes("******") || plain(there) === plain(value) ? [] : prefix + key;
  });
}

function resolveProjects({ body, placeOf }: Wanted, { projects }: Existing, findings: Findings): void {
  for (const field of ["owner", "lessee"]) {
    const given = body[field];
    if (typeof given !== "string") continue;
    const ids = projects.get(given);
    if (ids?.length === 1) body[field] = ids[0];
    else if (ids)
      findings.error(
        placeOf(field),
        ids.length > 0
          ? "several domains have such a project; give its id"
          : "no project has this name or id",
      );
    else if (toUuid(given)) findings.note("Projects cannot be listed here, so their ids are not checked.");
    else findings.error(placeOf(field), "projects cannot be listed here; give the project's id");
  }
}

function checkBridge({ body, placeOf }: Wanted, { bridges }: Existing, findings: Findings): void {
  if (!bridges)
    findings.note("This user may not list bridges, so whether one serves each node is not checked.");
  if (!bridges || !body.driver) return;
  const inGroup = bridges.filter((bridge) => bridge.conductor_group === (body.conductor_group ?? ""));
  if (inGroup.length === 0)
    findings.error(placeOf("conductor_group"), "no bridge serves this node's conductor group");
  else if (!inGroup.some(({ drivers }) => Array.isArray(drivers) && drivers.includes(body.driver)))
    findings.error(
      placeOf("driver"),
      `no bridge of its conductor group has ${body.driver} in hardware_types`,
    );
}

/** The node that an earlier run made. One that only shares its name is another machine, and an error. */
function findNode(node: WantedNode, { nodes, ports }: Existing, findings: Findings): JsonObject | undefined {
  const { body, placeOf } = node;
  const found = nodes.one("name", body.name) ?? nodes.one("uuid", body.uuid);
  if (!found) return undefined;
  const [machine, theirs] = [machineOf(body), machineOf(found)];
  const macs = ports.all("node_uuid", found.uuid).map(({ address }) => address);
  const sharesMac = node.ports.some((port) => macs.includes(port.body.address));
  const other =
    (body.uuid && body.uuid !== found.uuid && "another UUID") ||
    (!sharesMac && machine && theirs && machine !== theirs && "another BMC") ||
    (!sharesMac &&
      !(machine && theirs) &&
      macs.length > 0 &&
      node.ports.length > 0 &&
      "other MAC addresses") ||
    (!sharesMac && body.driver && body.driver !== found.driver && "another driver");
  const field = body.name === found.name ? "name" : "uuid";
  if (other)
    findings.error(placeOf(field), `the node ${found.uuid} has this ${field} already, with ${other}`);
  return found;
}

function planNode(node: WantedNode, existing: Existing, findings: Findings): NodePlan {
  const { body, placeOf } = node;
  const found = findNode(node, existing, findings);
  if (!found) checkBridge(node, existing, findings);
  const holder = existing.nodes.one("instance_uuid", body.instance_uuid);
  if (holder && holder !== found)
    findings.error(placeOf("instance_uuid"), `the node ${holder.uuid} has it already`);

  /** A port or port group, if this node has it. */
  function findPart(part: Wanted, listing: Listing): JsonObject | undefined {
    const matches = ["address", "name", "uuid"].flatMap<JsonObject>((field) => {
      const there = listing.one(field, part.body[field]);
      if (!there || there.node_uuid === found?.uuid) return there ?? [];
      const owner = existing.nodes.one("uuid", there.node_uuid)?.name ?? there.node_uuid;
      return findings.error(part.placeOf(field), `the node ${owner} has this ${field} already`) ?? [];
    });
    return matches[0];
  }

  const portgroups = node.portgroups.filter((group, at) => {
    const member = node.ports.find((port) => port.group === group);
    group.body.uuid ??= derivedUuid(
      "portgroup",
      labelOf(node),
      group.body.name ?? member?.body.address ?? at,
    );
    const there = findPart(group, existing.portgroups);
    if (there) group.body.uuid = there.uuid;
    return !there;
  });
  // A parent may be named, where the server shows its UUID.
  const { parent_node: _, ...comparable } = body;
  const differences = found ? differing(comparable, found) : [];
  const ports = node.ports.filter((port) => {
    const there = findPart(port, existing.ports);
    if (there) differences.push(...differing(port.body, there, `port ${port.body.address} `));
    return !there;
  });
  const plan = {
    node,
    uuid: found && String(found.uuid),
    portgroups,
    ports,
    traits: node.traits,
    differences,
  };
  if (!found) return plan;

  // Only a node that is as a break left it is completed. One that has moved on may be in use.
  const isFresh = found.provision_state === "enroll";
  const traits = Array.isArray(found.traits) ? found.traits : [];
  if (!isFresh || traits.length > 0) {
    if (node.traits.some((trait) => !traits.includes(trait))) differences.push("traits");
    plan.traits = [];
  }
  if (isFresh) return plan;
  differences.push(...ports.map((port) => `no port ${port.body.address}`));
  differences.push(...portgroups.map((group) => `no port group ${labelOf(group)}`));
  return { ...plan, ports: [], portgroups: [] };
}

export function planEnrolment(inventory: Inventory, existing: Existing, findings: Findings): Plan {
  const earlier = new Map<unknown, JsonObject>();
  const nodes = inventory.nodes.map((node) => {
    const { body, placeOf } = node;
    resolveProjects(node, existing, findings);
    const ident = body.parent_node;
    const parent =
      earlier.get(ident) ?? existing.nodes.one("name", ident) ?? existing.nodes.one("uuid", ident);
    if (ident && !parent)
      findings.error(placeOf("parent_node"), "no such node is enrolled, or further up in the file");
    if (parent && body.owner && body.owner !== parent.owner)
      findings.error(placeOf("parent_node"), "a node and its parent must have the same owner");
    const inChassis = (each: Wanted) => each.body.uuid === body.chassis_uuid;
    if (
      body.chassis_uuid &&
      !existing.chassis.one("uuid", body.chassis_uuid) &&
      !inventory.chassis.some(inChassis)
    )
      findings.error(placeOf("chassis_uuid"), "no chassis has this UUID");
    for (const key of [body.name, body.uuid]) if (key) earlier.set(key, body);
    return planNode(node, existing, findings);
  });
  const chassis = inventory.chassis.filter((each) => {
    const members = nodes.filter(({ node }) => node.chassis === each);
    // Its derived UUID changes with its first node, but a member that is enrolled still knows it.
    const known = members.map(({ uuid }) => existing.nodes.one("uuid", uuid)?.chassis_uuid).find(Boolean);
    if (known && each.placeOf("uuid") === each.placeOf()) each.body.uuid = known;
    return !existing.chassis.one("uuid", each.body.uuid);
  });
  return { chassis, nodes };
}
