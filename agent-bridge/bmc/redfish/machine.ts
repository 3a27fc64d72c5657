/** One system of a Redfish service, for one operation: how to find its resources, read them and change them. */
import * as v from "valibot";
import { CommandFailure } from "../../handler.ts";
import { type RedfishClient, ROOT_PATH } from "./client.ts";
import { isRejection, Rejection } from "./rejection.ts";
import { chassis, collection, manager, serviceRoot, system, tagged } from "./resources.ts";
import type { Answer, Call } from "./transport.ts";

const SYSTEMS_PATH = "/redfish/v1/Systems";
/** A BMC whose pages never end must not hold the bridge for ever. */
const MAX_PAGES = 50;

export interface Resource<Document> {
  path: string;
  document: Document;
  etag: string | undefined;
}

type Schema<Document> = v.GenericSchema<unknown, Document>;
type Tagged = Resource<{ "@odata.etag"?: string | undefined }>;

export const lastSegment = (path: string) => path.replace(/\/$/, "").split("/").at(-1) ?? path;

export class RedfishMachine {
  readonly #client: RedfishClient;
  readonly #systemId: string | undefined;
  readonly signal: AbortSignal;

  constructor(client: RedfishClient, systemId: string | undefined, signal: AbortSignal) {
    this.#client = client;
    this.#systemId = systemId;
    this.signal = signal;
  }

  /** How a message begins. */
  get name(): string {
    return `The BMC at ${this.#client.origin}`;
  }

  lacks(feature: string): CommandFailure {
    return new CommandFailure(
      "refused",
      `${this.name} does not offer ${feature}. Check its firmware and licence.`,
    );
  }

  send(call: Omit<Call, "signal">): Promise<Answer> {
    return this.#client.send({ ...call, signal: this.signal });
  }

  async read<Document>(path: string, schema: Schema<Document>): Promise<Resource<Document>> {
    return { path, ...(await this.#client.get(path, schema, this.signal)) };
  }

  /** Undefined if there is no link, or it leads nowhere. */
  async follow<Document>(path: string | undefined, schema: Schema<Document>) {
    if (!path) return undefined;
    return this.read(path, schema).catch((error) => {
      if (!isRejection(error, 404, 405, 501)) throw error;
      return undefined;
    });
  }

  /** One after the other, as BMCs are easily swamped. */
  async followAll<Document>(paths: string[] | undefined, schema: Schema<Document>) {
    const found: Resource<Document>[] = [];
    for (const path of paths ?? []) {
      const resource = await this.follow(path, schema);
      if (resource) found.push(resource);
    }
    return found;
  }

  async memberPaths(path: string | undefined): Promise<string[]> {
    const paths = new Set<string>();
    for (let next = path, pages = 0; next && pages < MAX_PAGES; pages++) {
      const page = await this.follow(next, v.partial(collection));
      for (const member of page?.document.Members ?? []) paths.add(member);
      next = page?.document["Members@odata.nextLink"];
    }
    return [...paths];
  }

  async members<Document>(path: string | undefined, schema: Schema<Document>) {
    return this.followAll(await this.memberPaths(path), schema);
  }

  async root() {
    return (await this.read(ROOT_PATH, serviceRoot)).document;
  }

  async systemPaths(): Promise<string[]> {
    return (await this.read((await this.root()).Systems ?? SYSTEMS_PATH, collection)).document.Members;
  }

  async system() {
    const id = this.#systemId;
    if (id) return this.read(id.includes("/") ? id : `${SYSTEMS_PATH}/${encodeURIComponent(id)}`, system);
    const known = await this.follow(this.#client.onlySystem, system);
    if (known) return known;
    this.#client.onlySystem = await this.#onlySystem();
    return this.read(this.#client.onlySystem, system);
  }

  /** Some BMCs call the link `Managers`, and some that have only one give no link. */
  async managers() {
    const { Links } = (await this.system()).document;
    const linked = Links?.ManagedBy ?? Links?.Managers;
    if (linked) return this.followAll(linked, manager);
    const all = await this.memberPaths((await this.root()).Managers);
    return this.followAll(all.length === 1 ? all : [], manager);
  }

  async chassis() {
    return this.followAll((await this.system()).document.Links?.Chassis, chassis);
  }

  /** Tries the ETag as given, then without `W/`, then none. The second round is for a tag that went stale. */
  async patch(resource: Tagged, body: object, secrets: string[] = [], lastRound = false): Promise<Answer> {
    const { path } = resource;
    const tag = [resource.etag, resource.document["@odata.etag"]].find(
      (each) => each && !/^(W\/)?""$/.test(each),
    );
    let refusal: Rejection | undefined;
    for (const each of new Set([tag, tag?.replace(/^W\//, ""), undefined])) {
      try {
        const headers = each ? { "If-Match": each } : undefined;
        return await this.send({ method: "PATCH", path, body, headers, secrets });
      } catch (error) {
        if (!(error instanceof Rejection && isAboutTheTag(error))) throw error;
        refusal ??= error;
      }
    }
    if (lastRound) throw refusal;
    return this.patch(await this.read(path, v.object(tagged)), body, secrets, true);
  }

  async #onlySystem(): Promise<string> {
    const paths = await this.systemPaths();
    if (paths[0] && paths.length === 1) return paths[0];
    const advice = paths[0] ? `Set redfish_system_id to one, such as ${paths[0]}` : "Check redfish_address";
    throw new CommandFailure("refused", `${this.name} has ${paths.length} systems. ${advice}.`);
  }
}

function isAboutTheTag({ status, detail }: Rejection): boolean {
  return status === 412 || status === 428 || /if-match|\betag|precondition/i.test(detail);
}
