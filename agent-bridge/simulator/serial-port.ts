/** A simulated machine's serial port: it tells what happens to the machine, and a running one has a tiny shell. */
import { Duplex } from "node:stream";
import { CommandFailure } from "../handler.ts";
import type { Machine } from "./machine.ts";

type Host = Pick<Machine, "name" | "power" | "running">;

const MAX_LINE_LENGTH = 200;
const ERASE_KEYS = ["\b", "\x7f"];

const COMMANDS = new Map<string, (host: Host, rest: string) => string>([
  ["echo", (_host, rest) => rest],
  ["hostname", ({ name }) => name],
  ["uname", ({ running }) => `Rackwire's simulated ${running}`],
]);

export class SerialPort {
  readonly #host: Host;
  #session: Duplex | undefined;
  #line = "";

  constructor(host: Host) {
    this.#host = host;
  }

  /** As at a real BMC, a new session ends the one before it. */
  open(signal: AbortSignal): Duplex {
    this.#session?.destroy(new CommandFailure("failed", "Another session has taken the console over."));
    const session = new Duplex({
      signal,
      read() {},
      write: (data: Buffer, _encoding, done) => {
        const keys = [...data.toString("latin1").replaceAll("\r\n", "\r")];
        this.#print(keys.map((key) => this.#press(key)).join(""));
        done();
      },
    }).on("error", () => {});
    this.#session = session;
    this.#line = "";
    this.#print(this.#prompt);
    return session;
  }

  announce(event: string): void {
    this.#print(`\r\n[${event}]\r\n${this.#host.running ? this.#prompt + this.#line : ""}`);
  }

  get #prompt(): string {
    const { name, power, running } = this.#host;
    return running ? `${name}# ` : `[${name} is ${power}, and runs no system]\r\n`;
  }

  /** What the key makes the machine print. */
  #press(key: string): string {
    if (key === "\r" || key === "\n") return `\r\n${this.#runLine()}${this.#prompt}`;
    if (!this.#host.running) return "";
    if (ERASE_KEYS.includes(key) && this.#line) {
      this.#line = this.#line.slice(0, -1);
      return "\b \b";
    }
    if (!/[ -~]/.test(key) || this.#line.length === MAX_LINE_LENGTH) return "";
    this.#line += key;
    return key;
  }

  #runLine(): string {
    const [name, ...rest] = this.#line.trim().split(/ +/);
    this.#line = "";
    if (!name || !this.#host.running) return "";
    const output = COMMANDS.get(name)?.(this.#host, rest.join(" "));
    return `${output ?? `${name}: not found. Try ${[...COMMANDS.keys()].join(", ")}.`}\r\n`;
  }

  /** A serial line keeps nothing for a reader that has fallen behind. */
  #print(text: string): void {
    const session = this.#session;
    if (text && session?.readable && session.readableLength < session.readableHighWaterMark)
      session.push(text);
  }
}
