import { invalid } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { asDictionary, queryFlag, queryText } from "../conventions/request.ts";
import { ofInstance, opcodeRoute } from "../conventions/route.ts";
import { isEmpty } from "../parameters/typing.ts";
import { activateInstanceDisks, deactivateInstanceDisks } from "./activation.ts";
import { growDisk } from "./grow.ts";
import { recreateDisks } from "./recreate.ts";
import { replaceDisks } from "./replace.ts";
import { modifyStorage, queryStorage, repairStorage } from "./storage.ts";

const noBody = () => ({});

function required(call: Call, name: string): string {
  const text = queryText(call, name);
  if (text === undefined) throw invalid(`Missing the required '${name}' parameter`);
  return text;
}

const ofUnit = (call: Call) => ({
  node_name: call.param("name"),
  storage_type: queryText(call, "storage_type") ?? null,
  name: required(call, "name"),
});

/** Old clients put the parameters in the query, and write the disks as "0, 1". */
function replacement(body: unknown, call: Call) {
  const inQuery = ["remote_node", "mode", "disks", "iallocator"].map((name) => [name, queryText(call, name)]);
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
    given: noBody,
    fixed: (call) => ({ ...ofInstance(call), ignore_size: queryFlag(call, "ignore_size") }),
  }),
  opcodeRoute("PUT", "/2/instances/:name/deactivate-disks", deactivateInstanceDisks, {
    given: noBody,
    fixed: (call) => ({ ...ofInstance(call), force: queryFlag(call, "force") }),
  }),
  opcodeRoute("POST", "/2/instances/:name/recreate-disks", recreateDisks, { fixed: ofInstance }),
  opcodeRoute("POST", "/2/instances/:name/replace-disks", replaceDisks, {
    given: replacement,
    fixed: ofInstance,
  }),
  opcodeRoute("POST", "/2/instances/:name/disk/:disk/grow", growDisk, {
    fixed(call) {
      if (!/^\d+$/.test(call.param("disk"))) throw noSuchResource();
      return { ...ofInstance(call), disk: Number(call.param("disk")) };
    },
  }),
  opcodeRoute("GET", "/2/nodes/:name/storage", queryStorage, {
    right: "write",
    given: noBody,
    fixed: (call) => ({
      nodes: [call.param("name")],
      storage_type: queryText(call, "storage_type") ?? null,
      output_fields: required(call, "output_fields").split(","),
    }),
  }),
  opcodeRoute("PUT", "/2/nodes/:name/storage/modify", modifyStorage, {
    given: noBody,
    fixed: (call) => ({
      ...ofUnit(call),
      changes:
        queryText(call, "allocatable") === undefined ? {} : { allocatable: queryFlag(call, "allocatable") },
    }),
  }),
  opcodeRoute("PUT", "/2/nodes/:name/storage/repair", repairStorage, { given: noBody, fixed: ofUnit }),
];
