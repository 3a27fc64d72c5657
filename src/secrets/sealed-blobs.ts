/** Sealed objects in R2. Each carries its key's id as metadata, so that a listing tells which need resealing. */
import { change } from "../db/change.ts";
import type { Env } from "../env.ts";
import { damaged, resealEntry, type SealedPlace } from "./sealed-place.ts";
import { keyIdOf, openBytes, sealBytes } from "./sealing.ts";

const BATCH_OBJECTS = 100;
const BATCH_BYTES = 8 * 1024 * 1024;

/** The object's name is the owner that it is sealed for. False if `onlyIf` did not hold. */
export async function putSealed(env: Env, name: string, plain: string, onlyIf?: R2Conditional) {
  const sealed = await sealBytes(env, name, plain);
  const options = { customMetadata: { key_id: keyIdOf(sealed) }, ...(onlyIf && { onlyIf }) };
  return Boolean(await env.BLOBS.put(name, sealed, options));
}

async function* listed(env: Env, prefix: string) {
  let cursor: string | undefined;
  do {
    const page = await env.BLOBS.list({ prefix, cursor, include: ["customMetadata"] });
    for (const { key, size, customMetadata } of page.objects) {
      // A copy of the bucket may have lost the metadata.
      const keyId = customMetadata?.key_id ?? (await readKeyId(env, key));
      if (keyId !== undefined) yield { name: key, size, keyId };
    }
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
}

async function readKeyId(env: Env, name: string): Promise<string | undefined> {
  const head = await env.BLOBS.get(name, { range: { offset: 0, length: 16 } });
  return head ? keyIdOf(new Uint8Array(await head.arrayBuffer())) : undefined;
}

/** In place, so that a reader always finds it; and only if it is still there, so that none comes back. */
async function resealObject(env: Env, name: string): Promise<boolean> {
  const stored = await env.BLOBS.get(name);
  if (!stored) return false;
  const plain = await openBytes(env, name, new Uint8Array(await stored.arrayBuffer())).catch(damaged(name));
  return putSealed(env, name, plain, { etagMatches: stored.etag });
}

export const sealedBlobs = (prefix: string): SealedPlace => ({
  name: prefix,
  async count({ env }) {
    const counts = new Map<string, number>();
    for await (const { keyId } of listed(env, prefix)) counts.set(keyId, (counts.get(keyId) ?? 0) + 1);
    return [...counts];
  },
  async reseal(context, keyIds) {
    let [count, bytes] = [0, 0];
    for await (const { name, size, keyId } of listed(context.env, prefix)) {
      if (!keyIds.includes(keyId) || !(await resealObject(context.env, name))) continue;
      bytes += size;
      if (++count === BATCH_OBJECTS || bytes >= BATCH_BYTES) break;
    }
    const entries = count > 0 ? [resealEntry(prefix, count)] : [];
    return change(context, async () => ({ writes: [], entries, result: count }));
  },
});
