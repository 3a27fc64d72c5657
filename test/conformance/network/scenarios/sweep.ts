/** Every operation, as another project's member, as the owner and as an admin. */
import type { Operation, Scenario } from "../../differential/dialect.ts";
import { succeeded } from "../../differential/server.ts";
import { families } from "../operations.ts";
import { ask, CALLERS, kinds, ROOT } from "../vocabulary.ts";

const sweep =
  (operations: Operation[]): Scenario =>
  async (session) => {
    for (const { line, body } of operations) {
      for (const caller of CALLERS) {
        const reply = await ask(session, caller, line, body);
        if (!succeeded(reply) || !/^(POST|DELETE)/.test(line)) continue;
        // The next request needs another of what is gone, or of what can hold only one.
        const [, deleted = ""] = /^DELETE .*\/\$(\w+)$/.exec(line) ?? [];
        if (deleted in kinds) session.forget(deleted);
        const made = Object.values(kinds).find(({ path }) => line === `POST ${ROOT}/${path}`);
        if (made?.occupies) session.forget(made.occupies);
      }
    }
  };

export const sweepScenarios = Object.fromEntries(
  Object.entries(families).map(([name, operations]) => [`operations on ${name}`, sweep(operations)]),
);
