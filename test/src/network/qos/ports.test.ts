import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

async function policyWith(type, fields) {
  const policy = await admin.create("qos/policies");
  const rules = `qos/policies/${policy.id}/${type}_rules`;
  return { id: policy.id, rules, rule: await admin.create(rules, fields) };
}

test("a port shows its own policy and its network's, and asks for the bandwidth of the one that applies", async () => {
  const [wide, narrow] = [
    await policyWith("minimum_bandwidth", { min_kbps: 900 }),
    await policyWith("dscp_marking", { dscp_mark: 8 }),
  ];
  const network = await admin.create("networks", { qos_policy_id: wide.id });
  const port = await admin.create("ports", { network_id: network.id });
  const [group] = port.resource_request.request_groups;
  expect(port).toMatchObject({
    qos_policy_id: null,
    qos_network_policy_id: wide.id,
    resource_request: { same_subtree: [group.id] },
  });
  expect(group).toEqual({
    id: expect.stringMatching(/^[0-9a-f]{8}-[0-9a-f]{4}-5[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/),
    required: ["CUSTOM_NETWORK_TUNNEL_PROVIDER", "CUSTOM_VNIC_TYPE_NORMAL"],
    resources: { NET_BW_EGR_KILOBIT_PER_SEC: 900 },
  });
  expect(await admin.update("ports", port.id, { qos_policy_id: narrow.id })).toMatchObject({
    qos_policy_id: narrow.id,
    resource_request: null,
  });
  expect(await admin.refusal("DELETE", `qos/policies/${narrow.id}`)).toEqual([409, "QosPolicyInUse"]);
  await admin.remove("ports", port.id);
  await admin.remove("qos/policies", narrow.id);
});

test("a rule that a port cannot carry is refused, whichever of them comes last", async () => {
  const UNSUPPORTED = [409, "QosRuleNotSupported"];
  const limit = await policyWith("bandwidth_limit", { max_kbps: 1 });
  const network = await admin.create("networks");
  const direct = { network_id: network.id, "binding:vnic_type": "direct" };
  expect(await admin.refusal("POST", "ports", { port: { ...direct, qos_policy_id: limit.id } })).toEqual(
    UNSUPPORTED,
  );
  await admin.create("ports", direct);
  expect(
    await admin.refusal("PUT", `networks/${network.id}`, { network: { qos_policy_id: limit.id } }),
  ).toEqual(UNSUPPORTED);
  await admin.create("ports", { network_id: network.id, qos_policy_id: limit.id });
  const rate = { packet_rate_limit_rule: { max_kpps: 1 } };
  expect(await admin.refusal("POST", `qos/policies/${limit.id}/packet_rate_limit_rules`, rate)).toEqual(
    UNSUPPORTED,
  );
});

test("the guarantees of a server's port cannot be changed", async () => {
  const { id, rules, rule } = await policyWith("minimum_bandwidth", { min_kbps: 5 });
  const member = await networkUser(rackwire);
  await admin.create("ports", {
    network_id: (await member.create("networks")).id,
    qos_policy_id: id,
    device_owner: "compute:nova",
  });
  expect(await admin.refusal("DELETE", `${rules}/${rule.id}`)).toEqual([409, "NotImplementedError"]);
});
