import { Command } from "commander";
import { type Client, RequestFailed } from "./client.ts";
import { connect } from "./cloud.ts";
import { type Concern, SECTIONS, type Section } from "./status-sections.ts";
import { facts, JSON_OPTION, type Output, print } from "./terminal.ts";

const EXIT_ATTENTION = 2;
/** Of each section, so that a rack of failed nodes hides nothing else. */
const MOST_SHOWN = 10;

/** Null if the user may not see it. A part that is broken is itself a concern, and hides no other. */
const readSection = (client: Client, title: string, read: (client: Client) => Promise<Section>) =>
  read(client).catch((error: unknown): Section | null => {
    if (!(error instanceof RequestFailed) || [0, 401].includes(error.status)) throw error;
    if (error.status === 403) return null;
    const concerns = [
      { subject: null, message: `${title} could not be read: ${error.message}`, command: null },
    ];
    return { facts: { error: error.message }, line: "unknown", concerns };
  });

const concernLines = (concerns: Concern[]): string[] => [
  ...concerns
    .slice(0, MOST_SHOWN)
    .flatMap(({ message, command }) => [`  - ${message}`, ...(command ? [`    ${command}`] : [])]),
  ...(concerns.length > MOST_SHOWN
    ? [`  - ... and ${concerns.length - MOST_SHOWN} more. --json lists them all.`]
    : []),
];

export function statusCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("status")
    .description("show what needs attention, and then how everything stands")
    .option(...JSON_OPTION)
    .addHelpText("after", "\nExit status: 0 all is well, 1 error, 2 something needs attention.")
    .action(async (options: Output) => {
      const client = await connect(env);
      const parts = await Promise.all(
        SECTIONS.map(async ([name, title, read]) => ({
          name,
          title,
          section: await readSection(client, title, read),
        })),
      );
      const hidden = parts.filter(({ section }) => !section).map(({ title }) => title);
      if (hidden.length === parts.length)
        throw new Error("this user may see nothing. It needs the reader role.");
      const attention = parts.flatMap(({ name, section }) =>
        (section?.concerns ?? []).map((each) => ({ section: name, ...each })),
      );
      print(
        options,
        {
          attention,
          ...Object.fromEntries(parts.map(({ name, section }) => [name, section?.facts ?? null])),
        },
        [
          attention.length > 0 ? "Needs attention:" : "Nothing needs attention.",
          ...parts.flatMap(({ section }) => concernLines(section?.concerns ?? [])),
          "",
          ...facts(Object.fromEntries(parts.map(({ title, section }) => [title, section?.line]))),
          ...(hidden.length > 0 ? ["", `Not yours to see: ${hidden.join(", ")}.`] : []),
        ],
      );
      if (attention.length > 0) process.exitCode = EXIT_ATTENTION;
    });
}
