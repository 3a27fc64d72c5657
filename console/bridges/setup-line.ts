export interface Setup {
  name: string;
  token: string;
  url: string;
  /** The config's `[allow]`. */
  allow: Record<string, string[]>;
}

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * One line of POSIX shell that writes a bridge's token and config into a new folder, and starts it.
 * JSON's strings and lists are valid TOML. `printf` is built in, so the token is in no process's arguments.
 */
export function setupLine({ name, token, url, allow }: Setup): string {
  const assignments = (values: object) =>
    Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const config = [
    ...assignments({ url, token_file: "token", state_dir: "state" }),
    "[allow]",
    ...assignments(allow),
  ];
  const folder = quoted(`bridge-${name}`);
  return [
    `mkdir -m 700 ${folder}`,
    `cd ${folder}`,
    `printf '%s\\n' ${quoted(token)} > token`,
    `printf '%s\\n' ${config.map(quoted).join(" ")} > bridge.toml`,
    "rackwire-bridge --config bridge.toml",
  ].join(" && ");
}
