/** Whatever happens at whichever step of a job, no disk, port or guest is orphaned, and no guest runs twice. */
import { testEveryStep, useJobOrdeal } from "../support/job-ordeal.ts";

testEveryStep(useJobOrdeal());
