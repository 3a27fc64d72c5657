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
  await syncPath(dirname(path));
}

/** Puts a file's content, or a folder's list of names, on the disk. */
export async function syncPath(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}
