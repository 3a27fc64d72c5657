import { Command } from "commander";
import { connect } from "./cloud.ts";

/** `name=value`, where the value is JSON if it can be, and text otherwise. */
function parseAssignment(assignment: string): [string, unknown] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined || value === undefined)
    throw new Error(`"${assignment}" is not of the form name=value`);
  try {
    return [name, JSON.parse(value)];
  } catch {
    return [name, value];
  }
}

export function settingsCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("settings")
    .description("show the settings, after changing any that are given")
    .argument("[name=value...]", "the value null brings back the default")
    .action(async (assignments: string[]) => {
      const changes =
        assignments.length > 0 ? Object.fromEntries(assignments.map(parseAssignment)) : undefined;
      const settings = await (await connect(env)).request(
        changes ? "PATCH" : "GET",
        "/rackwire/v1/settings",
        changes,
      );
      console.log(JSON.stringify(settings, null, 2));
    });
}
