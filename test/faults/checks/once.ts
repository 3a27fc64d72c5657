/** However often a command is sent, it acts once. */
import { isDeepStrictEqual } from "node:util";

export function* once({ outcomes, machines, deployments }) {
  for (const [command, [first, ...later]] of outcomes) {
    const other = later.find((outcome) => !isDeepStrictEqual(outcome, first));
    if (other)
      yield `The command ${command} ended as ${JSON.stringify(first)}, and again as ${JSON.stringify(other)}.`;
  }
  for (const { name, writes } of machines) {
    const deployed = deployments.filter((each) => each === name).length;
    if (writes !== deployed) yield `${name} was deployed ${deployed} times, and written ${writes} times.`;
  }
}
