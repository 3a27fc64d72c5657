/** Job filters' predicates. `query/filter.test.ts` has the meaning of the language itself. */
import { expect } from "vitest";
import { applyingRule, compilePredicate } from "../../../src/cluster/filters/matching.ts";
import { ApiError } from "../../../src/errors.ts";
import { compileRegex } from "../../../src/regex.ts";
import { fuzz, randomJson, spoilJson, spoilText } from "../../support/fuzz.ts";

const WORDS = ["a", "b", "watermark"];
const WATERMARK = 2;

const randomJob = ({ below, many, oneIn, pick }) => ({
  number: below(5),
  ops: many(2, () => ({
    input: {
      OP_ID: pick(WORDS),
      reason: many(2, () => [pick(WORDS), pick(WORDS), below(5)]),
      ...(oneIn(2) && { beparams: { vcpus: pick([1, 2, "a"]) } }),
    },
  })),
});

/** What each subject's expression is tried on, with its fields spelt out. */
const ITEMS = {
  jobid: (job) => [{ id: job.number }],
  opcode: (job) =>
    job.ops.map(({ input }) => ({ OP_ID: input.OP_ID, "beparams.vcpus": input.beparams?.vcpus })),
  reason: (job) =>
    job.ops.flatMap(({ input }) =>
      input.reason.map(([source, reason, timestamp]) => ({ source, reason, timestamp })),
    ),
};
const FIELDS = {
  jobid: ["id"],
  opcode: ["OP_ID", "beparams.vcpus"],
  reason: ["source", "reason", "timestamp"],
};

function randomExpression(random, fields, depth) {
  const { below, many, pick } = random;
  const part = () => randomExpression(random, fields, depth - 1);
  if (depth === 0 || below(3) === 0)
    return [pick(["=", "!=", "<", ">="]), pick(fields), pick([...WORDS, 1, 2, 3])];
  return below(3) === 0 ? ["!", part()] : [pick(["&", "|"]), ...many(3, part)];
}

const namesIn = ([operator, ...parts]) => (/^[&|!]$/.test(operator) ? parts.flatMap(namesIn) : [parts[0]]);

function holds([operator, ...parts], item, subject) {
  const passed = () => parts.filter((part) => holds(part, item, subject)).length;
  if (operator === "&") return passed() === parts.length;
  if (operator === "|") return passed() > 0;
  if (operator === "!") return passed() === 0;
  const value = item[parts[0]];
  const literal = subject === "jobid" && parts[1] === "watermark" ? WATERMARK : parts[1];
  if (operator === "!=") return value !== literal;
  const verdicts = { "=": value === literal, "<": value < literal, ">=": value >= literal };
  return typeof value === typeof literal && verdicts[operator];
}

function orRefused(attempt) {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof ApiError && error.status === 400) return undefined;
    throw error;
  }
}

fuzz(
  "a predicate holds if it is true of one item that has its fields",
  { cases: 2000, kinds: [true, false] },
  (random, note) => {
    const subject = random.pick(Object.keys(FIELDS));
    const { expression, job } = note({
      subject,
      expression: randomExpression(random, FIELDS[subject], 3),
      job: randomJob(random),
    });
    const expected = ITEMS[subject](job).some(
      (item) =>
        namesIn(expression).every((name) => item[name] !== undefined) && holds(expression, item, subject),
    );
    expect(compilePredicate([subject, expression], WATERMARK)(job)).toBe(expected);
    return expected;
  },
);

fuzz(
  "a spoilt predicate is refused when it is saved, or judges any job",
  { cases: 2000, kinds: ["refused", "saved"] },
  (random, note) => {
    const subject = random.pick(Object.keys(FIELDS));
    const predicate = note([subject, spoilJson(random, randomExpression(random, FIELDS[subject], 2))]);
    if (!orRefused(() => compilePredicate(predicate))) return "refused";
    const job = randomJob(random);
    for (const { input } of job.ops)
      Object.assign(input, { OP_ID: randomJson(random), beparams: randomJson(random) });
    const rule = { predicates: [predicate], watermark: WATERMARK, action: "PAUSE" };
    expect(applyingRule([rule], job) === rule).toBe(compilePredicate(predicate, WATERMARK)(job));
    return "saved";
  },
);

const REGEX_WORDS = [
  ..."()[]{}|*+?^$.\\-,",
  "{999}",
  "{2,}",
  "{0}",
  "\\Q",
  "\\E",
  "(?i)",
  "(?P<a>",
  "\\pL",
  "[[:alpha:]]",
  "\\x{10ffff}",
  "\ud800",
];

fuzz(
  "a spoilt regular expression is refused, or has a program of bounded size",
  { cases: 400, kinds: ["refused", "compiled"] },
  (random, note) => {
    const text = note(
      spoilText(
        random,
        random.pick(["^(web|db)[0-9]{1,3}\\.x$", "((a{9}b){9}|c){9}", "[^a-z]+?"]),
        REGEX_WORDS,
      ),
    );
    const regex = orRefused(() => compileRegex(text));
    if (!regex) return "refused";
    expect(regex.programSize()).toBeLessThan(110_000);
    expect(regex.test("web1.x é🦀\ud800")).toBeTypeOf("boolean");
    return "compiled";
  },
);
