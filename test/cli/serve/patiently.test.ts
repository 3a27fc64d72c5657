import { expect, test } from "vitest";
import { RequestFailed } from "../../../cli/client.ts";
import { patiently } from "../../../cli/serve/patiently.ts";

test.each([
  ["outlasts a database that is away for a moment", [503, 503], "done", 3],
  ["gives up on one that stays away", Array(9).fill(503), 503, 5],
  ["is not run again after a refusal", [400], 400, 1],
])("a step of the start %s", async (_what, statuses, ending, times) => {
  let runs = 0;
  const step = async () => {
    const status = statuses[runs++];
    if (status) throw new RequestFailed(status, "no");
    return "done";
  };
  expect([await patiently(step).catch(({ status }) => status), runs]).toEqual([ending, times]);
});
