import type { Opcode } from "./opcode.ts";
import type { Step } from "./step.ts";

/** What one folder adds to the jobs that can be run. */
export interface Feature {
  opcodes: Opcode[];
  steps?: { step: Step }[];
}
