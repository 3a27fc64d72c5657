import { Command } from "commander";
import * as v from "valibot";
import type { Client } from "./client.ts";
import { connect } from "./cloud.ts";
import { readOperatorFile } from "./operator-file.ts";

const PATH = "/rackwire/v1/rapi-users";

const listed = v.object({
  users: v.array(v.object({ name: v.string(), options: v.array(v.string()) })),
  warnings: v.optional(v.array(v.string()), []),
});

function print({ users }: v.InferOutput<typeof listed>): void {
  if (users.length === 0) console.log("There are no users.");
  for (const { name, options } of users) console.log(`${name}\t${options.join(",")}`);
}

export const readUsersFile = (path: string): string => readOperatorFile(path, (text) => text);

/** Replaces the users, and prints what is wrong with the file at `path`. */
export async function uploadUsers(client: Client, path: string, content: string) {
  const answer = await client.read(listed, "PUT", PATH, { content });
  for (const warning of answer.warnings) console.error(`${path}: ${warning}`);
  return answer;
}

export function rapiUsersCommand(env: NodeJS.ProcessEnv): Command {
  const users = new Command("rapi-users").description("manage the users of the Ganeti remote API");
  users
    .command("import <file>")
    .description("replace the users with those of Ganeti's users file")
    .action(async (file: string) => {
      const answer = await uploadUsers(await connect(env), file, readUsersFile(file));
      print(answer);
      if (answer.warnings.length > 0) process.exitCode = 2;
    });
  users
    .command("list")
    .description("show the users and their rights")
    .action(async () => print(await (await connect(env)).read(listed, "GET", PATH)));
  users
    .command("clear")
    .description("remove every user")
    .action(async () => {
      await uploadUsers(await connect(env), "", "");
    });
  return users;
}
