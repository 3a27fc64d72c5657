/** Finds wrangler and runs it, with nothing to ask and nothing to report to anyone. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import * as v from "valibot";
import manifest from "../../package.json" with { type: "json" };

const INSTALL = `npm install --global wrangler@${manifest.devDependencies.wrangler}`;

/** These would send wrangler to another Worker, or change what it prints. */
const WITHHELD = /^(RACKWIRE_.*|CLOUDFLARE_ENV|WRANGLER_(LOG|CI_.*|OUTPUT_.*)|FORCE_COLOR)$/;

const ADVICE: [RegExp, string][] = [
  [/necessary to set a CLOUDFLARE_API_TOKEN/, "Run `wrangler login`, or set CLOUDFLARE_API_TOKEN."],
  [/More than one account/, "Set CLOUDFLARE_ACCOUNT_ID."],
  [/code: 10000\]/, "The token needs Edit on Workers Scripts, D1 and Workers R2 Storage."],
  [/code: 10042\]/, "Enable R2 once, in Cloudflare's dashboard."],
  [/Unknown argument/, `This wrangler may be too old: ${INSTALL}`],
];

export class WranglerFailure extends Error {
  /** Whether Cloudflare's API answered with this error code. */
  hasCode(code: number): boolean {
    return this.message.includes(`[code: ${code}]`);
  }

  get isSignedOut(): boolean {
    return this.message.includes("necessary to set a CLOUDFLARE_API_TOKEN");
  }
}

/** The one beside Rackwire, or the current folder's, or else the one on the PATH. */
function locate(): [string, ...string[]] {
  for (const from of [import.meta.url, join(process.cwd(), "package.json")]) {
    try {
      const folder = dirname(createRequire(from).resolve("wrangler/package.json"));
      return [process.execPath, join(folder, "bin", "wrangler.js")];
    } catch {
      // It is not installed there.
    }
  }
  return ["wrangler"];
}

export class Wrangler {
  /** Holds the config that wrangler reads. */
  readonly folder: string;
  /** Where wrangler writes what it has deployed. */
  readonly outputFile: string;
  /** Blanked in errors, should Cloudflare quote one. */
  readonly secrets: string[] = [];
  readonly #command = locate();
  readonly #env: NodeJS.ProcessEnv;

  constructor(folder: string, env: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.outputFile = join(folder, "output.jsonl");
    this.#env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.test(name))),
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_SEND_ERROR_REPORTS: "false",
      // The banner is what looks for an update.
      WRANGLER_HIDE_BANNER: "true",
      WRANGLER_LOG_SANITIZE: "true",
      WRANGLER_OUTPUT_FILE_PATH: this.outputFile,
    };
  }

  /** A wrangler that is killed also exits with 0, so callers check what it was to do. */
  async run(...args: string[]): Promise<string> {
    const [program, ...first] = this.#command;
    const child = spawn(program, [...first, ...args, "--config", join(this.folder, "wrangler.json")], {
      cwd: this.folder,
      env: this.#env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [[code], stdout, stderr] = await Promise.all([
      once(child, "close"),
      text(child.stdout),
      text(child.stderr),
    ]).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new Error(`This needs Cloudflare's wrangler: ${INSTALL}`) : error;
    });
    if (code === 0) return stdout;
    // With --json, some errors go to standard output.
    const printed = stripVTControlCharacters(args.includes("--json") ? stdout + stderr : stderr || stdout);
    const said = this.secrets.reduce((all, secret) => all.replaceAll(secret, "***"), printed);
    const advice = ADVICE.filter(([pattern]) => pattern.test(said)).map(([, line]) => line);
    const lines = [`\`wrangler ${nameOf(args)}\` failed:`, ...said.split("\n"), ...advice];
    throw new WranglerFailure(lines.filter((line) => line.trim()).join("\n"));
  }

  async json<Output>(schema: v.GenericSchema<unknown, Output>, ...args: string[]): Promise<Output> {
    // A notice, such as that of a proxy, may come first.
    const [document] = /^[[{][\s\S]*/m.exec(await this.run(...args)) ?? [];
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), document);
    if (parsed.success) return parsed.output;
    throw new Error(
      `The answer of \`wrangler ${nameOf(args)}\` is not understood. Try again, or: ${INSTALL}`,
    );
  }
}

const nameOf = (args: string[]): string => args.join(" ").replace(/ --.*/s, "");
