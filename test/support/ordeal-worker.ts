/** The real Worker, with every step wrapped so that it obeys the orders in its node's `extra.ordeal`. */

import { catalogue } from "../../src/baremetal/provision/steps/catalogue.ts";
import { neverEnds } from "../../src/baremetal/provision/steps/step.ts";
import { invalid } from "../../src/errors.ts";
import { NotYet } from "../../src/work/driver.ts";

export * from "../../src/worker.ts";
export { default } from "../../src/worker.ts";

/** A step that was entered before this has outlived a crash. The clock stands still until a request comes. */
let startedAt;

/** Names a step the same way in every run of its workflow, as in `deploy/power#2`. */
function keyOf({ kind, steps, at }) {
  const { name } = steps[at];
  return `${kind}/${name}#${steps.slice(0, at + 1).filter((step) => step.name === name).length}`;
}

async function obey(orders, step, run, { uuid, work }) {
  const key = keyOf(work);
  const say = (what) =>
    orders.quiet || console.log(`ordeal ${what} ${uuid} ${key} ${step.enters ?? "locked"}.`);
  if (work.failure) {
    if (orders.failCleanUp) throw invalid("The clean-up was made to fail.");
    return run();
  }
  // A hold or a wait has no end of its own to come after.
  const isPause = step.pristine === neverEnds.run;
  const result = isPause ? undefined : await run();
  say(isPause ? "pause" : "step");
  if (orders.fail === key) throw invalid("The step was made to fail.");
  if (orders.swell === key) return { apply: (draft) => draft.setInternalInfo({ swell: "x".repeat(3e6) }) };
  if (isPause) throw new NotYet();
  if (orders.stop?.includes(key) && work.enteredAt >= startedAt && !work.abortAfterStep) {
    say("stopped");
    throw new NotYet();
  }
  return orders.repeat ? run() : result;
}

for (const step of Object.values(catalogue)) {
  step.pristine = step.run;
  step.run = (context, planned) => {
    startedAt ??= Date.now();
    const run = () => step.pristine(context, planned);
    const { ordeal } = context.node.extra;
    return ordeal ? obey(ordeal, step, run, context.node) : run();
  };
}
