import type { Dialect } from "../differential/dialect.ts";
import { at, parseOrKeep } from "../differential/server.ts";
import { deliberate } from "./deliberate.ts";
import { operations } from "./operations.ts";
import { actionScenarios } from "./scenarios/actions.ts";
import { protocolScenarios } from "./scenarios/protocol.ts";
import { provisionScenarios } from "./scenarios/provision.ts";
import { relationScenarios } from "./scenarios/relations.ts";
import { resourceScenarios } from "./scenarios/resources.ts";
import { clear, settle } from "./settling.ts";
import { vocabulary } from "./vocabulary.ts";

export const baremetal: Dialect = {
  ...vocabulary,
  operations,
  scenarios: {
    ...protocolScenarios,
    ...actionScenarios,
    ...relationScenarios,
    ...provisionScenarios,
    ...resourceScenarios,
  },
  deliberate,
  comparedHeaders: [
    "content-type",
    "location",
    "openstack-api-version",
    "openstack-request-id",
    "x-openstack-request-id",
    "x-openstack-ironic-api-version",
    "x-openstack-ironic-api-minimum-version",
    "x-openstack-ironic-api-maximum-version",
  ],
  isMadeUp: (where, text) => where === "body.config.agent_token" && text !== "******",
  errorShape(body) {
    const fault = parseOrKeep(String(at(body, "error_message")));
    if (typeof fault !== "object" || fault === null) return "text";
    return `${at(fault, "faultcode") ?? "no"} fault: ${Object.keys(fault).sort().join(" ")}`;
  },
  settle,
  clear,
};
