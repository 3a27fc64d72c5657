/** Signs in to a Keystone, and posts to Nova's `os-server-external-events`. */
import * as v from "valibot";
import type { Line } from "../channel.ts";
import { discard, failure, post, type Result } from "../sending.ts";
import type { ExternalEvent } from "./external-events.ts";

const LONGEST_ANSWER = 65_536;

/** The first microversion that has the event. */
const versionFor = (events: ExternalEvent[]) =>
  events.some(({ name }) => name === "power-update") ? "2.76" : "2.1";

function authRequest({ webhook: { auth }, secrets: [secret] }: Line) {
  if (auth?.application_credential_id) {
    const application_credential = { id: auth.application_credential_id, secret };
    return { identity: { methods: ["application_credential"], application_credential } };
  }
  const user = { name: auth?.username, domain: { name: auth?.user_domain_name }, password: secret };
  return {
    identity: { methods: ["password"], password: { user } },
    scope: { project: { name: auth?.project_name, domain: { name: auth?.project_domain_name } } },
  };
}

async function signIn(line: Line): Promise<string | Result> {
  const { webhook, memory, timeoutSeconds } = line;
  const url = `${webhook.auth?.auth_url}/auth/tokens?nocatalog`;
  const answer = await post("Keystone", url, {}, JSON.stringify({ auth: authRequest(line) }), timeoutSeconds);
  if (!(answer instanceof Response)) return answer;
  await discard(answer);
  const value = answer.headers.get("X-Subject-Token");
  if (!answer.ok || !value) return failure("Keystone", answer, "It gave no token. Check the webhook's auth.");
  memory.token = { value, revision: webhook.revision };
  return value;
}

async function bodyOf({ body }: Response): Promise<unknown> {
  let text = "";
  for await (const part of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += part;
    if (text.length > LONGEST_ANSWER) return undefined;
  }
  return JSON.parse(text);
}

const verdicts = v.object({ events: v.pipe(v.array(v.object({ code: v.number() })), v.nonEmpty()) });
const noSuchServers = v.object({
  itemNotFound: v.object({ message: v.pipe(v.string(), v.regex(/instance/i)) }),
});
const badRequest = v.object({ badRequest: v.object({}) });

const REASONS: Record<number, string> = {
  200: "accepted",
  404: "Nova has no such server",
  422: "the server is on no host",
};

/** What Nova can never accept is dropped, as upstream drops it. What an operator can mend is tried again. */
async function judge(answer: Response, events: ExternalEvent[]): Promise<Result> {
  const { status } = answer;
  const body = await bodyOf(answer).catch(() => undefined);
  const told = (codeAt: (index: number) => number): Result => ({
    outcome: events.some((_, index) => codeAt(index) === 200) ? "delivered" : "dropped",
    status,
    detail: events
      .map(({ name, server_uuid }, index) => {
        const code = codeAt(index);
        return `${name} for ${server_uuid}: ${REASONS[code] ?? `refused with ${code}`}.`;
      })
      .join(" "),
  });
  if (answer.ok && v.is(verdicts, body)) return told((index) => body.events[index]?.code ?? status);
  // Older releases answer 404, where newer ones give that code to each event of a 207.
  if (status === 404 && v.is(noSuchServers, body)) return told(() => status);
  if (status === 400 && v.is(badRequest, body)) return told(() => status);
  if (status === 406 && versionFor(events) !== "2.1") return told(() => status);
  if (status === 403) return failure("Nova", answer, "Check the roles of the webhook's user.");
  const isElsewhere = status === 404 || answer.ok;
  return failure(
    "Nova",
    answer,
    isElsewhere ? "Check that the URL is the compute endpoint, as in /v2.1." : "",
  );
}

export async function tellNova(line: Line, events: ExternalEvent[], requestId: string): Promise<Result> {
  const { webhook, memory, timeoutSeconds } = line;
  const remembered = memory.token?.revision === webhook.revision ? memory.token.value : undefined;
  const token = remembered ?? (await signIn(line));
  if (typeof token !== "string") return token;
  const version = versionFor(events);
  const headers = {
    "X-Auth-Token": token,
    "OpenStack-API-Version": `compute ${version}`,
    "X-OpenStack-Nova-API-Version": version,
    "X-OpenStack-Request-Id": requestId,
  };
  const url = `${webhook.url.replace(/\/+$/, "")}/os-server-external-events`;
  const answer = await post("Nova", url, headers, JSON.stringify({ events }), timeoutSeconds);
  if (!(answer instanceof Response)) return answer;
  if (answer.status === 401) memory.token = undefined;
  if (answer.status !== 401 || !remembered) return judge(answer, events);
  await discard(answer);
  return tellNova(line, events, requestId);
}
