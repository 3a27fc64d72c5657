/** Where the cluster keeps sealed values, for the rotation of keys. */
import { sealedColumn } from "../secrets/sealed-column.ts";
import { clusterSecrets } from "./config/private-parameters.ts";
import { SEALED_LABEL as JOB_LABEL } from "./jobs/new-job.ts";
import { jobs } from "./jobs/store.ts";
import { instanceSecrets } from "./os/parameters.ts";
import { rapiUsers, SEALED_LABEL as USER_LABEL } from "./users/store.ts";

export const clusterPlaces = [
  clusterSecrets,
  instanceSecrets,
  sealedColumn(jobs, "sealed", JOB_LABEL),
  sealedColumn(rapiUsers, "sealed", USER_LABEL),
];
