/** `--config`: the command's own options, as a TOML file. Each key is an option's name, with underscores. */

import { dirname, resolve } from "node:path";
import { type Command, InvalidArgumentError, type Option } from "commander";
import { parseToml } from "../../agent-bridge/config-file.ts";
import { readOperatorFile } from "../operator-file.ts";

/** `reset_admin` in a file would undo the admin's password at every start. */
const FLAGS_ONLY = ["config", "reset_admin"];

const keyOf = (option: Option) => option.name().replace(/^no-/, "").replaceAll("-", "_");

/** What would follow the option on a command line. */
function argumentFor({ flags }: Option, value: unknown, folder: string): string {
  const kind = /<(\w+)>/.exec(flags)?.[1];
  if (kind === "number" && typeof value === "number") return String(value);
  if (kind === "list" && Array.isArray(value) && value.every((each) => typeof each === "string"))
    return value.join(",");
  if (typeof value !== "string" || value === "") {
    const expected =
      kind === "number" ? "a number" : kind === "list" ? 'a list, as in ["a", "b"]' : undefined;
    throw new InvalidArgumentError(`Expected ${expected ?? "some text in double quotes"}.`);
  }
  if (kind === "remote") return value.replace(/(?<=(?:^|,)\s*unix:)[^,]+/g, (path) => resolve(folder, path));
  return kind === "file" || kind === "folder" ? resolve(folder, value) : value;
}

function valueFor(option: Option, value: unknown, folder: string): unknown {
  if (option.required) {
    const text = argumentFor(option, value, folder);
    return option.parseArg ? option.parseArg<unknown>(text, undefined) : text;
  }
  if (typeof value !== "boolean") throw new InvalidArgumentError("Expected true or false, without quotes.");
  return option.negate ? value : value || undefined;
}

/** Sets each option that the command line left alone. Relative paths start at the file's folder. */
export function applyConfigFile(command: Command, path: string): void {
  const options = command.options.filter((option) => !FLAGS_ONLY.includes(keyOf(option)));
  readOperatorFile(path, (text) => {
    for (const [key, given] of Object.entries(parseToml(text))) {
      if (FLAGS_ONLY.includes(key)) throw new Error(`${key}: can be given only on the command line`);
      const option = options.find((each) => keyOf(each) === key);
      if (!option)
        throw new Error(
          `${key}: is not a setting; remove it, or use one of ${options.map(keyOf).join(", ")}`,
        );
      try {
        const value = valueFor(option, given, dirname(resolve(path)));
        const name = option.attributeName();
        if (command.getOptionValueSource(name) !== "cli")
          command.setOptionValueWithSource(name, value, "config");
      } catch (error) {
        throw error instanceof InvalidArgumentError ? new Error(`${key}: ${error.message}`) : error;
      }
    }
  });
}
