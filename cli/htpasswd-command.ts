import { Command } from "commander";
import * as v from "valibot";
import { connect } from "./cloud.ts";
import { readOperatorFile } from "./operator-file.ts";

const PATH = "/rackwire/v1/htpasswd";

const listed = v.object({ users: v.array(v.object({ name: v.string(), role: v.string() })) });

function print({ users }: v.InferOutput<typeof listed>): void {
  if (users.length === 0) console.log("There are no imported users.");
  for (const { name, role } of users) console.log(`${name}\t${role}`);
}

export function htpasswdCommand(env: NodeJS.ProcessEnv): Command {
  const htpasswd = new Command("htpasswd").description("manage HTTP Basic users from an htpasswd file");
  htpasswd
    .command("import <file>")
    .description("replace the imported users with those of a file of bcrypt hashes")
    .option("--role <role>", "their role on the system: admin, manager, member, reader or service", "admin")
    .action(async (file: string, { role }: { role: string }) => {
      const content = readOperatorFile(file, (text) => text);
      print(await (await connect(env)).read(listed, "PUT", PATH, { content, role }));
    });
  htpasswd
    .command("list")
    .description("show the imported users and their roles")
    .action(async () => print(await (await connect(env)).read(listed, "GET", PATH)));
  htpasswd
    .command("clear")
    .description("remove every imported user")
    .action(async () => {
      await (await connect(env)).request("DELETE", PATH);
    });
  return htpasswd;
}
