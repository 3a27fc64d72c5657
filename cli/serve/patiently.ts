import { restAfter, statusOf } from "../client.ts";

const ATTEMPTS = 5;
const REST_MS = 100;

/** Runs a step of the start again after a 503, which would otherwise end a server that is answering others already. */
export async function patiently<Result>(step: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step();
    } catch (error) {
      if (statusOf(error) !== 503 || attempt === ATTEMPTS) throw error;
      await restAfter(error, REST_MS);
    }
  }
}
