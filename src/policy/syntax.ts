/** The rule language of oslo.policy: checks such as `role:admin`, joined by `and`, `or`, `not` and brackets. */

export type Rule =
  | { kind: "constant"; value: boolean }
  | { kind: "not"; rule: Rule }
  | { kind: "and" | "or"; rules: Rule[] }
  | { kind: "check"; left: string; right: string };

export class RuleSyntaxError extends Error {}

const MAX_DEPTH = 50;

/** Brackets belong to a word only at its ends, because `%(node.owner)s` has some inside. */
function tokenize(text: string): string[] {
  return text.split(/\s+/).flatMap((word) => {
    let [start, end] = [0, word.length];
    while (word[start] === "(") start++;
    while (end > start && word[end - 1] === ")") end--;
    return [...word.slice(0, start), word.slice(start, end), ...word.slice(end)].filter(Boolean);
  });
}

function parseCheck(word: string): Rule {
  if (word === "@" || word === "!") return { kind: "constant", value: word === "@" };
  const colon = word.indexOf(":");
  if (colon < 1) throw new RuleSyntaxError(`"${word}" is not a check; write one like role:admin`);
  const left = word.slice(0, colon);
  if (left === "http" || left === "https")
    throw new RuleSyntaxError("checks that call a URL are not supported");
  return { kind: "check", left, right: word.slice(colon + 1) };
}

/** An empty rule allows everyone. */
export function parseRule(text: string): Rule {
  const tokens = tokenize(text);
  if (tokens.length === 0) return { kind: "constant", value: true };
  let at = 0;
  const take = (token: string): boolean => tokens[at]?.toLowerCase() === token && ++at > 0;

  function joined(kind: "and" | "or", depth: number): Rule {
    const part = () => (kind === "or" ? joined("and", depth) : single(depth));
    const first = part();
    const rules = [first];
    while (take(kind)) rules.push(part());
    return rules.length === 1 ? first : { kind, rules };
  }

  function single(depth: number): Rule {
    if (depth > MAX_DEPTH) throw new RuleSyntaxError("it is nested too deeply");
    if (take("not")) return { kind: "not", rule: single(depth + 1) };
    if (take("(")) {
      const rule = joined("or", depth + 1);
      if (!take(")")) throw new RuleSyntaxError("a bracket is not closed");
      return rule;
    }
    const word = tokens[at++];
    if (word === undefined) throw new RuleSyntaxError("it ends too soon");
    return parseCheck(word);
  }

  const rule = joined("or", 0);
  if (at < tokens.length) throw new RuleSyntaxError(`"${tokens[at]}" is out of place`);
  return rule;
}
