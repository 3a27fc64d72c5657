/** Reads an Ironic, at the newest microversion that both it and Rackwire have. */
import { MAX_VERSION } from "../../src/baremetal/conventions/versions.ts";
import type { JsonObject } from "../../src/json.ts";
import { inParts } from "../../src/lists.ts";
import { ifMissing } from "../client.ts";
import type { Source } from "./source.ts";

/** Earlier ones do not show how a node is driven. */
const OLDEST_VERSION = 31;
const CHILDREN_SINCE = 83;
const BIOS_DETAIL_SINCE = 74;
/** Gentle on an Ironic that is in use. */
const REQUESTS_AT_ONCE = 4;

const LISTS = {
  chassis: { since: 1, path: "chassis/detail", key: "chassis" },
  deploy_template: { since: 55, path: "deploy_templates?detail=true", key: "deploy_templates" },
  runbook: { since: 92, path: "runbooks?detail=true", key: "runbooks" },
  inspection_rule: { since: 96, path: "inspection_rules?detail=true", key: "inspection_rules" },
  node: { since: 1, path: "nodes/detail", key: "nodes" },
  portgroup: { since: 23, path: "portgroups/detail", key: "portgroups" },
  port: { since: 1, path: "ports/detail", key: "ports" },
  volume_connector: { since: 32, path: "volume/connectors?detail=true", key: "connectors" },
  volume_target: { since: 32, path: "volume/targets?detail=true", key: "targets" },
  allocation: { since: 52, path: "allocations", key: "allocations" },
};

/** Each is under a node, from that version on. */
export const RECORDS = { history: 78, bios: 40, firmware: 86, inventory: 81 };

export class Ironic {
  readonly #source: Source;
  readonly version: number;

  private constructor(source: Source, version: number) {
    this.#source = source;
    this.version = version;
  }

  static async negotiate(source: Source): Promise<Ironic> {
    const { headers, body } = await source.answer("/v1/");
    const newest = headers["x-openstack-ironic-api-maximum-version"] ?? Object(body).version?.version;
    const minor = /^1\.(\d+)$/.exec(String(newest))?.[1];
    if (minor === undefined) throw new Error(`${source.url} does not answer as Ironic does. Check --from.`);
    if (Number(minor) < OLDEST_VERSION)
      throw new Error(
        `the source has API version 1.${minor}, and an import needs 1.${OLDEST_VERSION} (Ocata)`,
      );
    const version = Math.min(Number(minor), MAX_VERSION);
    source.headers["X-OpenStack-Ironic-API-Version"] = `1.${version}`;
    return new Ironic(source, version);
  }

  async list(kind: keyof typeof LISTS): Promise<JsonObject[]> {
    const { since, path, key } = LISTS[kind];
    const query = kind === "node" && this.version >= CHILDREN_SINCE ? "?include_children=true" : "";
    return this.version < since ? [] : this.#source.all(`/v1/${path}${query}`, key);
  }

  /** Of those of the nodes that have any. */
  async *records(kind: string, nodes: string[]): AsyncGenerator<JsonObject> {
    for (const some of inParts(nodes, REQUESTS_AT_ONCE)) {
      const found = await Promise.all(some.map((node) => this.#record(kind, node).catch(ifMissing)));
      yield* found.filter((record) => record !== undefined);
    }
  }

  async #record(kind: string, node_uuid: string): Promise<JsonObject | undefined> {
    const path = `/v1/nodes/${encodeURIComponent(node_uuid)}/${kind}`;
    if (kind === "inventory") return { ...(await this.#source.get(path)), node_uuid };
    const hasDetail = kind === "history" || (kind === "bios" && this.version >= BIOS_DETAIL_SINCE);
    const list = await this.#source.all(hasDetail ? `${path}?detail=true` : path, kind);
    return list.length > 0 ? { node_uuid, list } : undefined;
  }
}
