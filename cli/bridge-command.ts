import { Command } from "commander";
import * as v from "valibot";
import { connect } from "./cloud.ts";

export const BRIDGES = "/rackwire/v1/bridges";
export const issuedToken = v.object({ token: v.string() });

const listed = v.object({
  bridges: v.array(
    v.object({
      name: v.string(),
      conductor_group: v.string(),
      connected: v.boolean(),
      hardware_types: v.pipe(
        v.array(v.string()),
        v.transform((types) => types.join(", ")),
      ),
    }),
  ),
});

const pathOf = (name: string) => `${BRIDGES}/${encodeURIComponent(name)}`;

/** Only the token goes to standard output, so that it can be redirected into the bridge's `token_file`. */
function printToken(name: string, { token }: { token: string }): void {
  console.error(`The token of bridge ${name}. It is not shown again.`);
  console.log(token);
}

export function bridgeCommand(env: NodeJS.ProcessEnv): Command {
  const bridge = new Command("bridge").description("manage bridges and their credentials");
  bridge
    .command("create <name>")
    .description("register a bridge, and print its token")
    .option("--conductor-group <group>", "the nodes that it serves", "")
    .action(async (name: string, options: { conductorGroup: string }) => {
      const body = { name, conductor_group: options.conductorGroup };
      printToken(name, await (await connect(env)).read(issuedToken, "POST", BRIDGES, body));
    });
  bridge
    .command("list")
    .description("show every bridge, and whether it is connected")
    .action(async () => {
      const { bridges } = await (await connect(env)).read(listed, "GET", BRIDGES);
      if (bridges.length === 0) console.log("There are no bridges.");
      else console.table(Object.fromEntries(bridges.map(({ name, ...rest }) => [name, rest])));
    });
  bridge
    .command("rotate <name>")
    .description("replace a bridge's token, and print the new one")
    .action(async (name: string) => {
      printToken(name, await (await connect(env)).read(issuedToken, "PUT", `${pathOf(name)}/token`));
    });
  bridge
    .command("revoke <name>")
    .description("remove a bridge; its running work fails")
    .action(async (name: string) => {
      await (await connect(env)).request("DELETE", pathOf(name));
    });
  return bridge;
}
