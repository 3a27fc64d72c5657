import { setTimeout as sleep } from "node:timers/promises";
import { restAfter, statusOf } from "../client.ts";

const ATTEMPTS = 5;

/** A passing fault of R2 comes as a 500, and one at Cloudflare's edge as a 52x. */
const mayPass = (status = -1) => status === 0 || status === 429 || status >= 500;

/** For a request that is safe to repeat, so that one lost among thousands does not end them all. */
export async function persisting<Answer>(request: () => Promise<Answer>): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (attempt === ATTEMPTS || !mayPass(statusOf(error))) throw error;
      await restAfter(error, 250 * 2 ** attempt);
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
