import type { Query } from "../../db/database.ts";
import { json, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { CLUSTER_DEFAULTS, type ClusterParameters } from "./config-schema.ts";

/** It has one row, from the first use of the API. */
export const clusters = new Resource({
  table: "cluster_config",
  key: "uuid",
  fields: {
    uuid: text({ unique: true }),
    name: text(),
    /** The node that answers show as the master. It has no duties. */
    master: optionalText(),
    params: json<Partial<ClusterParameters>>({}),
    tags: json<string[]>([]),
    /** Sealed JSON: each OS's private parameters. */
    sealed: optionalText(),
  },
});

export type Cluster = RowOf<typeof clusters> & { params: ClusterParameters };

export function clusterQuery(): Query<Cluster | undefined> {
  const { statement, decode } = clusters.one(undefined);
  return {
    statement,
    decode(rows) {
      const row = decode(rows);
      return row && { ...row, params: { ...CLUSTER_DEFAULTS, ...row.params } };
    },
  };
}
