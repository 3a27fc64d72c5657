/** Reads oslo.policy's `policy.yaml`, or the older `policy.json`. The rules themselves are the API's to check. */
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { NOT_UTF8 } from "../agent-bridge/config-file.ts";
import { shallowYaml } from "./yaml-depth.ts";
import { causeOf } from "./yaml-fault.ts";

export function parsePolicyFile(content: string): Record<string, unknown> {
  // More likely a failed copy than a wish to lift every restriction.
  if (content.trim() === "")
    throw new Error("it is empty. To remove every override, use `rackwire policy reset`.");
  const lineCounter = new LineCounter();
  const text = shallowYaml(content);
  const document = parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false });
  const wrong = (offset: number | undefined, problem: string) =>
    new Error(`line ${lineCounter.linePos(offset ?? 0).line}: ${problem}`);

  const [fault] = [...document.errors, ...document.warnings];
  if (fault?.code === "MULTIPLE_DOCS") throw wrong(fault.pos[0], "a second document begins; remove the ---");
  if (fault)
    throw wrong(
      fault.pos[0],
      `not valid YAML (${causeOf(fault, text) ?? fault.message}). Are the name and rule in quotes?`,
    );
  const { contents } = document;
  if (contents === null || (isScalar(contents) && contents.value === null)) return {};
  if (!isMap(contents)) throw wrong(contents.range[0], 'expected lines like "name": "rule"');

  const rules = new Map<string, unknown>();
  for (const { key, value } of contents.items) {
    const name = String(key);
    // YAML takes a bare ! for a tag on nothing, and an empty rule allows everyone.
    if (value?.tag === "!") throw wrong(key.range[0], `put the ! of "${name}" in quotes: "!"`);
    const rule: unknown = isNode(value) ? value.toJS(document) : null;
    if (JSON.stringify([name, rule]).includes("\uFFFD")) throw wrong(key.range[0], NOT_UTF8);
    if (rules.has(name) && JSON.stringify(rules.get(name)) !== JSON.stringify(rule))
      throw wrong(key.range[0], `"${name}" has a different rule further up; keep one of them`);
    rules.set(name, rule);
  }
  return Object.fromEntries(rules);
}
