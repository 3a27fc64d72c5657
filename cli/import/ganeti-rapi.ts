/** Reads Ganeti's remote API. It sends only GET, and the one job that this starts reads the configuration. */
import { X509Certificate } from "node:crypto";
import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { checkServerIdentity, type PeerCertificate } from "node:tls";
import * as v from "valibot";
import type { JsonObject } from "../../src/json.ts";
import type { Access } from "./source.ts";

const PATIENCE_MS = 120_000;

const HINTS: Record<number, string> = {
  401: "Set RACKWIRE_SOURCE_USERNAME and RACKWIRE_SOURCE_PASSWORD to a user of Ganeti's RAPI.",
  403: "The user needs the option read in Ganeti's users file.",
  404: "Check --from.",
};

/** Each value of `/2/query` comes with its status. */
export const queryAnswer = v.object({ data: v.array(v.array(v.tuple([v.number(), v.unknown()]))) });
const job = v.object({ status: v.string(), opresult: v.array(v.unknown()) });
const instanceInfo = v.record(
  v.string(),
  v.object({ uuid: v.string(), serial_no: v.number(), disks: v.array(v.unknown()) }),
);

export class Rapi {
  readonly #url: string;
  readonly #access: Access;
  readonly #pinned: string[];

  constructor(url: string, access: Access) {
    this.#url = url;
    this.#access = access;
    const certificates = access.ca?.split(/(?=-----BEGIN)/) ?? [];
    this.#pinned = certificates.map((each) => new X509Certificate(each).fingerprint256);
  }

  /** Ganeti's own certificate names ganeti.example.com on every cluster, so the very one in the file needs no name. */
  #checkIdentity = (host: string, certificate: PeerCertificate) =>
    this.#pinned.includes(certificate.fingerprint256) ? undefined : checkServerIdentity(host, certificate);

  /** Redirects are not followed, since the password would go with them. */
  async get<Output>(path: string, schema: v.GenericSchema<unknown, Output>): Promise<Output> {
    const url = new URL(this.#url + path);
    const options = {
      ca: this.#access.ca,
      checkServerIdentity: this.#checkIdentity,
      headers: { Accept: "application/json", ...(await this.#access.credentials?.()) },
      agent: false,
      signal: AbortSignal.timeout(PATIENCE_MS),
    };
    const [status = 0, body] = await new Promise<IncomingMessage>((resolve, reject) => {
      (url.protocol === "https:" ? https : http)(url, options, resolve).on("error", reject).end();
    })
      .then(async (response) => [response.statusCode, await text(response)] as const)
      .catch((error: Error) => {
        const hint = /certificate/i.test(error.message) ? " Give Ganeti's certificate with --ca-file." : "";
        throw new Error(`cannot reach the source ${url.origin} (${error.message}).${hint}`);
      });
    const asked = `GET ${url.pathname} at the source`;
    if (status !== 200)
      throw new Error(`${asked} gave ${status}. ${HINTS[status] ?? "See Ganeti's rapi-daemon.log."}`);
    const answer = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), body);
    if (!answer.success) throw new Error(`${asked}: the answer is not Ganeti's. Check --from.`);
    return answer.output;
  }

  /** A field that an item lacks, or that an older Ganeti does not know, is left out. */
  async query(resource: string, fields: string[]): Promise<JsonObject[]> {
    const { data } = await this.get(`/2/query/${resource}?fields=${fields.join(",")}`, queryAnswer);
    return data.map((row) =>
      Object.fromEntries(row.flatMap(([status, value], at) => (status === 0 ? [[fields[at], value]] : []))),
    );
  }

  /** Only this says where disks are. It asks no node, and takes no lock. Undefined if Ganeti fails the job. */
  async staticInfo(name: string) {
    const path = `/2/instances/${encodeURIComponent(name)}/info?static=1`;
    const id = await this.get(
      path,
      v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.integer()),
    );
    const deadline = performance.now() + PATIENCE_MS;
    for (let waitMs = 20; performance.now() < deadline; waitMs = Math.min(2 * waitMs, 500)) {
      await sleep(waitMs);
      const {
        status,
        opresult: [result],
      } = await this.get(`/2/jobs/${id}`, job);
      if (status === "error" || status === "canceled") return undefined;
      if (status === "success") return v.is(instanceInfo, result) ? Object.values(result)[0] : undefined;
    }
    throw new Error(`job ${id} at the source does not end. Check that no filter holds Ganeti's queue.`);
  }
}
