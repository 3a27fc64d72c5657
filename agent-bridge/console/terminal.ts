/** Joins the user's terminal, or the pipes in its place, to a console. */
import type { Duplex } from "node:stream";
import { InvalidArgumentError, Option } from "commander";

/** Ctrl-], as in telnet and virsh. */
const ESCAPE = 0x1d;

export const waitOption = () =>
  new Option(
    "--wait <seconds>",
    "with piped input: leave once it has ended and the output has been quiet for this long",
  )
    .default(3)
    .argParser((text) => {
      if (/^\d{1,5}(\.\d+)?$/.test(text)) return Number(text);
      throw new InvalidArgumentError("Give a number of seconds.");
    });

/** Resolves when the user leaves, and rejects if the other end does. */
export async function attachTerminal(remote: Duplex, quietSeconds: number): Promise<void> {
  const { stdin, stdout } = process;
  let quiet: NodeJS.Timeout | undefined;
  if (stdin.isTTY) {
    console.error("Connected. Press Ctrl-] to leave.");
    stdin.setRawMode(true);
  }
  try {
    await new Promise<void>((leave, fail) => {
      remote.on("error", fail).on("end", () => fail(new Error("The console was closed.")));
      remote.on("data", () => quiet?.refresh()).pipe(stdout, { end: false });
      // Its reader has had enough, as `head` or `grep -q` does.
      stdout.on("error", () => leave());
      stdin.on("data", (typed: Buffer) => {
        const escapeAt = stdin.isTTY ? typed.indexOf(ESCAPE) : -1;
        const hasRoom = remote.write(escapeAt < 0 ? typed : typed.subarray(0, escapeAt));
        if (escapeAt >= 0) leave();
        // A terminal is always read, so that the escape key works however stuck the console is.
        else if (!hasRoom && !stdin.isTTY) stdin.pause();
      });
      remote.on("drain", () => stdin.resume());
      stdin.on("end", () =>
        remote.write("", () => {
          quiet = setTimeout(leave, quietSeconds * 1000);
        }),
      );
    });
  } finally {
    clearTimeout(quiet);
    if (stdin.isTTY) stdin.setRawMode(false);
    stdin.destroy();
    remote.destroy();
  }
}
