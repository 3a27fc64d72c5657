// A bundle holds other people's code, whose licences ask to go with it.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Takes the results of builds that were asked for a metafile. */
export async function licencesOf(...builds) {
  const outputs = builds.flatMap(({ metafile }) => Object.values(metafile.outputs));
  const used = outputs.flatMap(({ inputs }) => Object.keys(inputs));
  const packages = new Set(used.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const texts = [...packages].sort().map(async (folder) => {
    const name = (await readdir(join(root, folder))).find((file) => /^licen[cs]e/i.test(file));
    const { license } = JSON.parse(await readFile(join(root, folder, "package.json"), "utf8"));
    const text = name ? await readFile(join(root, folder, name), "utf8") : license;
    return `== ${folder.split("node_modules/").at(-1)}\n\n${text}\n`;
  });
  return (await Promise.all(texts)).join("\n");
}
