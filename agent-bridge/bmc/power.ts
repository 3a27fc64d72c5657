/** Power changes that are safe to repeat: each reads the state before it acts. */
import { setTimeout as sleep } from "node:timers/promises";
import type { CommandArgs, Power } from "../../src/bridges/protocol/commands.ts";
import { delayAfter } from "../back-off.ts";
import { CommandFailure, isUnreachable, type Run } from "../handler.ts";
import type { BmcDriver, PowerAction, PowerState } from "./driver.ts";

type Switching = Exclude<PowerAction, "reset">;

const POLL = { firstMs: 250, maxMs: 3_000 };

/** The states in which each action is worth sending. In the others, the machine is waited for. */
const SENT_WHEN: Record<Switching, PowerState[]> = {
  on: ["off"],
  off: ["on", "turning-on", "turning-off"],
  "soft-off": ["on"],
};

export type PowerSwitch = Pick<BmcDriver, "powerState" | "requestPower">;
type Change = Pick<CommandArgs<"power.set">, "target" | "timeoutSeconds">;

export async function setPower(
  bmc: PowerSwitch,
  { target, timeoutSeconds }: Change,
  run: Run,
): Promise<Power> {
  const reach = (action: Switching) => reachState(bmc, action, timeoutSeconds, run.signal);
  if (target === "reset") {
    // A reset that a crash left in doubt is sent again: a second restart does less harm than none.
    if (!run.resumed?.wasReset && (await bmc.powerState()) === "on") {
      await bmc.requestPower("reset");
      await run.checkpoint({ wasReset: true });
    }
    return reach("on");
  }
  if (target !== "reboot" && target !== "soft-reboot") return reach(target);
  // A BMC's own reset leaves no trace, so after a crash nobody could tell whether it had happened.
  if (!run.resumed?.wasOff) {
    await reach(target === "reboot" ? "off" : "soft-off");
    await run.checkpoint({ wasOff: true });
  }
  return reach("on");
}

async function reachState(bmc: PowerSwitch, action: Switching, timeoutSeconds: number, signal: AbortSignal) {
  const wanted: Power = action === "on" ? "on" : "off";
  let state = await bmc.powerState();
  const deadline = performance.now() + timeoutSeconds * 1000;
  let sent = false;
  let silence: CommandFailure | undefined;
  for (let polls = 0; state !== wanted; polls++) {
    if (!sent && SENT_WHEN[action].includes(state)) {
      await request(bmc, action, wanted);
      sent = true;
    } else {
      const leftMs = deadline - performance.now();
      if (leftMs <= 0) throw silence ?? timedOut(action, state, timeoutSeconds);
      await sleep(Math.min(delayAfter(polls, POLL), leftMs), undefined, { signal });
    }
    try {
      state = await bmc.powerState();
      silence = undefined;
    } catch (error) {
      // A BMC that shares the host's network port drops off while the power changes.
      if (!isUnreachable(error)) throw error;
      silence = error;
    }
  }
  return wanted;
}

async function request(bmc: PowerSwitch, action: Switching, wanted: Power): Promise<void> {
  try {
    await bmc.requestPower(action);
  } catch (error) {
    if (!(error instanceof CommandFailure) || error.kind === "denied") throw error;
    // The answer may have been lost, or the machine got there first, which some BMCs call an error.
    const state = await bmc.powerState().catch(() => undefined);
    if (state !== wanted && state !== `turning-${wanted}`) throw error;
  }
}

function timedOut(action: Switching, state: PowerState, seconds: number): CommandFailure {
  const advice =
    action === "soft-off"
      ? "Check that its operating system heeds the power button, or power it off hard."
      : "Check its power supplies and the BMC's event log.";
  return new CommandFailure(
    "failed",
    `The machine is still ${state} ${seconds} s after power ${action}. ${advice}`,
  );
}
