import type { Dialect } from "../differential/dialect.ts";
import { at, type Server } from "../differential/server.ts";
import { deliberate } from "./deliberate.ts";
import { operations } from "./operations.ts";
import { configScenarios } from "./scenarios/config.ts";
import { instanceScenarios } from "./scenarios/instances.ts";
import { protocolScenarios } from "./scenarios/protocol.ts";
import { queryScenarios } from "./scenarios/queries.ts";

/** Scenarios put the rest back themselves, since each job of the real cluster takes a second. */
async function clear(server: Server): Promise<void> {
  for (const collection of ["/2/filters", "/2/instances"]) {
    const { body } = await server.send({ method: "GET", path: collection, version: null });
    for (const each of [body].flat())
      await server.send({ method: "DELETE", path: String(at(each, "uri")), version: null });
  }
}

/** Of a failed job: how each opcode ended, with its error's class and code. */
function errorShape(body: unknown): string {
  const { status, summary, opstatus, opresult } = Object(body);
  if (!Array.isArray(opresult)) return Object.keys(Object(body)).sort().join(" ");
  const errors = opresult.map((result, index) =>
    opstatus[index] === "error" ? [at(result, "0"), at(result, "1.1")].join(" ").trim() : opstatus[index],
  );
  return `${summary} ${status}: ${errors.join(", ")}`;
}

export const cluster: Dialect = {
  fresh: {},
  fixtures: {},
  operations,
  scenarios: { ...protocolScenarios, ...instanceScenarios, ...queryScenarios, ...configScenarios },
  deliberate,
  comparedHeaders: ["content-type", "www-authenticate"],
  isMadeUp: () => false,
  errorShape,
  settle: async () => {},
  clear,
};
