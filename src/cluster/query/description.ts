/** The OpenAPI description of lists, from their query fields. */
import * as s from "../../openapi/shapes.ts";
import {
  BACKEND_DEFAULTS,
  NIC_DEFAULTS,
  NODE_DEFAULTS,
  POLICY_DEFAULTS,
} from "../parameters/parameter-schema.ts";
import type { Kind, Source } from "./field.ts";

export const KINDS: Record<Kind, s.Schema> = {
  text: s.text,
  bool: s.flag,
  number: s.integer,
  float: s.number,
  unit: s.number,
  timestamp: s.number,
  other: s.anything,
  unknown: s.nothing,
};

const overriding = (defaults: object): s.Schema => ({ ...s.like(defaults), required: [] });

/** The sets of parameters, each of which may hold only some. */
export function parameterSets() {
  const plain = s.named("Parameters", s.map({ type: ["string", "number", "boolean"] }));
  return {
    plain,
    backend: s.named("BackendParameters", overriding({ ...BACKEND_DEFAULTS, memory: 0 })),
    nic: s.named("NicParameters", overriding(NIC_DEFAULTS)),
    node: s.named("NodeParameters", overriding(NODE_DEFAULTS)),
    policy: s.named("InstancePolicy", overriding(POLICY_DEFAULTS)),
    byKind: s.map(plain),
  };
}

export const moment = s.named("Moment", s.noted("Seconds and microseconds.", s.tuple(s.integer, s.integer)));
export const jobStatus = s.named(
  "JobStatus",
  s.among(["queued", "waiting", "running", "success", "error", "canceled"]),
);

/** Fields of the kind `other`, by name. */
export function otherFields(): s.Properties {
  const sets = parameterSets();
  const opcode = {
    ...s.object({ OP_ID: s.text }),
    description: "With its parameters.",
    additionalProperties: true,
  };
  return {
    ...s.each("tags snodes pinst_list sinst_list node_list inst_list summary", s.texts),
    ...s.each(
      `nic.ips nic.macs nic.modes nic.uuids nic.names nic.links nic.networks nic.networks.names nic.bridges
        disk.uuids disk.names`,
      s.list(s.orNull(s.text)),
    ),
    ...s.each("disk.sizes disk.spindles", s.list(s.orNull(s.integer))),
    ...s.each("gateway network6 gateway6 mac_prefix", s.text),
    ...s.each("beparams custom_beparams", sets.backend),
    ...s.each("hvparams custom_hvparams custom_osparams", sets.plain),
    ...s.each("ndparams custom_ndparams", sets.node),
    ...s.each("ipolicy custom_ipolicy", sets.policy),
    ...s.each("diskparams custom_diskparams", sets.byKind),
    ...s.each("received_ts start_ts end_ts", moment),
    custom_nicparams: s.list(sets.nic),
    network_port: s.integer,
    group_list: s.list(s.tuple(s.text, s.text, s.text, s.text)),
    ops: s.list(s.named("Opcode", opcode)),
    opstatus: s.list(jobStatus),
  };
}

/** A list shows null for a value that an item lacks, or that its host does not tell. */
export function itemOf<Item>({ key, fields }: Source<Item>, names: string[]): s.Schema {
  const others = otherFields();
  const shown = names.map((name) => {
    const { kind = "unknown", doc = "" } = fields[name] ?? {};
    const schema = (kind === "other" && others[name]) || KINDS[kind];
    return [name, s.noted(doc, name === key ? schema : s.orNull(schema))];
  });
  return s.object(Object.fromEntries(shown));
}
