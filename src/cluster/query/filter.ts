/**
 * Upstream's filter language, in its JSON form.
 *
 * @example
 * const passes = compileFilter(["&", ["=~", "name", "^web"], ["!", ["?", "admin_up"]]], (name) => fields.get(name));
 */
import { invalid } from "../../errors.ts";
import { plainValue } from "../../json.ts";
import { COMPILING_STEPS, compileRegex } from "../../regex.ts";
import { Absence, type Operand } from "./field.ts";

const MOST_DEPTH = 100;
const MOST_TERMS = 20_000;
/** Work is counted, since a Worker's clock stands still while it computes. A step is one of RE2's. */
const MOST_STEPS = 200_000_000;
const STEPS_OF_A_TERM = 10;
/** Of all a filter's regular expressions together, which are in memory at once. */
const MOST_INSTRUCTIONS = 100_000;

type Literal = string | number;
type Test<Item> = (item: Item) => boolean;
/** Undefined if the value is of the wrong type. */
type Check = (value: unknown) => boolean | undefined;

const ORDERS = new Map<unknown, (value: Literal, literal: Literal) => boolean>([
  ["=", (value, literal) => value === literal],
  ["==", (value, literal) => value === literal],
  ["<", (value, literal) => value < literal],
  ["<=", (value, literal) => value <= literal],
  [">", (value, literal) => value > literal],
  [">=", (value, literal) => value >= literal],
]);

const isEquality = (operator: unknown) => operator === "=" || operator === "==";
const isLiteral = (value: unknown): value is Literal =>
  typeof value === "string" || typeof value === "number";
const quoted = (value: unknown) => String(JSON.stringify(value)).slice(0, 100);
const malformed = (problem: string) => invalid(`Invalid filter: ${problem}`);

function literalOf(given: unknown): Literal {
  if (isLiteral(given) && (typeof given === "string" || Number.isInteger(given))) return given;
  throw malformed(`expected a string or an integer, got ${quoted(given)}`);
}

export const isHostNamed = (name: string, given: string) => name === given || name.startsWith(`${given}.`);

export interface FilterOptions {
  /** For fields of no fixed type: a value of the wrong type fails its term, and is no error. */
  lenient?: boolean;
}

class Compiler<Item> {
  readonly #operandNamed: (name: string) => Operand<Item> | undefined;
  readonly #lenient: boolean;
  #terms = 0;
  #instructions = 0;
  #steps = 0;

  constructor(operandNamed: (name: string) => Operand<Item> | undefined, { lenient = false }: FilterOptions) {
    this.#operandNamed = operandNamed;
    this.#lenient = lenient;
  }

  compile(given: unknown, depth: number): Test<Item> {
    if (depth > MOST_DEPTH) throw malformed(`it may be nested at most ${MOST_DEPTH} deep`);
    if (++this.#terms > MOST_TERMS) throw malformed(`it may have at most ${MOST_TERMS} terms`);
    if (given === null || given === undefined) return () => true;
    if (!Array.isArray(given) || typeof given[0] !== "string")
      throw malformed(`expected a list that begins with an operator, got ${quoted(given)}`);
    const [operator, ...args]: unknown[] = given;
    if (operator === "!=") return this.compile(["!", ["=", ...args]], depth);
    if (operator !== "&" && operator !== "|" && operator !== "!") return this.#term(operator, args);
    if (operator === "!" && args.length !== 1) throw malformed("'!' takes one filter");
    const parts = args.map((part) => this.compile(part, depth + 1));
    return (item) => {
      this.#spend(parts.length);
      if (operator === "&") return parts.every((part) => part(item));
      return parts.some((part) => part(item)) === (operator === "|");
    };
  }

  #term(operator: unknown, args: unknown[]): Test<Item> {
    const [name, argument] = args;
    if (!ORDERS.has(operator) && operator !== "?" && operator !== "=~" && operator !== "=[]")
      throw malformed(`unknown operator ${quoted(operator)}`);
    if (typeof name !== "string" || args.length !== (operator === "?" ? 1 : 2))
      throw malformed(`'${operator}' takes a field's name${operator === "?" ? "" : " and a value"}`);
    const operand = this.#operandNamed(name);
    if (!operand) throw invalid(`Can't find field named '${name}'`);
    const check = this.#check(operator, argument, operand);
    return (item) => {
      this.#spend(STEPS_OF_A_TERM);
      const value = operand.get(item);
      // As upstream: a term that has no value to judge lets the item pass.
      if (value instanceof Absence) return true;
      const verdict = check(
        operand.comparedAs === "seconds" && Array.isArray(value) ? value[0] : plainValue(value),
      );
      if (verdict !== undefined || this.#lenient) return verdict ?? false;
      throw malformed(`${quoted([operator, ...args])} does not suit the value ${quoted(value)}`);
    };
  }

  #check(operator: unknown, argument: unknown, { comparedAs }: Operand<Item>): Check {
    if (operator === "?") return (value) => (typeof value === "boolean" ? value : undefined);
    if (operator === "=~") return this.#search(argument);
    const literal = literalOf(argument);
    const holds = ORDERS.get(operator);
    if (!holds)
      return (value) => {
        if (!Array.isArray(value)) return undefined;
        this.#spend(value.length);
        return value.includes(literal);
      };
    if (comparedAs === "host name" && isEquality(operator) && typeof literal === "string")
      return (value) => isHostNamed(String(value), literal);
    return (value) =>
      isLiteral(value) && typeof value === typeof literal ? holds(value, literal) : undefined;
  }

  #search(pattern: unknown): Check {
    if (typeof pattern !== "string") throw malformed(`expected a regular expression, got ${quoted(pattern)}`);
    const regex = compileRegex(pattern);
    const size = regex.programSize();
    this.#instructions += size;
    if (this.#instructions > MOST_INSTRUCTIONS) throw malformed("its regular expressions are too large");
    this.#spend(size * COMPILING_STEPS);
    return (value) => {
      if (typeof value !== "string") return undefined;
      this.#spend(size * value.length);
      return regex.test(value);
    };
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MOST_STEPS) throw malformed("it takes too much work");
  }
}

/**
 * Null lets all pass. A malformed filter throws a 400 at once. The test throws one for a value of the wrong
 * type, or once all its calls together have taken too much work, so compile it anew for each use.
 */
export const compileFilter = <Item>(
  given: unknown,
  operandNamed: (name: string) => Operand<Item> | undefined,
  options: FilterOptions = {},
): Test<Item> => new Compiler(operandNamed, options).compile(given, 0);

/** The values of `key` that a well-formed filter asks for, if it does nothing else. */
export function requestedKeys(filter: unknown, key: string): Literal[] | undefined {
  if (!Array.isArray(filter)) return undefined;
  const [operator, ...args]: unknown[] = filter;
  if (isEquality(operator)) return args[0] === key ? [literalOf(args[1])] : undefined;
  if (operator !== "|") return undefined;
  const parts = args.map((part) => requestedKeys(part, key));
  return parts.every((part) => part !== undefined) ? [...new Set(parts.flat())] : undefined;
}
