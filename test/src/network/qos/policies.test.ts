import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const POLICIES = "qos/policies";
const rulesOf = (policy, type) => `${POLICIES}/${policy.id}/${type}_rules`;
const refusalOf = (client, policy, type, fields) =>
  client.refusal("POST", rulesOf(policy, type), { [`${type}_rule`]: fields });

test("a policy shows its rules of every type, each of which bumps it and goes with it", async () => {
  const policy = await admin.create(POLICIES);
  const rules = {
    bandwidth_limit: { max_kbps: 100 },
    dscp_marking: { dscp_mark: 8 },
    minimum_bandwidth: { min_kbps: 50 },
    minimum_packet_rate: { min_kpps: 5, direction: "any" },
    packet_rate_limit: { max_kpps: 9, direction: "ingress" },
  };
  const made = [];
  for (const [type, fields] of Object.entries(rules)) {
    const rule = await admin.create(rulesOf(policy, type), fields);
    expect(rule).toMatchObject(fields);
    made.push({ ...rule, type, qos_policy_id: policy.id });
  }
  const shown = await admin.get(`${POLICIES}/${policy.id}`);
  expect([shown.rules, shown.revision_number]).toEqual([made, 5]);
  await admin.remove(POLICIES, policy.id);
  expect(await admin.refusal("GET", `qos/alias-dscp-marking-rules/${made[1].id}`)).toEqual([
    404,
    "QosRuleNotFound",
  ]);
});

test("rules of one policy cannot repeat or contradict each other", async () => {
  const policy = await admin.create(POLICIES);
  await admin.create(rulesOf(policy, "bandwidth_limit"), { max_kbps: 100 });
  await admin.create(rulesOf(policy, "minimum_packet_rate"), { min_kpps: 1 });
  const CLASH = [409, "QoSRuleParameterConflict"];
  expect(await refusalOf(admin, policy, "bandwidth_limit", { max_kbps: 5 })).toEqual([
    409,
    "QoSRulesConflict",
  ]);
  expect(await refusalOf(admin, policy, "minimum_bandwidth", { min_kbps: 101 })).toEqual(CLASH);
  expect(await refusalOf(admin, policy, "minimum_packet_rate", { min_kpps: 1, direction: "any" })).toEqual(
    CLASH,
  );
  expect(await refusalOf(admin, policy, "dscp_marking", { dscp_mark: 9 })).toEqual([400, "HTTPBadRequest"]);
  const { id } = await admin.create(rulesOf(policy, "minimum_bandwidth"), {
    min_kbps: 101,
    direction: "ingress",
  });
  const turned = { minimum_bandwidth_rule: { direction: "egress" } };
  expect(await admin.refusal("PUT", `${rulesOf(policy, "minimum_bandwidth")}/${id}`, turned)).toEqual(CLASH);
});

test("of concurrent rules that exclude each other, and of concurrent default policies, one wins", async () => {
  const manager = await networkUser(rackwire, ["manager"]);
  const race = async (send) =>
    (await Promise.all([0, 1, 2, 3, 4, 5].map(send))).map(([status]) => status).sort();
  const ONE = [201, 409, 409, 409, 409, 409];
  const policy = await manager.create(POLICIES);
  expect(
    await race((index) =>
      index % 2
        ? refusalOf(manager, policy, "bandwidth_limit", { max_kbps: 1 })
        : refusalOf(manager, policy, "minimum_bandwidth", { min_kbps: 2 }),
    ),
  ).toEqual(ONE);
  expect(await race(() => manager.refusal("POST", POLICIES, { policy: { is_default: true } }))).toEqual(ONE);
});

test("an alias reaches a rule by its id alone, for those who may reach its policy", async () => {
  const [manager, stranger] = [
    await networkUser(rackwire, ["manager"]),
    await networkUser(rackwire, ["manager"]),
  ];
  const policy = await manager.create(POLICIES);
  const rule = await manager.create(rulesOf(policy, "bandwidth_limit"), { max_kbps: 100 });
  const ALIAS = "qos/alias-bandwidth-limit-rules";
  expect(await manager.update(ALIAS, rule.id, { max_kbps: 7 })).toEqual({ ...rule, max_kbps: 7 });
  expect((await stranger.refusal("DELETE", `${ALIAS}/${rule.id}`))[0]).toBe(404);
  expect(await stranger.get(ALIAS)).toEqual([]);
  await manager.remove(ALIAS, rule.id);
  expect(await manager.get(`${POLICIES}/${policy.id}`)).toMatchObject({ rules: [], revision_number: 3 });
});

test("a new network gets its project's default policy, which is then in use", async () => {
  const member = await networkUser(rackwire);
  const policy = await admin.create(POLICIES, { project_id: member.project, is_default: true });
  const network = await member.create("networks");
  expect(network.qos_policy_id).toBe(policy.id);
  expect(await admin.refusal("DELETE", `${POLICIES}/${policy.id}`)).toEqual([409, "QosPolicyInUse"]);
  await member.remove("networks", network.id);
  await admin.remove(POLICIES, policy.id);
});

test("a member can neither take a policy that it cannot see, nor shed one", async () => {
  const member = await networkUser(rackwire);
  const [policy, network] = [await admin.create(POLICIES), await member.create("networks")];
  const refusal = (qos_policy_id) =>
    member.refusal("PUT", `networks/${network.id}`, { network: { qos_policy_id } });
  expect(await refusal(policy.id)).toEqual([404, "QosPolicyNotFound"]);
  await admin.update("networks", network.id, { qos_policy_id: policy.id });
  expect(await refusal(null)).toEqual([403, "PolicyRemoveAuthorizationError"]);
  await admin.update(POLICIES, policy.id, { shared: true });
  expect(await admin.refusal("PUT", `${POLICIES}/${policy.id}`, { policy: { shared: false } })).toEqual([
    409,
    "RbacPolicyInUse",
  ]);
  expect(await refusal(null)).toEqual([200, undefined]);
});

test("only the rule types that OVN enforces are offered, and can be put on a network", async () => {
  const types = async (query) => (await admin.get(`qos/rule-types${query}`)).map(({ type }) => type);
  expect(await types("")).toEqual(["bandwidth_limit", "dscp_marking", "minimum_bandwidth"]);
  expect(await types("?all_rules=true")).toHaveLength(5);
  expect(await admin.get("qos/rule-types/packet_rate_limit")).toEqual({
    type: "packet_rate_limit",
    drivers: [],
  });
  const policy = await admin.create(POLICIES);
  await admin.create(rulesOf(policy, "packet_rate_limit"), { max_kpps: 1 });
  expect(await admin.refusal("POST", "networks", { network: { qos_policy_id: policy.id } })).toEqual([
    409,
    "QosRuleNotSupportedByNetwork",
  ]);
});

test("a policy stays shared with everyone while even its owner uses it", async () => {
  const { id } = await admin.create(POLICIES, { shared: true });
  await admin.create("networks", { qos_policy_id: id });
  expect(await admin.refusal("PUT", `${POLICIES}/${id}`, { policy: { shared: false } })).toEqual([
    409,
    "RbacPolicyInUse",
  ]);
});

test("a list whose marker is unknown starts from the beginning", async () => {
  expect(await admin.get(`${POLICIES}?limit=1&marker=gone`)).toEqual(await admin.get(`${POLICIES}?limit=1`));
});
