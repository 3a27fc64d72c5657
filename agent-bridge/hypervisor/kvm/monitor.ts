/** A connection to QEMU's monitor, in QMP: one JSON object a line. */
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import * as v from "valibot";
import { CommandFailure } from "../../handler.ts";

const ANSWER_MS = 60_000;

const message = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    id: v.optional(v.number()),
    return: v.optional(v.unknown()),
    error: v.optional(v.object({ desc: v.string() })),
    event: v.optional(v.string()),
    data: v.optional(v.unknown()),
  }),
);

type Message = v.InferOutput<typeof message>;

export class Monitor {
  readonly #socket: Socket;
  readonly #waiting = new Map<number, (answer: Message) => void>();
  #lastId = 0;

  constructor(socket: Socket, onEvent: (name: string, data: unknown) => void) {
    this.#socket = socket;
    socket.on("close", () => {
      for (const settle of this.#waiting.values()) settle({ error: { desc: "its monitor closed" } });
    });
    createInterface({ input: socket })
      .on("error", () => socket.destroy())
      .on("line", (line) => {
        const { success, output } = v.safeParse(message, line);
        if (!success) return;
        if (output.event) onEvent(output.event, output.data);
        else if (output.id !== undefined) this.#waiting.get(output.id)?.(output);
      });
  }

  /** A failure quotes no argument. */
  execute(command: string, args: object = {}): Promise<unknown> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const settle = ({ error, return: value }: Message) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (error) reject(new CommandFailure("failed", `QEMU failed ${command}: ${error.desc}`));
        else resolve(value);
      };
      const timer = setTimeout(() => settle({ error: { desc: "it did not answer" } }), ANSWER_MS);
      this.#waiting.set(id, settle);
      if (this.#socket.destroyed) settle({ error: { desc: "its monitor closed" } });
      else this.#socket.write(`${JSON.stringify({ execute: command, arguments: args, id })}\n`);
    });
  }

  close(): void {
    this.#socket.destroy();
  }
}
