import { invalid } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import * as s from "../../openapi/shapes.ts";
import {
  flagInQuery,
  ofInstance,
  ofNode,
  QUERY_FLAG,
  requiredInQuery,
  textInQuery,
} from "../conventions/arguments.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { asDictionary, queryFlag, queryText } from "../conventions/request.ts";
import { opcodeRoute } from "../conventions/route.ts";
import { isEmpty } from "../parameters/typing.ts";
import { activateInstanceDisks, deactivateInstanceDisks } from "./activation.ts";
import { growDisk } from "./grow.ts";
import { recreateDisks } from "./recreate.ts";
import { replaceDisks } from "./replace.ts";
import { modifyStorage, queryStorage, repairStorage } from "./storage.ts";

const OLD_QUERY = ["remote_node", "mode", "disks", "iallocator"];

const storage_type = textInQuery("storage_type", null);
const ofUnit = { ...ofNode, storage_type, name: requiredInQuery("name") };

function diskNumber(call: Call): number {
  if (!/^\d+$/.test(call.param("disk"))) throw noSuchResource();
  return Number(call.param("disk"));
}

const storageChanges = (call: Call) =>
  queryText(call, "allocatable") === undefined ? {} : { allocatable: queryFlag(call, "allocatable") };

/** Old clients put the parameters in the query, and write the disks as "0, 1". */
function replacement(body: unknown, call: Call) {
  const inQuery = OLD_QUERY.map((name) => [name, queryText(call, name)]);
  const { disks, ...rest } = isEmpty(body) ? Object.fromEntries(inQuery) : asDictionary(body);
  if (isEmpty(disks)) return rest;
  if (typeof disks !== "string") return { ...rest, disks };
  const parts = disks.split(",");
  if (!parts.every((part) => /^\s*[-+]?\d+\s*$/.test(part)))
    throw invalid(`Invalid disk index passed: ${disks}`);
  return { ...rest, disks: parts.map(Number) };
}

export const diskRoutes: Route[] = [
  opcodeRoute("PUT", "/2/instances/:name/activate-disks", activateInstanceDisks, {
    summary: "Activate an instance's disks",
    bodiless: true,
    fixed: { ...ofInstance, ignore_size: flagInQuery("ignore_size") },
  }),
  opcodeRoute("PUT", "/2/instances/:name/deactivate-disks", deactivateInstanceDisks, {
    summary: "Deactivate an instance's disks",
    bodiless: true,
    fixed: { ...ofInstance, force: flagInQuery("force") },
  }),
  opcodeRoute("POST", "/2/instances/:name/recreate-disks", recreateDisks, {
    summary: "Recreate an instance's disks",
    fixed: ofInstance,
  }),
  opcodeRoute("POST", "/2/instances/:name/replace-disks", replaceDisks, {
    summary: "Replace an instance's disks",
    given: replacement,
    fixed: ofInstance,
    amend: ({ query }) => ({ query: s.extended(query, {}, s.each(OLD_QUERY, s.text)), optionalBody: true }),
  }),
  opcodeRoute("POST", "/2/instances/:name/disk/:disk/grow", growDisk, {
    summary: "Grow an instance's disk",
    fixed: { ...ofInstance, disk: { read: diskNumber } },
  }),
  opcodeRoute("GET", "/2/nodes/:name/storage", queryStorage, {
    summary: "Query a node's storage",
    right: "write",
    bodiless: true,
    fixed: {
      nodes: { read: (call) => [call.param("name")] },
      storage_type,
      output_fields: requiredInQuery("output_fields", (text) => text.split(",")),
    },
  }),
  opcodeRoute("PUT", "/2/nodes/:name/storage/modify", modifyStorage, {
    summary: "Modify a node's storage",
    bodiless: true,
    fixed: {
      ...ofUnit,
      changes: { read: storageChanges, query: { name: "allocatable", schema: QUERY_FLAG } },
    },
  }),
  opcodeRoute("PUT", "/2/nodes/:name/storage/repair", repairStorage, {
    summary: "Repair a node's storage",
    bodiless: true,
    fixed: ofUnit,
  }),
];
