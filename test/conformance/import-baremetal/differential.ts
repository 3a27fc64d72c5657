/** Imports a filled Ironic, and compares what both then answer. */
import type { Check } from "../check.ts";

export default {
  packages: [],
  async run() {
    console.log("This check is not written yet.");
    return false;
  },
} satisfies Check;
