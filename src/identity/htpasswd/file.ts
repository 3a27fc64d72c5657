/** Reads an htpasswd file. No message quotes a line, which may hold a password in the clear. */
import { invalid } from "../../errors.ts";

const MOST_USERS = 1000;
/** Each step doubles the time. At 12, one check takes about a third of a second. */
const HIGHEST_COST = 12;
const LOWEST_COST = 4;
const BCRYPT = /^\$2[aby]\$(\d\d)\$[./A-Za-z0-9]{53}$/;

function faultOf(name: string, hash: string | undefined): string | undefined {
  if (hash === undefined) return "expected name:hash";
  if (!/^[^\p{C}\uFFFD]{1,255}$/u.test(name)) return "a name is 1 to 255 printable characters, in UTF-8";
  const cost = Number(BCRYPT.exec(hash)?.[1]);
  if (cost > HIGHEST_COST)
    return `the bcrypt cost is ${cost}, and the limit is ${HIGHEST_COST}; make it again with htpasswd -B -C 10`;
  if (cost >= LOWEST_COST) return undefined;
  return hash.startsWith("$2")
    ? "the bcrypt hash is cut short or damaged"
    : "only bcrypt hashes are accepted; make it again with htpasswd -B";
}

/** Each name and its hash. */
export function parseHtpasswd(content: string): Map<string, string> {
  const users = new Map<string, string>();
  for (const [at, raw] of content.split(/\r\n?|\n/).entries()) {
    const line = raw.trim();
    if (line === "" || line.startsWith("#")) continue;
    // Apache allows a comment after a second colon.
    const [name = "", hash] = line.split(":").map((field) => field.trim());
    const repeated = users.has(name) && users.get(name) !== hash;
    const fault = repeated ? "this name has another hash further up; keep one of them" : faultOf(name, hash);
    if (fault || hash === undefined) throw invalid(`Nothing was imported. Line ${at + 1}: ${fault}.`);
    users.set(name, hash);
  }
  if (users.size === 0)
    throw invalid("The file has no users. To remove them all, use `rackwire htpasswd clear`.");
  if (users.size > MOST_USERS) throw invalid(`The file has more than the limit of ${MOST_USERS} users.`);
  return users;
}
