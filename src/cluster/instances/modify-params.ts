import * as v from "valibot";
import {
  dictionary,
  emptyDictionary,
  flag,
  maybe,
  namesInstance,
  nonEmpty,
  positive,
} from "../conventions/scalars.ts";
import { diskRequest } from "../disks/planning.ts";
import type { OpInput } from "../jobs/opcode.ts";
import { nicRequest } from "../nics/planning.ts";
import { createParams } from "./create-params.ts";
import { editList } from "./edits.ts";

const optionalName = maybe(nonEmpty);

export const modifyParams = {
  ...namesInstance,
  force: flag(false),
  force_variant: flag(false),
  ignore_ipolicy: flag(false),
  nics: editList(nicRequest),
  disks: editList(diskRequest),
  beparams: emptyDictionary,
  runtime_mem: maybe(positive),
  hvparams: emptyDictionary,
  disk_template: createParams.disk_template,
  ext_params: emptyDictionary,
  file_driver: createParams.file_driver,
  file_storage_dir: optionalName,
  pnode: optionalName,
  pnode_uuid: optionalName,
  remote_node: optionalName,
  remote_node_uuid: optionalName,
  iallocator: optionalName,
  os_name: optionalName,
  osparams: emptyDictionary,
  osparams_private: maybe(dictionary),
  wait_for_sync: flag(true),
  offline: maybe(v.boolean()),
  conflicts_check: flag(true),
  hotplug: flag(true),
  instance_communication: maybe(v.boolean()),
};

export type ModifyParams = v.InferOutput<v.ObjectSchema<typeof modifyParams, undefined>> & OpInput;
