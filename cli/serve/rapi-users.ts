/** `--rapi-users`: keeps the cluster API's users the same as a file's. */
import { pause } from "../../agent-bridge/back-off.ts";
import { messageOf } from "../../agent-bridge/error-text.ts";
import type { Client } from "../client.ts";
import { readUsersFile, uploadUsers } from "../rapi-users-command.ts";

/** Reading it again sees through renames, links and mounts, which a watch on it does not. */
const READ_EVERY_MS = 500;

export async function followUsersFile(client: Client, path: string) {
  let uploaded = readUsersFile(path);
  await uploadUsers(client, path, uploaded);
  const stopping = new AbortController();
  let lastTrouble = "";
  const complain = (error: unknown) => {
    const trouble = messageOf(error);
    if (trouble !== lastTrouble) console.error(`The users file: ${trouble}`);
    lastTrouble = trouble;
  };
  /** As upstream, a file that cannot be read has no users. */
  const read = () => {
    try {
      return readUsersFile(path);
    } catch (error) {
      complain(error);
      return "";
    }
  };
  const follow = async () => {
    while (!stopping.signal.aborted) {
      const content = read();
      if (content !== uploaded)
        await uploadUsers(client, path, content).then(() => {
          uploaded = content;
        }, complain);
      await pause(READ_EVERY_MS, stopping.signal);
    }
  };
  const following = follow();
  return {
    stop() {
      stopping.abort();
      return following;
    },
  };
}
