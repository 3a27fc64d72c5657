import type { Feature } from "../conventions/definition.ts";
import { agentRemoval, leavingGroups } from "./agent-removal.ts";
import { externalPortRules } from "./external-ports.ts";

export const ovnFeature: Feature = {
  additions: [...externalPortRules, leavingGroups],
  routes: [agentRemoval],
};
