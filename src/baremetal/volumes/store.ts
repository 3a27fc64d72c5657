import { eq } from "drizzle-orm";
import { document, integer, optionalText, text } from "../../resources/field.ts";
import { Resource } from "../../resources/resource.ts";
import { object, strictInteger, string, uuid } from "../conventions/scalars.ts";
import { nodes } from "../nodes/store.ts";

const shared = {
  uuid: text({ input: uuid, only: "create", unique: true, summary: true }),
  node_uuid: text({
    input: uuid,
    required: true,
    index: true,
    summary: true,
    references: () => nodes.table.uuid,
  }),
  extra: document({ input: object }),
};

export const volumeConnectors = new Resource({
  table: "volume_connectors",
  key: "uuid",
  fields: {
    ...shared,
    type: text({ input: string(32), required: true, summary: true }),
    connector_id: text({ input: string(255), required: true, summary: true }),
  },
  uniqueTogether: [["type", "connector_id"]],
});

export const volumeTargets = new Resource({
  table: "volume_targets",
  key: "uuid",
  fields: {
    ...shared,
    volume_type: text({ input: string(64), required: true, summary: true }),
    volume_id: text({ input: string(255), required: true, summary: true }),
    boot_index: integer({ input: strictInteger, required: true, summary: true }),
    /** Stored masked, since it can hold a CHAP password. */
    properties: document({ input: object }),
    /** The unmasked `properties`, sealed; null if masking hid nothing. */
    secrets: optionalText({ internal: true }),
  },
  uniqueTogether: [["node_uuid", "boot_index"]],
});

export const connectorsOfNode = (node: string) =>
  volumeConnectors.all(eq(volumeConnectors.table.node_uuid, node));
export const targetsOfNode = (node: string) => volumeTargets.all(eq(volumeTargets.table.node_uuid, node));
