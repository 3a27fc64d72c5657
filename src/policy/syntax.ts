/** The rule language of oslo.policy: checks such as `role:admin`, joined by `and`, `or`, `not` and brackets. */

/** `left:right`, as in `role:admin` or `project_id:%(node.owner)s`. */
export interface Comparison {
  kind: "comparison";
  /** One of the caller's attributes, or the text itself if it is `literal`. */
  left: string;
  literal: boolean;
  /** Text, and the target's attributes that go between. */
  right: (string | { attribute: string })[];
}

/** Neutron's `field:networks:shared=True`, or `field:port:device_owner=~^network:` for a prefix. */
export interface FieldCheck {
  kind: "field";
  attribute: string;
  value: string;
  prefix: boolean;
}

export type Rule =
  | FieldCheck
  | { kind: "constant"; value: boolean }
  | { kind: "not"; rule: Rule }
  | { kind: "and" | "or"; rules: Rule[] }
  | { kind: "reference"; name: string }
  | Comparison;

export class RuleSyntaxError extends Error {}

const MAX_DEPTH = 50;
const LITERAL = /^(?:'([^'\\]*)'|"([^"\\]*)"|(True|False|None|0|-?[1-9]\d*))$/;
const ATTRIBUTE = /^[A-Za-z_][\w.]*$/;

/** Brackets belong to a word only at its ends, because `%(node.owner)s` has some inside. */
function tokenize(text: string): string[] {
  return text.split(/\s+/).flatMap((word) => {
    let [start, end] = [0, word.length];
    while (word[start] === "(") start++;
    while (end > start && word[end - 1] === ")") end--;
    return [...word.slice(0, start), word.slice(start, end), ...word.slice(end)].filter(Boolean);
  });
}

function parseRight(text: string): Comparison["right"] {
  return text
    .split(/(%\([^()]+\)s|%%?)/)
    .filter(Boolean)
    .map((part) => {
      if (part === "%") throw new RuleSyntaxError(`"${text}" has a stray %; write one like %(node.owner)s`);
      return part === "%%" ? "%" : part.startsWith("%") ? { attribute: part.slice(2, -2) } : part;
    });
}

function parseField(text: string): FieldCheck {
  const [, attribute, prefix, value] = /^\w+:([^=]+)=(?:~\^?([\w:-]+)|([^~].*))$/.exec(text) ?? [];
  if (!attribute) {
    throw new RuleSyntaxError(
      `"field:${text}" must test a value or a plain prefix, like field:port:device_owner=~^network:`,
    );
  }
  return { kind: "field", attribute, value: prefix ?? value ?? "", prefix: prefix !== undefined };
}

function parseCheck(word: string): Rule {
  if (word === "@" || word === "!") return { kind: "constant", value: word === "@" };
  const [, left = "", right = ""] = /^([^:]*):(.+)$/.exec(word) ?? [];
  if (left === "http" || left === "https")
    throw new RuleSyntaxError("checks that call a URL are not supported");
  if (left === "rule") return { kind: "reference", name: right };
  if (left === "field") return parseField(right);
  const literal = LITERAL.exec(left)?.slice(1).join("");
  // Upstream takes a word between quotes for a string, which no rule may hold.
  if ((literal === undefined && !ATTRIBUTE.test(left)) || /^(['"]).*\1$/.test(word))
    throw new RuleSyntaxError(`"${word}" is not a check; write one like role:admin`);
  return {
    kind: "comparison",
    left: literal ?? left,
    literal: literal !== undefined,
    right: parseRight(right),
  };
}

/** The old form: any one of the lists will do, and every check in it must hold. */
export function listsToText(lists: (string | string[])[]): string {
  if (lists.length === 0) return "@";
  const groups = lists.filter((each) => each.length > 0).map((each) => [each].flat());
  const compound = groups.flat().find((word) => tokenize(word).length !== 1);
  if (compound !== undefined)
    throw new RuleSyntaxError(`"${compound}" is in a list, so it must be one check`);
  for (const word of groups.flat()) parseCheck(word);
  return groups.map((group) => group.join(" and ")).join(" or ") || "!";
}

/** An empty rule allows everyone. */
export function parseRule(text: string): Rule {
  if (text === "") return { kind: "constant", value: true };
  const tokens = tokenize(text);
  if (tokens.length === 0)
    throw new RuleSyntaxError('it is blank; write "@" for everyone, or "!" for no one');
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
