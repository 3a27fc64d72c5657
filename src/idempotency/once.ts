/**
 * `Idempotency-Key`: a retry gets the first answer, and changes nothing. The key is claimed before the handler
 * runs and the answer is kept after it, so a crash can fall in between. The change log then says whether the first
 * request committed. If it did not, the retry takes the key over, which stops the first from ever committing.
 */
import type { SQL } from "drizzle-orm";
import { pause } from "../db/database.ts";
import { ApiError, invalid, unavailable } from "../errors.ts";
import { readText } from "../http/body.ts";
import type { Api, Call, GuardedRoute } from "../http/route.ts";
import { sha256 } from "../secrets/bytes.ts";
import { keepAnswer, keptAnswer, REPLAYED } from "./answers.ts";
import { fingerprintsOf } from "./fingerprint.ts";
import { answerFromLog, hasCommitted } from "./recovery.ts";
import { type Claim, type Claimant, claimKey, claimOf, endClaim, releaseKey, supersede } from "./store.ts";

export const IDEMPOTENCY_HEADER = "Idempotency-Key";

/** No route takes more. Each applies its own limit afterwards. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;
/** How long a retry lets a request that has not ended go on, before it takes it for dead. */
const PATIENCE_MS = 3000;
const MOST_LOOKS = 60;

function keyOf(header: string): string {
  // The IETF's draft quotes the key, and most clients do not.
  const key = /^"(.*)"$/.exec(header)?.[1] ?? header;
  if (!/^[\x20-\x7e]{1,255}$/.test(key))
    throw invalid(`An ${IDEMPOTENCY_HEADER} is 1 to 255 printable ASCII characters.`);
  return key;
}

/** A key is its sender's own, so that nobody gets an answer that was meant for another. */
function claimIdOf({ caller: { userId, projectId, credentials } }: Call, key: string): Promise<string> {
  const scope = credentials === "unrestricted" ? [] : [credentials.domain_id, credentials.system_scope];
  return sha256(JSON.stringify([userId, projectId, ...scope, key]));
}

async function run(route: GuardedRoute, call: Call, claim: Claimant): Promise<Response> {
  const end = async (statement: SQL) => void (await call.db.batch([statement]).catch(() => undefined));
  const response = await route.handle(call).catch(async (error) => {
    // After a refusal the key is free for a mended request, unless something was done all the same.
    const isRefusal = error instanceof ApiError && error.status < 500;
    await end(isRefusal ? releaseKey(claim, hasCommitted(route, claim.request_id)) : endClaim(claim, null));
    throw error;
  });
  const { answer, sealed } = await keepAnswer(call.env, claim.id, response);
  await end(endClaim(claim, sealed));
  return answer;
}

const reused = () =>
  new ApiError(
    422,
    `This ${IDEMPOTENCY_HEADER} was used for a different request, or with other roles. Use a new one.`,
  );

async function handleKeyed(api: Api, route: GuardedRoute, given: Call, key: string): Promise<Response> {
  const text = await readText(given.request, MAX_BODY_BYTES);
  const call = { ...given, request: new Request(given.request, { body: text }) };
  const fingerprints = await fingerprintsOf(call, text);
  const mine = {
    id: await claimIdOf(call, key),
    fingerprint: fingerprints[0] ?? "",
    request_id: call.requestId,
  };
  const afterWriting = async (...writes: SQL[]): Promise<Claim | undefined> => {
    const { statement, decode } = claimOf(mine.id);
    return decode((await call.db.batch([...writes, statement])).at(-1) ?? []);
  };

  for (let looks = 0; looks < MOST_LOOKS; looks++) {
    const claim = await afterWriting(claimKey(mine));
    if (!claim || claim.request_id === call.requestId) return run(route, call, mine);
    if (!fingerprints.includes(claim.fingerprint)) throw reused();
    const kept = claim.answer && (await keptAnswer(call.env, claim.id, claim.answer));
    if (kept) return replayed(kept, claim);
    if (!claim.ended && Date.now() - claim.created_at < PATIENCE_MS) {
      await pause(200);
      continue;
    }
    const committed = hasCommitted(route, claim.request_id);
    const now = await afterWriting(...supersede(claim, mine, committed));
    if (now?.request_id === call.requestId) return run(route, call, mine);
    if (now?.request_id === claim.request_id && now.answer === claim.answer)
      return replayed(await answerFromLog(api, route, call, claim.request_id, text), claim);
  }
  throw unavailable(`Another request with this ${IDEMPOTENCY_HEADER} is still running. Try again.`);
}

function replayed(response: Response, { request_id }: Claim): Response {
  response.headers.set(REPLAYED, request_id);
  return response;
}

export function handleOnce(api: Api, route: GuardedRoute, call: Call): Promise<Response> {
  const header = route.method === "GET" ? null : call.request.headers.get(IDEMPOTENCY_HEADER);
  return header === null ? route.handle(call) : handleKeyed(api, route, call, keyOf(header));
}
