/** Starts workerd again whenever it dies, on the same port and state. */
import { EventEmitter, once } from "node:events";
import { delayAfter, pause } from "../../agent-bridge/back-off.ts";
import { messageOf } from "../../agent-bridge/error-text.ts";
import { type ControlPlaneOptions, startControlPlane } from "./control-plane.ts";

const RESTART = { firstMs: 250, maxMs: 30_000 };
/** After so long a run, a death counts as the first. */
const SETTLED_MS = 60_000;

async function start(options: Omit<ControlPlaneOptions, "onExit">) {
  const events = new EventEmitter();
  const ended = once(events, "exit");
  const plane = await startControlPlane({ ...options, onExit: () => events.emit("exit") });
  return { ...plane, ended, since: Date.now() };
}

export async function keepControlPlane(options: Omit<ControlPlaneOptions, "onExit">) {
  const stopping = new AbortController();
  const { signal } = stopping;
  const stopped = once(signal, "abort");
  let plane: Awaited<ReturnType<typeof start>> | undefined = await start(options);
  const { port } = plane;

  async function keepAlive(): Promise<void> {
    let failures = 0;
    let trouble = "workerd ended unexpectedly";
    for (;;) {
      if (plane) {
        await Promise.race([plane.ended, stopped]);
        if (signal.aborted) return;
        if (Date.now() - plane.since > SETTLED_MS) failures = 0;
        trouble = "workerd ended unexpectedly";
        await plane.stop().catch(() => undefined);
        plane = undefined;
      }
      const delayMs = delayAfter(failures++, RESTART);
      console.error(`${trouble}. Nothing is lost; it starts again in ${(delayMs / 1000).toFixed(1)} s.`);
      await pause(delayMs, signal);
      if (signal.aborted) return;
      try {
        plane = await start({ ...options, port });
        console.log("workerd is running again.");
      } catch (error) {
        trouble = `workerd did not start (${messageOf(error)})`;
      }
    }
  }
  const supervision = keepAlive();

  return {
    port,
    /** From now on, an end of workerd is final. */
    letGo: () => stopping.abort(),
    async stop() {
      stopping.abort();
      await supervision;
      const last = plane;
      plane = undefined;
      await last?.stop();
    },
  };
}
