/** The cluster's private OS parameters, which no answer shows. */
import type { Context } from "../../context.ts";
import { sealedColumn } from "../../secrets/sealed-column.ts";
import { open, seal } from "../../secrets/sealing.ts";
import { type Cluster, clusters } from "./store.ts";

const LABEL = "osparams";

type ByOs = Record<string, Record<string, string>>;

export const clusterSecrets = sealedColumn(clusters, "sealed", LABEL);

export const clusterPrivateParameters = async ({ env }: Context, { uuid, sealed }: Cluster): Promise<ByOs> =>
  sealed === null ? {} : JSON.parse(await open(env, `${uuid}/${LABEL}`, sealed));

export const sealPrivateParameters = async ({ env }: Context, { uuid }: Cluster, values: ByOs) =>
  Object.keys(values).length === 0 ? null : seal(env, `${uuid}/${LABEL}`, JSON.stringify(values));
