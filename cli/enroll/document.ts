/** JSON and YAML, with every value as it was typed. The parser's own messages quote the text, so none is passed on. */
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
} from "yaml";
import { NOT_UTF8 } from "../../agent-bridge/config-file.ts";
import { tooDeepLine } from "../yaml-depth.ts";
import { causeOf, QUOTE_IT } from "../yaml-fault.ts";
import type { Findings, Written } from "./written.ts";

/** Aliases can multiply a small file, or contain themselves. */
const MOST_VALUES = 2_000_000;
const MOST_DEPTH = 25;

const TOO_LARGE = "the file is nested too deeply, or its aliases make it too large";

class TooLarge extends Error {}

/** In one pass. The library's own `resolve` walks the document for each alias. */
function aliasTargets(document: Document.Parsed): Map<unknown, unknown> {
  const [anchored, targets] = [new Map<string, unknown>(), new Map<unknown, unknown>()];
  visit(document, {
    Node(_key, node) {
      if (isAlias(node)) targets.set(node, anchored.get(node.source));
      else if (node.anchor) anchored.set(node.anchor, node);
    },
  });
  return targets;
}

function convert(document: Document.Parsed, lines: LineCounter, findings: Findings): Written[] {
  let values = 0;
  let targets: Map<unknown, unknown> | undefined;
  const lineAt = (node: unknown) => lines.linePos(isNode(node) ? (node.range?.[0] ?? 0) : 0).line;

  function read(node: unknown, path: string, depth: number, line = lineAt(node)): Written {
    if (++values > MOST_VALUES || depth > MOST_DEPTH) {
      findings.error({ line }, TOO_LARGE);
      throw new TooLarge();
    }
    const place = { line, ...(path && { path }) };
    if (isAlias(node)) {
      targets ??= aliasTargets(document);
      const target = targets.get(node);
      if (!target) findings.error(place, `refers to no anchor; ${QUOTE_IT}`);
      return read(target, path, depth + 1, line);
    }
    if (isSeq(node))
      return {
        kind: "list",
        place,
        items: node.items.map((item, at) => read(item, `${path}[${at}]`, depth + 1)),
      };
    if (isMap(node)) {
      const own = new Map<string, Written>();
      const merged: [string, Written][][] = [];
      for (const { key, value } of node.items) {
        // In { password: a,b } the key b is the rest of a password.
        if (!isScalar(key) || value === null) {
          findings.error({ ...place, line: lineAt(key) }, `expected key: value; ${QUOTE_IT}`);
          continue;
        }
        const name = key.source ?? "";
        const within = name === "<<" ? path : path ? `${path}.${name}` : name;
        const item = read(value, within, depth + 1, lineAt(key));
        if (name === "<<")
          merged.push((item.kind === "list" ? item.items : [item]).flatMap((each) => findings.entries(each)));
        else if (own.has(name)) findings.error(item.place, "is given twice");
        else own.set(name, item);
      }
      for (const [name, item] of merged.flat()) if (!own.has(name)) own.set(name, item);
      return { kind: "mapping", place, entries: [...own] };
    }
    if (!isScalar(node)) return { kind: "text", place, text: "", bare: true };
    const text = node.source ?? "";
    const swallowed = node.anchor || node.tag === "!" || /^[^\s#]/.test(node.comment ?? "");
    if (text === "" && node.type === "PLAIN" && swallowed) findings.error(place, `has no value; ${QUOTE_IT}`);
    if (text.includes("\uFFFD")) findings.error(place, NOT_UTF8);
    if (node.type === "PLAIN" && /^[“”„‘’].*[“”‘’]$/.test(text))
      findings.error(place, "is in curly quotes; use straight ones");
    return {
      kind: "text",
      place,
      text: node.value === null ? "" : text,
      bare: node.type === "PLAIN" && !node.tag,
    };
  }

  try {
    return [read(document.contents, "", 0)];
  } catch (error) {
    if (error instanceof TooLarge) return [];
    throw error;
  }
}

export function readDocuments(text: string, format: "JSON" | "YAML", findings: Findings): Written[] {
  const deepLine = tooDeepLine(text);
  if (deepLine) return findings.error({ line: deepLine }, TOO_LARGE) ?? [];
  const lineCounter = new LineCounter();
  const schema = format === "JSON" ? "json" : "core";
  const options = { lineCounter, schema, uniqueKeys: false, prettyErrors: false, merge: false };
  return parseAllDocuments(text, options).flatMap((document) => {
    // Later faults mostly follow from the first.
    const [fault] = [...document.errors, ...document.warnings];
    if (!fault) return convert(document, lineCounter, findings);
    const { line, col } = lineCounter.linePos(fault.pos[0]);
    const usual = format === "JSON" ? "check the commas, and that text is in double quotes" : QUOTE_IT;
    findings.error({ line }, `not valid ${format} at character ${col}; ${causeOf(fault, text) ?? usual}`);
    return [];
  });
}
