/** Ganeti answers a change with a job's id, and finds what is wrong with it only once the job begins. */
import { QueryObserver, useQueryClient } from "@tanstack/react-query";
import { notifyFailure, notifySuccess } from "../../api/queries.ts";
import { jobQuery } from "../queries.ts";
import { childrenOf, failureOf, hasEnded, titleOf } from "./wording.ts";

/** A job that is held back for longer is left to wait in the queue. */
const PATIENCE_MS = 3000;

/**
 * Gives a function that takes such an answer, and resolves once the job has passed its checks. So a refusal
 * shows in the form that asked. How the job ends is then a notification, on whatever page is open.
 */
export function useJobSubmission() {
  const client = useQueryClient();
  return async (answer: Promise<number>): Promise<number> => {
    const id = await answer;
    return new Promise((resolve, reject) => {
      let isAwaited = true;
      const handOver = () => {
        isAwaited = false;
        resolve(id);
      };
      const observer = new QueryObserver(client, jobQuery(id));
      // One more look, in case the event stream is down.
      setTimeout(() => isAwaited && observer.refetch().then(handOver), PATIENCE_MS);
      const stop = observer.subscribe(({ data: job }) => {
        if (job?.status === "running") handOver();
        if (!job || !hasEnded(job)) return;
        stop();
        const failure = job.status === "canceled" ? "The job was cancelled." : failureOf(job);
        if (failure && isAwaited) return reject(new Error(failure));
        if (job.status === "error") notifyFailure(failure, `${titleOf(job)} failed`);
        else if (!failure && childrenOf(job).length === 0) notifySuccess(`${titleOf(job)}: done.`);
        handOver();
      });
    });
  };
}
