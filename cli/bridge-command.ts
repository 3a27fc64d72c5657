import { Command } from "commander";
import * as v from "valibot";
import type { Client } from "./client.ts";
import { connect } from "./cloud.ts";
import { since } from "./terminal.ts";

export const BRIDGES = "/rackwire/v1/bridges";
export const issuedToken = v.object({ token: v.string() });

const listed = v.object({
  bridges: v.array(
    v.object({
      name: v.string(),
      conductor_group: v.string(),
      connected: v.boolean(),
      disconnected_at: v.nullable(v.string()),
      hardware_types: v.array(v.string()),
    }),
  ),
});
export type Bridge = v.InferOutput<typeof listed>["bridges"][number];

export const readBridges = async (client: Client) => (await client.read(listed, "GET", BRIDGES)).bridges;

export const absenceOf = ({ disconnected_at }: Bridge) =>
  disconnected_at ? `has been away ${since(disconnected_at)}` : "has never connected";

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
      const rows = (await readBridges(await connect(env))).map(
        ({ name, conductor_group, connected, hardware_types }) => [
          name,
          { conductor_group, connected, hardware_types: hardware_types.join(", ") },
        ],
      );
      if (rows.length === 0) console.log("There are no bridges.");
      else console.table(Object.fromEntries(rows));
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
