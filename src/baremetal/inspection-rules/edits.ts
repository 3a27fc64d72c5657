/**
 * What one rule does to the node and its ports. They are checked as a patch is, once the rule has ended, so its
 * actions can build a value that is valid only when whole, such as a `local_link_connection`.
 */
import { and, eq, ne, or } from "drizzle-orm";
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { type JsonObject, sameJson } from "../../json.ts";
import { applyPatch, settingPatch } from "../conventions/input.ts";
import { trait } from "../conventions/traits-schema.ts";
import { MAX_VERSION } from "../conventions/versions.ts";
import { hardwareTypes, INTERFACE_NAMES } from "../drivers/hardware-types.ts";
import type { Findings } from "../inspection/findings.ts";
import { type Draft, duplicateNode } from "../nodes/draft.ts";
import { changeFields } from "../nodes/editing.ts";
import { reveal } from "../nodes/secrets.ts";
import { type Node, nodes } from "../nodes/store.ts";
import type { Port } from "../ports/store.ts";
import { setTraits } from "../traits/editing.ts";

/** A JSON document that actions replace. */
export class Document {
  value: JsonObject;
  readonly #original: JsonObject;
  readonly #takesNewKeys: boolean;

  constructor(value: JsonObject, { takesNewKeys = false } = {}) {
    this.#takesNewKeys = takesNewKeys;
    this.value = value;
    this.#original = value;
  }

  requireKey(key: string): void {
    if (!this.#takesNewKeys && !Object.hasOwn(this.#original, key))
      throw invalid(`There is no attribute ${key}.`);
  }

  /** By top-level key. One that was removed is undefined. */
  changes(): JsonObject {
    const keys = Object.keys({ ...this.#original, ...this.value });
    const changed = keys.filter((key) => this.value[key] !== this.#original[key]);
    return Object.fromEntries(changed.map((key) => [key, this.value[key]]));
  }
}

async function visibleNode({ context: { env }, node }: Draft, withSecrets: boolean): Promise<JsonObject> {
  const shown = Object.fromEntries(Object.entries(node).filter(([name]) => nodes.field(name)));
  if (!withSecrets) return shown;
  const driver_info = await reveal(env, node, "driver_info");
  return { ...shown, driver_info, instance_info: await reveal(env, node, "instance_info") };
}

/** A new hardware type brings its defaults for the interfaces that it lacks. */
function unsuitedInterfaces(node: Node, driver: string | undefined): Partial<Node> {
  const type = hardwareTypes.get(driver ?? "");
  const unsuited = INTERFACE_NAMES.filter(
    (name) => type?.[name].includes(node[`${name}_interface`] ?? "") === false,
  );
  return Object.fromEntries(unsuited.map((name) => [`${name}_interface`, null]));
}

/** A unique index would refuse the whole change, on every attempt. */
async function requireUnique(
  { context, node }: Draft,
  { name, instance_uuid }: Partial<Node>,
): Promise<void> {
  const { table } = nodes;
  const same = or(
    typeof name === "string" ? eq(table.name, name) : undefined,
    instance_uuid ? eq(table.instance_uuid, instance_uuid) : undefined,
  );
  const rival = same && (await context.db.get(nodes.one(and(same, ne(table.uuid, node.uuid)))));
  if (rival) throw duplicateNode(node, rival.name === name ? "nodes.name" : "nodes.instance_uuid");
}

export class Edits {
  readonly node: Document;
  readonly pluginData: Document;
  readonly #ports = new Map<Port, Document>();
  readonly #findings: Findings;

  private constructor(findings: Findings, node: JsonObject) {
    this.#findings = findings;
    this.node = new Document(node);
    this.pluginData = new Document(findings.pluginData, { takesNewKeys: true });
  }

  static async open(findings: Findings, withSecrets: boolean): Promise<Edits> {
    return new Edits(findings, await visibleNode(findings.draft, withSecrets));
  }

  get variables(): JsonObject {
    return { node: this.node.value, inventory: this.#findings.inventory, plugin_data: this.pluginData.value };
  }

  port(ident: string): Document {
    const port = this.#findings.ports.find(ident);
    if (!port) throw invalid(`Port ${ident} could not be found.`);
    const document = this.#ports.get(port) ?? new Document(port);
    this.#ports.set(port, document);
    return document;
  }

  async keep(): Promise<void> {
    const { draft, ports } = this.#findings;
    this.#findings.pluginData = this.pluginData.value;
    for (const [port, document] of this.#ports) ports.edit(port, document.changes());
    const { traits: _traits, ...fields } = this.node.changes();
    const traits = this.node.value.traits ?? [];
    if (!sameJson(traits, draft.node.traits)) setTraits(draft, parseInput(v.array(trait), traits, "traits"));
    const patch = settingPatch(fields);
    if (patch.length === 0) return;
    const asked = applyPatch(nodes, draft.node, patch, MAX_VERSION);
    const changes = { ...unsuitedInterfaces(draft.node, asked.driver), ...asked };
    await changeFields(draft, changes, { patch, version: MAX_VERSION, resetInterfaces: false });
    await requireUnique(draft, changes);
  }
}
