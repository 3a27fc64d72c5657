/** A port's guaranteed bandwidth, in the terms in which a scheduler asks Placement for it. */
import type { JsonObject } from "../../json.ts";
import { json } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { extend } from "../conventions/definition.ts";
import { rowsOf } from "../conventions/reading.ts";
import { portCollection } from "../ports/rules.ts";
import type { Port } from "../ports/store.ts";
import { segments } from "../segments/store.ts";
import { policyCollection } from "./policies.ts";
import type { QosRule } from "./rule-schema.ts";
import { qosPolicies } from "./store.ts";

async function uuid5(namespace: string, name: string): Promise<string> {
  const prefix = (namespace.match(/[0-9a-f]{2}/g) ?? []).map((byte) => Number.parseInt(byte, 16));
  const digest = await crypto.subtle.digest(
    "SHA-1",
    new Uint8Array([...prefix, ...new TextEncoder().encode(name)]),
  );
  return [...new Uint8Array(digest, 0, 16)]
    .map((byte, at) => (at === 6 ? (byte & 0x0f) | 0x50 : at === 8 ? (byte & 0x3f) | 0x80 : byte))
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("")
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const trait = (name: string) => `CUSTOM_${name.replace(/[^0-9a-z]+/gi, "_").toUpperCase()}`;

async function requestOf(port: Port, rules: QosRule[], physical: string | null | undefined) {
  const id = await uuid5(port.uuid, rules.map((rule) => rule.id).join(":"));
  const required = [
    physical ? `PHYSNET_${physical}` : "NETWORK_TUNNEL_PROVIDER",
    `VNIC_TYPE_${port.vnic_type}`,
  ].map(trait);
  const resources = Object.fromEntries(
    rules.map((rule) => [
      `NET_BW_${rule.direction === "ingress" ? "IGR" : "EGR"}_KILOBIT_PER_SEC`,
      rule.min_kbps,
    ]),
  );
  return { request_groups: [{ id, required, resources }], same_subtree: [id] };
}

export const resourceRequests = extend(portCollection, {
  fields: { resource_request: json<JsonObject | null>(null) },
  async show(session, items) {
    const shaped = items.flatMap((item) => {
      const policy = item.view.qos_policy_id ?? item.view.qos_network_policy_id;
      return typeof policy === "string" ? { ...item, policy } : [];
    });
    if (shaped.length === 0) return;
    const [policies, carriers] = await session.db.read(
      rowsOf(
        session,
        policyCollection,
        isAmong(
          qosPolicies.table.uuid,
          shaped.map(({ policy }) => policy),
        ),
      ),
      segments.all(
        isAmong(
          segments.table.network_id,
          shaped.map(({ row }) => row.network_id),
        ),
      ),
    );
    const guarantees = new Map(
      policies.map(({ uuid, rules }) => [uuid, rules.filter(({ type }) => type === "minimum_bandwidth")]),
    );
    // A network's first segment counts.
    const physical = new Map(
      carriers.reverse().map((segment) => [segment.network_id, segment.physical_network]),
    );
    for (const { row, view, policy } of shaped) {
      const rules = guarantees.get(policy);
      if (rules?.length) view.resource_request = await requestOf(row, rules, physical.get(row.network_id));
    }
  },
});
