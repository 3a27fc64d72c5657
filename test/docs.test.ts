import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../package.json";
import { settingsSchema } from "../src/settings/definition.ts";

const manual = readdirSync("docs").filter((name) => name.endsWith(".md"));
const pages = ["README.md", ...manual.map((name) => join("docs", name))];
const textOf = (page) => readFileSync(page, "utf8");
const proseOf = (page) => textOf(page).replace(/```.*?```/gs, "");

/** Each first group, with its page. */
const found = (pattern, read = textOf) =>
  pages.flatMap((page) => [...read(page).matchAll(pattern)].map(([, text]) => ({ page, text })));

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const links = found(/\]\((?!https?:)([^)]+)\)/g, proseOf).map(({ page, text }) => {
  const [path, anchor] = text.split("#");
  return { page, target: path ? join(dirname(page), path) : page, anchor };
});

test("every link leads to a file, and to a heading that it has", () => {
  const isBroken = ({ target, anchor }) =>
    !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
});

test("every page can be reached from the README", () => {
  const reached = new Set(["README.md"]);
  for (const from of reached) for (const { page, target } of links) if (page === from) reached.add(target);
  expect(pages.filter((page) => !reached.has(page))).toEqual([]);
});

test("the source files and npm scripts that a page names exist", () => {
  const paths = found(/`((?:src|test|cli|durable|agent-bridge)\/[a-z\d/.-]*)`/g);
  expect(paths.filter(({ text }) => !existsSync(text))).toEqual([]);
  expect(found(/npm run ([\w:]+)/g).filter(({ text }) => !(text in manifest.scripts))).toEqual([]);
});

test("every setting is on some page", () => {
  const words = new Set(found(/`(\w+)`/g).map(({ text }) => text));
  expect(Object.keys(settingsSchema.entries).filter((name) => !words.has(name))).toEqual([]);
});
