/** Gathers all that there is to see, as plain data, and judges it. */
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { answers } from "./answers.ts";
import { failedWork, finished, unfinishedWork } from "./finished.ts";
import { hosts, seeHosts } from "./hosts.ts";
import { kept, readThings } from "./kept.ts";
import { machines, seeMachines } from "./machines.ts";
import { once } from "./once.ts";
import { ovn, seeOvn } from "./ovn.ts";
import { readHoldings, readRecord } from "./record.ts";
import { unique } from "./unique.ts";

/** Longer than a host takes to report a change. */
const QUIET_MS = 2500;

function* effort({ missing }) {
  for (const operation of missing) yield `No "${operation}" was acknowledged.`;
}

export const CHECKS = { kept, unique, finished, once, ovn, hosts, machines, answers, effort };

export const violationsIn = (evidence, checks = CHECKS) =>
  Object.entries(checks).flatMap(([check, problems]) =>
    [...problems(evidence)].map((message) => ({ check, message })),
  );

/** What can be judged while the work goes on. */
export async function audit(run) {
  const evidence = { record: await readHoldings(run), hosts: seeHosts(run.installation) };
  return violationsIn(evidence, { unique, finished: failedWork });
}

/** Waits until nothing moves. The sweep, which runs each minute anyway, is called so as not to wait for it. */
export async function gatherEvidence(run) {
  const { installation } = run;
  for (const deadline = Date.now() + run.patienceMs; ; ) {
    await run.api.read("/rackwire/v1/sweep", "POST");
    const record = await readRecord(run);
    await sleep(QUIET_MS);
    const isLate = Date.now() > deadline || failedWork({ record }).length > 0;
    if (!isLate && [...unfinishedWork({ record })].length > 0) continue;
    const evidence = {
      ...{
        record,
        ovn: await seeOvn(installation),
        hosts: seeHosts(installation),
        machines: seeMachines(installation),
      },
      logs: installation.logs(),
      outcomes: installation.links.flatMap((link) => [...link.outcomes]),
      ...{ deployments: run.deployments, missing: run.missingOperations(), ledger: run.ledger.things },
    };
    if (isLate || isDeepStrictEqual(record, await readRecord(run)))
      return { ...evidence, things: await readThings(run) };
  }
}
