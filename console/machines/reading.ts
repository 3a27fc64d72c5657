/** Reads machines from the bare metal API, with only the fields that are used. */
import * as v from "valibot";
import { api, path, withQuery } from "../api/client.ts";
import type { RequestOptions } from "../api/send.ts";
import { detailSchema, machineSchema } from "./machine.ts";

const fieldsOf = ({ entries }: { entries: object }) => Object.keys(entries).join(",");
const page = v.object({ nodes: v.array(machineSchema), next: v.nullish(v.string()) });

export const nodePath = (ident: string) => path`/v1/nodes/${ident}`;

export async function readPage(marker: string | undefined, limit: number, options: RequestOptions) {
  const query = { fields: fieldsOf(machineSchema), include_children: true, limit, marker };
  return v.parse(page, await api.get(withQuery("/v1/nodes", query), options));
}

export const readMachine = async (uuid: string, options?: RequestOptions) =>
  v.parse(
    machineSchema,
    await api.get(withQuery(nodePath(uuid), { fields: fieldsOf(machineSchema) }), options),
  );

export const readDetail = async (ident: string, options?: RequestOptions) =>
  v.parse(
    detailSchema,
    await api.get(withQuery(nodePath(ident), { fields: fieldsOf(detailSchema) }), options),
  );
