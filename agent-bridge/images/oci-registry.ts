/** One repository of a container registry, and the token that it takes. */
import * as v from "valibot";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure } from "../handler.ts";
import { type HttpResponse, httpRequest } from "../http-client.ts";
import { printableUrl } from "../printable-url.ts";

const MAX_DOCUMENT_BYTES = 4 * 2 ** 20;

const token = v.optional(v.pipe(v.string(), v.regex(/^[\x21-\x7e]*$/)));
const grant = v.pipe(v.string(), v.parseJson(), v.object({ token, access_token: token }));

/** A secret is `user:password`, the base64 of that as in Docker's config, or a password alone. */
function basicAuthorization(secret: string): string {
  const isEncoded =
    /^[A-Za-z\d+/]+=*$/.test(secret) && /^[ -~]*:[ -~]*$/.test(Buffer.from(secret, "base64").toString());
  const pair = secret.includes(":") ? secret : `:${secret}`;
  return `Basic ${isEncoded ? secret : Buffer.from(pair).toString("base64")}`;
}

interface Access {
  allow: AllowList;
  /** The registry, with its scheme. */
  origin: string;
  name: string;
  secret: string | undefined;
  signal: AbortSignal;
}

export class Repository {
  readonly #access: Access;
  /** What the registry has asked for so far. */
  headers: Record<string, string> = {};

  constructor(access: Access) {
    this.#access = access;
  }

  url(kind: "manifests" | "blobs", reference: string): URL {
    return new URL(`/v2/${this.#access.name}/${kind}/${reference}`, this.#access.origin);
  }

  async manifest(reference: string, mediaTypes: string[]): Promise<Buffer> {
    const ask = () =>
      this.#get(this.url("manifests", reference), { ...this.headers, accept: mediaTypes.join(", ") });
    let response = await ask();
    if (response.status === 401) {
      response.discard();
      this.headers = { authorization: await this.#answer(response.headers["www-authenticate"] ?? "") };
      response = await ask();
    }
    return this.#read(response);
  }

  async #answer(challenge: string): Promise<string> {
    const { origin, name, secret } = this.#access;
    const basic = secret === undefined ? undefined : basicAuthorization(secret);
    const parameter = (key: string) => new RegExp(`\\b${key}="([^"]*)"`, "i").exec(challenge)?.[1];
    const realm = parameter("realm") ?? "";
    if (!/^bearer /i.test(challenge) || !URL.canParse(realm)) {
      if (basic) return basic;
      throw new CommandFailure(
        "denied",
        `The registry ${origin} asks for credentials. Set image_pull_secret.`,
      );
    }
    const url = new URL(realm);
    if (url.protocol !== "https:" && origin.startsWith("https:")) {
      const message = `The registry ${origin} sends its clients to ${printableUrl(url)} for a token, without TLS. Check that registry.`;
      throw new CommandFailure("refused", message);
    }
    const service = parameter("service");
    if (service) url.searchParams.set("service", service);
    url.searchParams.set("scope", `repository:${name}:pull`);
    const answer = await this.#read(await this.#get(url, basic ? { authorization: basic } : {}));
    const parsed = v.safeParse(grant, answer.toString());
    const granted = parsed.success && (parsed.output.token || parsed.output.access_token);
    if (granted) return `Bearer ${granted}`;
    throw new CommandFailure("failed", `${printableUrl(url)} gave no token. Check that registry.`);
  }

  #get(url: URL, headers: Record<string, string>): Promise<HttpResponse> {
    const { allow, signal } = this.#access;
    return httpRequest({ url, headers, signal, permit: (hop) => allow.imageAddresses(hop) });
  }

  #read(response: HttpResponse): Promise<Buffer> {
    const { status, url } = response;
    if (status === 200) return response.bytes(MAX_DOCUMENT_BYTES);
    response.discard();
    const answered = `${printableUrl(url)} answered HTTP ${status}.`;
    if (status === 401 || status === 403)
      throw new CommandFailure("denied", `${answered} Check image_pull_secret, and the repository's name.`);
    if (status >= 500 || status === 429)
      throw new CommandFailure("unreachable", `${answered} Check that registry.`);
    throw new CommandFailure("failed", `${answered} Check the repository's name, and the tag or digest.`);
  }
}
