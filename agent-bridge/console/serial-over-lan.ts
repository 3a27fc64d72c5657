/** A machine's serial port, through `ipmitool sol activate`. A BMC has one such session, so a new one ends the last. */
import { spawn } from "node:child_process";
import { Duplex } from "node:stream";
import type { StreamArgs } from "../../src/bridges/protocol/streams.ts";
import type { BmcControl } from "../bmc/handlers.ts";
import type { Invocation } from "../bmc/ipmi/invocation.ts";
import { Turns } from "../bmc/turns.ts";
import { CommandFailure } from "../handler.ts";

const BANNER = /\[SOL Session operational.*\]\r?\n/;
/** Into a pipe, the banner comes only with the first output. This is said at once, as ipmitool finds that it has no terminal. */
const ACTIVATED = "tcgetattr";
const START_LIMIT_MS = 30_000;
const LEAVE_LIMIT_MS = 3000;
const MAX_COMPLAINT_LENGTH = 1024;
const [CR, LF, TILDE] = [0x0d, 0x0a, 0x7e];
const NOISE = /tc[gs]etattr|IANA PEN/;

interface Session {
  /** Resolves once ipmitool has gone. */
  end(reason?: string): Promise<void>;
}

/** ipmitool takes `~` at the start of a line as a command to itself, and `~~` there as one `~`. */
function tildeEscaper(): (data: Buffer) => Buffer {
  let atLineStart = true;
  return (data) =>
    Buffer.from(
      [...data].flatMap((byte) => {
        const escaped = atLineStart && byte === TILDE ? [byte, byte] : [byte];
        atLineStart = byte === CR || byte === LF;
        return escaped;
      }),
    );
}

function activate({ file, args, env }: Invocation): Session & { ready: Promise<Duplex> } {
  const child = spawn(file, args, { env: { PATH: process.env.PATH, ...env } });
  const escaped = tildeEscaper();
  const port = new Duplex({
    read: () => child.stdout.resume(),
    write: (data, _encoding, done) => child.stdin.write(escaped(data), () => done()),
  }).on("error", () => {});
  let complaints = "";
  let reason: string | undefined;
  child.on("error", () => {}).stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => {
    complaints = (complaints + chunk).slice(-MAX_COMPLAINT_LENGTH);
  });
  const gone = new Promise<CommandFailure>((resolve) => {
    child.on("close", () => {
      const said = complaints.split(/[\r\n]+/).findLast((line) => line.trim() && !NOISE.test(line));
      const ended = `The BMC ended the serial-over-LAN session (ipmitool: ${said?.trim() ?? "no reason given"}). Check that SOL is enabled for this user, and that nobody else has opened it.`;
      const failure = new CommandFailure("failed", reason ?? ended);
      port.destroy(failure);
      resolve(failure);
    });
  });

  async function end(why = "The console was closed."): Promise<void> {
    reason ??= why;
    // At the end of its input it deactivates the payload and logs out, which a signal would skip.
    child.stdin.end();
    child.stdout.removeAllListeners("data").resume();
    const impatience = setTimeout(() => child.kill("SIGKILL"), LEAVE_LIMIT_MS);
    await gone;
    clearTimeout(impatience);
  }

  const ready = new Promise<Duplex>((resolve, reject) => {
    const timer = setTimeout(
      () => end("The BMC did not start serial-over-LAN in time. Check it."),
      START_LIMIT_MS,
    );
    void gone.then(reject).finally(() => clearTimeout(timer));
    const begin = () => {
      clearTimeout(timer);
      resolve(port);
    };
    child.stderr.on("data", () => complaints.includes(ACTIVATED) && begin());
    let before = "";
    const pass = (chunk: Buffer) => port.push(chunk) || child.stdout.pause();
    child.stdout.on("data", function awaitBanner(chunk: Buffer) {
      before += chunk.toString("latin1");
      const banner = BANNER.exec(before);
      if (!banner) return;
      child.stdout.off("data", awaitBanner).on("data", pass);
      const rest = before.slice(banner.index + banner[0].length);
      if (rest) pass(Buffer.from(rest, "latin1"));
      begin();
    });
  });
  return { ready, end };
}

/** Opens a port that is within this process, as a simulated machine's is. Undefined for any other address. */
export type OwnPorts = (address: string, signal: AbortSignal) => Duplex | undefined;

export class SerialConsoles {
  readonly #ownPorts: OwnPorts | undefined;
  readonly #bmcs: Pick<BmcControl, "serialConsole">;
  readonly #sessions = new Map<string, Session>();
  readonly #turns = new Turns();

  constructor(bmcs: Pick<BmcControl, "serialConsole">, ownPorts?: OwnPorts) {
    this.#ownPorts = ownPorts;
    this.#bmcs = bmcs;
  }

  open({ node, bmc }: StreamArgs<"serial-over-lan">, signal: AbortSignal): Promise<Duplex> {
    return this.#turns.take(node, signal, async () => {
      if (bmc.protocol !== "ipmi") {
        throw new CommandFailure(
          "refused",
          "The serial console needs ipmi_address and an IPMI account in the node's driver_info.",
        );
      }
      const own = this.#ownPorts?.(bmc.address, signal);
      if (own) return own;
      await this.#sessions.get(node)?.end("Another session has taken the console over.");
      const invocation = await this.#bmcs.serialConsole(bmc, { signal });
      signal.throwIfAborted();
      const session = activate(invocation);
      this.#sessions.set(node, session);
      signal.addEventListener("abort", async () => {
        await session.end();
        if (this.#sessions.get(node) === session) this.#sessions.delete(node);
      });
      return session.ready;
    });
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.end("The bridge is stopping.")));
  }
}
