import type { Dialect } from "../differential/dialect.ts";
import { at } from "../differential/server.ts";
import { clear } from "./clearing.ts";
import { deliberate } from "./deliberate.ts";
import { operations } from "./operations.ts";
import { addressingScenarios } from "./scenarios/addressing.ts";
import { attributeScenarios } from "./scenarios/attributes.ts";
import { chassisScenarios } from "./scenarios/chassis.ts";
import { conventionScenarios } from "./scenarios/conventions.ts";
import { filteringScenarios } from "./scenarios/filtering.ts";
import { networkScenarios } from "./scenarios/networks.ts";
import { portScenarios } from "./scenarios/ports.ts";
import { routingScenarios } from "./scenarios/routing.ts";
import { sweepScenarios } from "./scenarios/sweep.ts";
import { type Caller, vocabularyOf } from "./vocabulary.ts";

export const networkDialect = (projects: Record<Caller, string>): Dialect => ({
  ...vocabularyOf(projects),
  operations,
  scenarios: {
    ...sweepScenarios,
    ...conventionScenarios,
    ...networkScenarios,
    ...addressingScenarios,
    ...portScenarios,
    ...routingScenarios,
    ...filteringScenarios,
    ...attributeScenarios,
    ...chassisScenarios,
  },
  deliberate,
  comparedHeaders: [],
  isMadeUp: () => false,
  errorShape: (body) => String(at(body, "NeutronError.type") ?? "no NeutronError"),
  // A write is whole when it is answered.
  settle: async () => {},
  clear,
});
