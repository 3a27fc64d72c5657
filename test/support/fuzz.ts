/** What the fuzzers share. `FUZZ_SEED` asks for other cases, and `FUZZ_ROUNDS` for so many times more. */
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { seeded } from "../src/policy/random-rules.ts";

const { FUZZ_SEED = "1", FUZZ_ROUNDS = "1" } = process.env;

function randomOf(name) {
  const { below, pick } = seeded(createHash("sha256").update(name).digest().readUInt32BE());
  const shuffled = (items) =>
    items
      .map((item) => ({ item, place: below(2 ** 30) }))
      .sort((one, other) => one.place - other.place)
      .map(({ item }) => item);
  return {
    below,
    pick,
    shuffled,
    oneIn: (count) => below(count) === 0,
    /** Up to `most` of what `make` makes. */
    many: (most, make) => Array.from({ length: below(most + 1) }, (_, at) => make(at)),
    /** Up to `most` different ones. */
    some: (most, items) => shuffled(items).slice(0, below(most + 1)),
  };
}

/**
 * A test of many cases. `check` may show its input with `note`, for when it fails, and returns the kind of case
 * that it met. Each of `kinds` must be met, so that a fuzzer which no longer reaches anything fails.
 */
export function fuzz(name, { cases, kinds }, check) {
  test(name, { timeout: 120_000 * Number(FUZZ_ROUNDS) }, async () => {
    const met = new Set();
    for (let at = 0; at < cases * Number(FUZZ_ROUNDS); at++) {
      let input;
      const note = (shown) => {
        input = shown;
        return shown;
      };
      try {
        met.add(await check(randomOf(`${FUZZ_SEED} ${name} ${at}`), note));
      } catch (error) {
        error.message += `\nCase ${at} of FUZZ_SEED=${FUZZ_SEED}: ${JSON.stringify(input)?.slice(0, 4000)}`;
        throw error;
      }
    }
    expect([...met]).toEqual(expect.arrayContaining(kinds));
  });
}

export const ODD_TEXTS = [
  ..."__proto__ constructor toString length null None true 0 -1 1.0 1e400 0x10 9007199254740993".split(" "),
  ...[..."\"'\\{}[](),:;%_*&#!|=\t\n\0 é🦀", "", "\ud800", "\u2028", "\ufeff"],
];

export const randomText = ({ many, pick }) => many(4, () => pick(ODD_TEXTS)).join("");

export function randomJson(random, depth = 3) {
  const { below, many, pick } = random;
  const kind = below(depth > 0 ? 5 : 3);
  const inner = () => randomJson(random, depth - 1);
  if (kind === 3) return many(3, inner);
  if (kind === 4) return Object.fromEntries(many(3, () => [pick(ODD_TEXTS), inner()]));
  return kind === 0 ? randomText(random) : pick([null, true, false, 0, 1, -1, 0.5, 2 ** 31, 2 ** 53, 1e308]);
}

/** Cuts, repeats, replaces or adds a few stretches. */
export function spoilText({ below, pick }, text, words = ODD_TEXTS) {
  let spoilt = text;
  for (let left = 1 + below(3); left > 0; left--) {
    const from = below(spoilt.length + 1);
    const to = from + pick([0, 0, 1, 1, 2, below(40)]);
    const put = pick(["", pick(words), pick(words), spoilt.slice(from, to).repeat(2)]);
    spoilt = spoilt.slice(0, from) + put + spoilt.slice(to);
  }
  return spoilt;
}

/** Drops or replaces one part, at any depth. */
export function spoilJson(random, value) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || random.oneIn(6)) return randomJson(random, 2);
  const [chosen, isDropped] = [random.pick(keys), random.oneIn(5)];
  const entries = Object.entries(value)
    .filter(([key]) => !(isDropped && key === chosen))
    .map(([key, item]) => [key, key === chosen ? spoilJson(random, item) : item]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
