/** An answer, kept to be given again. A stored format, for a day: add to it, but change nothing in it. */
import type { Env } from "../env.ts";
import { open, seal } from "../secrets/sealing.ts";

/** On an answer that is given again. It names the request that did the work. */
export const REPLAYED = "Idempotent-Replayed";

/** Sealed and in base64, it must still fit in a row. */
const MAX_CHARACTERS = 400_000;

interface Kept {
  status: number;
  headers: [string, string][];
  body: string;
}

const ownerOf = (claim: string) => `${claim}/answer`;
const toResponse = ({ status, headers, body }: Kept) => new Response(body || null, { status, headers });

/** Reading a response uses it up, so this gives another. */
export async function keepAnswer(env: Env, claim: string, response: Response) {
  const kept: Kept = { status: response.status, headers: [...response.headers], body: await response.text() };
  const text = JSON.stringify(kept);
  return {
    answer: toResponse(kept),
    sealed: text.length > MAX_CHARACTERS ? null : await seal(env, ownerOf(claim), text),
  };
}

/** Undefined if its key has been retired since. */
export const keptAnswer = (env: Env, claim: string, sealed: string): Promise<Response | undefined> =>
  open(env, ownerOf(claim), sealed).then(
    (text) => toResponse(JSON.parse(text)),
    () => undefined,
  );
