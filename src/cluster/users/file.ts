/** Reads Ganeti's users file. No message quotes a line, which may hold a password in the clear. */
import type { RapiUser } from "./store.ts";

export interface ListedUser extends Pick<RapiUser, "name" | "options"> {
  password: { clear: string } | { ha1: string };
}

function readPassword(field: string): ListedUser["password"] | string {
  const [, scheme = "CLEARTEXT", rest = field] = /^\{([^}]*)\}(.*)$/s.exec(field) ?? [];
  if (scheme.toUpperCase() === "HA1")
    return /^[0-9a-f]{32}$/i.test(rest)
      ? { ha1: rest.toLowerCase() }
      : "an {HA1} hash is 32 hexadecimal digits";
  const isClear = scheme.toUpperCase() === "CLEARTEXT" && !(rest === field && field.startsWith("{"));
  if (!isClear) return "the password's scheme is neither {CLEARTEXT} nor {HA1}";
  if (rest.includes("\uFFFD")) return "the password has a letter that is not in UTF-8";
  return rest ? { clear: rest } : "the password is empty";
}

/** As upstream, a bad line is passed over, so that a slip in one cannot keep a removed user alive. The last line of a name counts. */
export function parseUsersFile(content: string): { users: ListedUser[]; warnings: string[] } {
  const users = new Map<string, ListedUser>();
  const warnings: string[] = [];
  for (const [at, raw] of content.split(/\r\n?|\n/).entries()) {
    const [, name = "", field = "", rest = ""] = /^(\S*)\s*(\S*)\s*(.*)$/s.exec(raw.trim()) ?? [];
    if (name === "" || name.startsWith("#")) continue;
    const warn = (problem: string) => warnings.push(`Line ${at + 1}: ${problem}.`);
    const isName = /^[^\p{C}\uFFFD:]{1,255}$/u.test(name);
    const password = isName ? readPassword(field) : "a name is 1 to 255 printable characters, with no colon";
    users.delete(name);
    if (typeof password === "string") {
      warn(`${password}, so this user cannot sign in`);
      continue;
    }
    const words = rest.split(",").flatMap((word) => word.trim() || []);
    const options = words.filter((word) => word === "read" || word === "write");
    if (options.length < words.length) warn("the only options are read and write, with a comma between them");
    users.set(name, { name, password, options });
  }
  return { users: [...users.values()], warnings };
}
