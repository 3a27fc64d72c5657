/** One bridge's way to the control plane, on which traps drop, repeat and delay what passes. */
import { setTimeout as sleep } from "node:timers/promises";
import { commands } from "../../../src/bridges/protocol/commands.ts";
import { Wiretap } from "../../support/wiretap.ts";

export class Link extends Wiretap {
  /** The outcomes that the bridge has given for each command that acts, by the command's name and id. */
  readonly outcomes = new Map();
  readonly #traps;
  /** A WebSocket keeps its frames in order, so a delay holds up all that follow. */
  #clear = Promise.resolve();

  constructor(traps) {
    super();
    this.#traps = traps;
  }

  losesRequest = (path) => Boolean(this.#traps.spring("drop call", path));
  losesAnswer = (path) => Boolean(this.#traps.spring("drop answer", path));
  onCall = (call, headers) => this.#traps.spring("repeat call", call.path)?.repeat(call, headers);

  beforeRequest = async (path) => {
    const delay = this.#traps.spring("delay call", path);
    if (delay) await sleep(delay.ms);
  };

  onFrame = ({ type, id, outcome }) => {
    if (type !== "result" || outcome.status === "running") return;
    const { name } = this.commands.get(id);
    const key = `${name} ${id}`;
    if (!commands[name].query) this.outcomes.set(key, [...(this.outcomes.get(key) ?? []), outcome]);
  };

  carry = ({ type }, send) => {
    this.#traps.spring("frame", type);
    if (this.#traps.spring("drop frame", type)) return;
    const delay = type && this.#traps.spring("delay frame", type);
    if (delay) this.#clear = this.#clear.then(() => sleep(delay.ms));
    void this.#clear.then(send);
    const repeat = this.#traps.spring("repeat frame", type);
    if (repeat) void this.#clear.then(() => sleep(repeat.ms)).then(send);
  };
}
