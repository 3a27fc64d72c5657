/** The file that supplies what Ironic masks. No message quotes it: a misplaced password can be anywhere in it. */
import { isMap, isScalar, LineCounter, parseDocument, type YAMLMap } from "yaml";
import { isJsonObject, type JsonObject } from "../../src/json.ts";
import { readOperatorFile } from "../operator-file.ts";
import { shallowYaml } from "../yaml-depth.ts";

const MASK = "******";
const EVERY_NODE = "*";
/** Where a lone value goes. */
const BMC_PASSWORD = /^driver_info\.(ipmi|redfish)_password$/;
const QUOTE = "Put the value in single quotes";

interface Secret {
  /** Undefined for the BMC's password. */
  key: string | undefined;
  value: string;
  line: number;
}

function parseSecrets(content: string): Map<string, Secret[]> {
  const lineCounter = new LineCounter();
  const text = shallowYaml(content);
  // Every scalar is text, so that a password like 0123 stays as it is.
  const document = parseDocument(text, { schema: "failsafe", lineCounter });
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line;
  const lineOf = (node: unknown) => lineAt(Object(node).range?.[0]);
  const fault = (node: unknown, why: string) => new Error(`line ${lineOf(node)}: ${why}`);
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    const why =
      problem.code === "DUPLICATE_KEY"
        ? "this name is given twice"
        : `not valid YAML. Indent with spaces, and put "*" and any value with punctuation in single quotes`;
    throw new Error(`line ${lineAt(problem.pos[0])}: ${why}`);
  }

  function textOf(node: unknown, place: unknown): string {
    if (!isScalar(node) || node.anchor || node.tag) throw fault(place, `expected plain text. ${QUOTE}`);
    const text = String(node.value);
    if (text === "" || text.includes(MASK)) throw fault(place, `the value is empty, or a mask. ${QUOTE}`);
    if (node.type !== "PLAIN") return text;
    // YAML would drop the end of `pass #word`, and join a line that is indented by mistake to the one before.
    if (node.comment && /^[^\n]*#/.test(content.replace(/\r\n?/g, "\n").slice(node.range?.[1])))
      throw fault(place, `a # follows the value, and may be part of it. ${QUOTE}`);
    if (lineOf(node) !== lineAt(node.range?.[1])) throw fault(place, "the value runs on into the next line");
    if (/^[‘“].*[’”]$/.test(text))
      throw fault(place, `the value is in curly quotes. ${QUOTE}, straight ones`);
    return text;
  }

  const pairs = (map: YAMLMap) => map.items.map(({ key, value }) => ({ name: textOf(key, key), key, value }));
  const top = document.contents;
  if (!isMap(top)) throw fault(top, "expected lines of the form `NODE: 'password'`");
  return new Map(
    pairs(top).map(({ name, key, value }) => [
      /^[\da-f-]{36}$/i.test(name) ? name.toLowerCase() : name,
      isMap(value)
        ? pairs(value).map((each) => ({
            key: each.name,
            value: textOf(each.value, each.key),
            line: lineOf(each.key),
          }))
        : [{ key: undefined, value: textOf(value, key), line: lineOf(key) }],
    ]),
  );
}

const fits = ({ key }: Secret, path: string) =>
  key === undefined ? BMC_PASSWORD.test(path) : path === key || path === `driver_info.${key}`;

export class Secrets {
  readonly #path: string | undefined;
  readonly #byOwner: Map<string, Secret[]>;
  readonly #used = new Set<Secret>();

  constructor(path: string | undefined) {
    this.#path = path;
    this.#byOwner = path === undefined ? new Map() : readOperatorFile(path, parseSecrets);
  }

  /** The document, with each mask that the file has a value for replaced. */
  fill(document: JsonObject): JsonObject {
    const owners = [document.uuid, document.name, "driver" in document && EVERY_NODE];
    const secrets = owners.flatMap((owner) => (typeof owner === "string" && this.#byOwner.get(owner)) || []);
    const filled = (value: unknown, path: string): unknown => {
      if (Array.isArray(value)) return value.map((item, at) => filled(item, `${path}.${at}`));
      if (isJsonObject(value)) return members(value, `${path}.`);
      const secret =
        typeof value === "string" && value.includes(MASK) && secrets.find((each) => fits(each, path));
      if (!secret) return value;
      this.#used.add(secret);
      return secret.value;
    };
    const members = (object: JsonObject, prefix: string) =>
      Object.fromEntries(Object.entries(object).map(([key, value]) => [key, filled(value, prefix + key)]));
    return secrets.length > 0 ? members(document, "") : document;
  }

  /** For the report, once every document has been filled. */
  unused(): string[] {
    return [...this.#byOwner.values()]
      .flat()
      .filter((secret) => !this.#used.has(secret))
      .map(
        ({ line }) => `${this.#path}: line ${line} was not used. The source masks nothing under that name.`,
      );
  }
}
