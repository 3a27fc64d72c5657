import { open, rename } from "node:fs/promises";
import { dirname } from "node:path";

/** After a crash or a power cut, the file holds either its old text or all of the new. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const draft = await open(`${path}.new`, "w", 0o600);
  try {
    await draft.writeFile(text);
    await draft.sync();
  } finally {
    await draft.close();
  }
  await rename(`${path}.new`, path);
  const directory = await open(dirname(path));
  await directory.sync().finally(() => directory.close());
}
