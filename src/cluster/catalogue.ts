/** Every opcode and step that a job can hold. */

import { configFeature } from "./config/feature.ts";
import { execFailed } from "./conventions/errors.ts";
import { diskFeature } from "./disks/feature.ts";
import { groupFeature } from "./groups/feature.ts";
import { guestFeature } from "./guests/feature.ts";
import { instanceFeature } from "./instances/feature.ts";
import type { Feature } from "./jobs/feature.ts";
import { moveFeature } from "./moves/feature.ts";
import { networkFeature } from "./networks/feature.ts";
import { nodeFeature } from "./nodes/feature.ts";
import { osFeature } from "./os/feature.ts";
import { queryFeature } from "./query/instance-info.ts";
import { tagFeature } from "./tags/opcodes.ts";

const features: Feature[] = [
  configFeature,
  diskFeature,
  groupFeature,
  guestFeature,
  instanceFeature,
  moveFeature,
  networkFeature,
  nodeFeature,
  osFeature,
  queryFeature,
  tagFeature,
];

const opcodes = new Map(
  features.flatMap((each) => each.opcodes).map((opcode) => [String(opcode.id), opcode]),
);
const steps = new Map(features.flatMap((each) => each.steps ?? []).map(({ step }) => [step.name, step]));

function known<Value>(all: Map<string, Value>, name: string): Value {
  const found = all.get(name);
  if (!found) throw execFailed(`This release does not know ${name}. A newer one queued the job.`);
  return found;
}

export const opcodeFor = (id: string) => known(opcodes, id);
export const stepFor = (name: string) => known(steps, name);
