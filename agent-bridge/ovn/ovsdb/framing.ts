/** OVSDB sends JSON objects back to back, with no length or separator. */

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN = 0x7b;
const CLOSE = 0x7d;
const SPACE = 0x20;
/** Just under the longest string that V8 can make. */
const MAX_MESSAGE_BYTES = 500 * 1024 * 1024;

/** Looks at each byte once, and decodes only whole messages, so a chunk may end inside a character. */
export class Framer {
  #parts: Buffer[] = [];
  #bytes = 0;
  #depth = 0;
  #inString = false;
  #escaped = false;

  /** The messages that this chunk completes. Throws, after those before it, where the stream is not JSON objects. */
  *push(chunk: Buffer): Generator<unknown, void> {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (this.#escaped) this.#escaped = false;
      else if (this.#inString) {
        if (byte === BACKSLASH) this.#escaped = true;
        else if (byte === QUOTE) this.#inString = false;
      } else if (byte === OPEN) this.#depth++;
      else if (this.#depth === 0) {
        if (byte > SPACE) throw new SyntaxError("Expected a JSON object.");
        start = at + 1;
      } else if (byte === QUOTE) this.#inString = true;
      else if (byte === CLOSE && --this.#depth === 0) {
        yield JSON.parse(Buffer.concat([...this.#parts, chunk.subarray(start, at + 1)]).toString());
        this.#parts = [];
        this.#bytes = 0;
        start = at + 1;
      }
    }
    if (start < chunk.length) this.#parts.push(chunk.subarray(start));
    this.#bytes += chunk.length - start;
    if (this.#bytes > MAX_MESSAGE_BYTES) throw new RangeError("The message is too large.");
  }
}
