/**
 * Preloaded into `rackwire serve` by the tests: gives every isolate the heap that Cloudflare gives it,
 * so that code which needs more crashes here too. workerd takes V8 flags only in its Cap'n Proto config,
 * and miniflare has no option for them, so this adds one to the message on its way.
 */
import { createRequire } from "node:module";

const { Runtime } = createRequire(import.meta.url)("miniflare");

const FLAG = `--max-old-space-size=${process.env.TEST_HEAP_MB ?? 128}`;
const V8_FLAGS_POINTER = 2;
const WORD = 8;

function withFlag(message) {
  const count = message.readUInt32LE(0) + 1;
  const tableBytes = (segments) => Math.ceil((4 + 4 * segments) / WORD) * WORD;
  const body = Buffer.from(message.subarray(tableBytes(count)));

  // A new segment: a list of one pointer, which points at the text.
  const segment = Buffer.alloc((2 + Math.ceil((FLAG.length + 1) / WORD)) * WORD);
  segment.writeUInt32LE(1, 0);
  segment.writeUInt32LE((1 << 3) | 6, 4);
  segment.writeUInt32LE(1, WORD);
  segment.writeUInt32LE(((FLAG.length + 1) << 3) | 2, WORD + 4);
  segment.write(FLAG, 2 * WORD);

  // The root's field becomes a far pointer to it.
  const field = (1 + (body.readInt32LE(0) >> 2) + body.readUInt16LE(4) + V8_FLAGS_POINTER) * WORD;
  body.writeUInt32LE(2, field);
  body.writeUInt32LE(count, field + 4);

  const table = Buffer.alloc(tableBytes(count + 1));
  message.copy(table, 0, 0, 4 + 4 * count);
  table.writeUInt32LE(count, 0);
  table.writeUInt32LE(segment.length / WORD, 4 + 4 * count);
  return Buffer.concat([table, body, segment]);
}

const updateConfig = Runtime.prototype.updateConfig;
Runtime.prototype.updateConfig = function (message, ...rest) {
  return updateConfig.call(this, withFlag(message), ...rest);
};
