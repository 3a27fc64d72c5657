import * as v from "valibot";

export const clusterSettings = {
  /** Anyone may make the reads that upstream lets anyone make. */
  cluster_open_reads: v.optional(v.boolean(), false),
};
