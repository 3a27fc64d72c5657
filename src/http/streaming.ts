import { logFault } from "../context.ts";

const headers = { "Content-Type": "application/json" };

/**
 * Sends JSON as its reader takes it. The generator returns its last part, so a short answer needs no stream.
 * Whatever is wrong with the request must show in the first part, while the status can still tell.
 */
export async function streamedJson(
  requestId: string,
  parts: AsyncGenerator<string, string>,
): Promise<Response> {
  const head = await parts.next();
  if (head.done) return new Response(head.value, { headers });
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    start: (stream) => stream.enqueue(encoder.encode(head.value)),
    async pull(stream) {
      const part = await parts.next().catch((error) => {
        logFault(requestId, error);
        throw error;
      });
      stream.enqueue(encoder.encode(part.value));
      if (part.done) stream.close();
    },
  });
  return new Response(body, { headers });
}
