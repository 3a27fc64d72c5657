/** The users of both servers, in Ganeti's file. */
import type { Sandbox } from "../sandbox.ts";

export const PASSWORD = "conformance";
const USERS = { writer: "write", reader: "read", guest: "" };

export const signedInAs = (user: keyof typeof USERS, password = PASSWORD) => ({
  Authorization: `Basic ${btoa(`${user}:${password}`)}`,
});

/** Gives the file's path in the root, and outside it. */
export function writeUsers(sandbox: Sandbox) {
  const lines = Object.entries(USERS).map(([name, rights]) => `${name} {CLEARTEXT}${PASSWORD} ${rights}\n`);
  return { inRoot: sandbox.write("users", lines.join("")), outside: sandbox.path("users") };
}
