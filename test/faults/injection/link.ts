/** One bridge's way to the control plane, on which traps drop, repeat and delay what passes. */
import { setTimeout as sleep } from "node:timers/promises";
import { commands } from "../../../src/bridges/protocol/commands.ts";
import { Wiretap } from "../../support/wiretap.ts";
import { exchange } from "../exchange.ts";

export class Link extends Wiretap {
  /** The outcomes that the bridge has given for each command that acts, by the command's name and id. */
  readonly outcomes = new Map();
  readonly #traps;
  /** A WebSocket keeps its frames in order, so a delay holds up all that follow. */
  #clear = Promise.resolve();

  constructor(traps, upstream) {
    super();
    this.#traps = traps;
    this.onCall = ({ method, path, body }, headers) =>
      traps.spring("repeat call", path, async (ms) => {
        await sleep(ms);
        return "status" in (await exchange(upstream, method, path, { headers, body }));
      });
  }

  losesRequest = (path) => this.#traps.spring("drop call", path);
  losesAnswer = (path) => this.#traps.spring("drop answer", path);

  beforeRequest = (path) =>
    new Promise((pass) => {
      if (!this.#traps.spring("delay call", path, (ms) => sleep(ms, true).finally(pass))) pass();
    });

  onFrame = ({ type, id, outcome }) => {
    if (type !== "result" || outcome.status === "running") return;
    const { name } = this.commands.get(id);
    const key = `${name} ${id}`;
    // A command with no name only asks how far the bridge has read.
    if (name && !commands[name].query) this.outcomes.set(key, [...(this.outcomes.get(key) ?? []), outcome]);
  };

  carry = ({ type }, send) => {
    if (type === "command") this.#traps.spring("command", this.url);
    if (this.#traps.spring("drop frame", type)) return;
    this.#traps.spring("delay frame", type, (ms) => {
      this.#clear = this.#clear.then(() => sleep(ms, true));
      return this.#clear;
    });
    const sent = this.#clear.then(send);
    this.#traps.spring("repeat frame", type, (ms) => sent.then(() => sleep(ms)).then(send));
  };
}
