import * as v from "valibot";
import {
  dictionary,
  emptyDictionary,
  flag,
  maybe,
  nonEmpty,
  shutdownTimeout,
  whole,
} from "../conventions/scalars.ts";
import { diskRequest } from "../disks/planning.ts";
import type { OpInput } from "../jobs/opcode.ts";
import { nicRequest } from "../nics/planning.ts";
import { anyDiskTemplate, anyHypervisor } from "../parameters/kinds.ts";

const MOST_DEVICES = 64;
const optionalName = maybe(nonEmpty);

export const createParams = {
  instance_name: v.string(),
  force_variant: flag(false),
  wait_for_sync: flag(true),
  name_check: flag(false),
  ignore_ipolicy: flag(false),
  opportunistic_locking: flag(false),
  beparams: emptyDictionary,
  disks: v.pipe(v.array(diskRequest), v.maxLength(MOST_DEVICES)),
  disk_template: maybe(anyDiskTemplate),
  group_name: optionalName,
  file_driver: maybe(v.picklist(["blktap", "blktap2", "loop"])),
  file_storage_dir: optionalName,
  hvparams: emptyDictionary,
  hypervisor: maybe(anyHypervisor),
  iallocator: optionalName,
  identify_defaults: flag(false),
  ip_check: flag(false),
  conflicts_check: flag(true),
  mode: v.picklist(["create", "import", "remote-import"]),
  nics: v.pipe(v.array(nicRequest), v.maxLength(MOST_DEVICES)),
  no_install: maybe(v.boolean()),
  osparams: emptyDictionary,
  osparams_private: maybe(dictionary),
  osparams_secret: maybe(dictionary),
  os_type: optionalName,
  pnode: optionalName,
  pnode_uuid: optionalName,
  snode: optionalName,
  snode_uuid: optionalName,
  source_handshake: maybe(v.array(v.unknown())),
  source_instance_name: optionalName,
  source_shutdown_timeout: shutdownTimeout,
  source_x509_ca: optionalName,
  src_node: optionalName,
  src_node_uuid: optionalName,
  src_path: optionalName,
  compress: v.optional(v.string(), "none"),
  start: flag(true),
  forthcoming: flag(false),
  commit: flag(false),
  tags: v.optional(v.array(nonEmpty), []),
  instance_communication: flag(false),
  helper_startup_timeout: maybe(whole),
  helper_shutdown_timeout: maybe(whole),
};

export type CreateParams = v.InferOutput<v.ObjectSchema<typeof createParams, undefined>> & OpInput;

export const OLD_CREATE_NAMES = { os: "os_type", name: "instance_name" };
