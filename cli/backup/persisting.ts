import { setTimeout as sleep } from "node:timers/promises";
import { statusOf } from "../client.ts";

const ATTEMPTS = 5;
const PASSING = [0, 429, 502, 503, 504];

/** For a request that is safe to repeat, so that one lost among thousands does not end them all. */
export async function persisting<Answer>(request: () => Promise<Answer>): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (attempt === ATTEMPTS || !PASSING.includes(statusOf(error) ?? -1)) throw error;
      await sleep(250 * 2 ** attempt);
    }
  }
}

/** Runs `tidy` if the command is interrupted before the returned function is called. */
export function onInterrupt(tidy: () => Promise<unknown>): () => void {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const forget = () => {
    for (const signal of signals) process.off(signal, interrupt);
  };
  const interrupt = (signal: NodeJS.Signals) => {
    forget();
    void Promise.race([tidy().catch(() => {}), sleep(5000)]).then(() => process.kill(process.pid, signal));
  };
  for (const signal of signals) process.on(signal, interrupt);
  return forget;
}
