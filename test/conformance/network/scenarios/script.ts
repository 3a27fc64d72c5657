/**
 * Scenarios as lists of requests. In `admin POST networks as shared`, the caller is the member unless one is
 * named, the path is below `/v2.0`, and later requests may say `@shared` for the new id. A resource's fields
 * get its key around them.
 */
import type { Scenario } from "../../differential/dialect.ts";
import { at, succeeded } from "../../differential/server.ts";
import { Abandoned, type Reply, type Session } from "../../differential/session.ts";
import { kinds, ROOT } from "../vocabulary.ts";

export type Step = string | [line: string, body: unknown, headers?: Record<string, string>];

const LINE = /^(?:(admin|other|service) )?([A-Z]+) (\S+)(?: as (\w+))?$/;
const NAME = /@(\w+)/g;

function wrapped(method: string, path: string, body: unknown): unknown {
  const collection = path.split("/").at(method === "POST" ? -1 : -2);
  const kind = Object.values(kinds).find((each) => each.path.split("/").at(-1) === collection);
  if (!kind || typeof body !== "object") return body;
  return { [Array.isArray(body) ? `${kind.key}s` : kind.key]: body };
}

/** Gives the last reply. */
export async function play(session: Session, steps: Step[]): Promise<Reply | undefined> {
  const ids = new Map<string, string>();
  let reply: Reply | undefined;
  for (const step of steps) {
    const text = JSON.stringify(typeof step === "string" ? [step] : step);
    // The refusal that left a name unmade has been reported as a difference.
    if ([...text.matchAll(NAME)].some(([, name = ""]) => !ids.has(name))) continue;
    const [line, body, headers] = JSON.parse(text.replace(NAME, (_, name) => ids.get(name) ?? ""));
    const [, caller = "member", method = "", path = "", name] = LINE.exec(line) ?? [];
    const filled = await session.fill(`${method} ${ROOT}/${path}`);
    reply = await session.send(filled, wrapped(method, path, body), caller, headers);
    if (!name) continue;
    if (succeeded(reply)) ids.set(name, String(at(Object.values(Object(reply.body))[0], "id")));
    else if (reply.agreed) throw new Abandoned(`${line} gave ${JSON.stringify(reply.body)}`);
  }
  return reply;
}

export const script =
  (...steps: Step[]): Scenario =>
  async (session) => {
    await play(session, steps);
  };

/** One request for each of the variants, which are laid over the same fields. */
export const each = (line: string, fields: object, variants: object[]): Step[] =>
  variants.map((variant) => [line, { ...fields, ...variant }]);

/** Variants that differ in one attribute. */
export const values = (attribute: string, ...all: unknown[]) => all.map((value) => ({ [attribute]: value }));
