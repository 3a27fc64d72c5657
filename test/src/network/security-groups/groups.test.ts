import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const RULES = "security-group-rules";
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const statuses = (answers) => answers.map(({ status }) => status).sort();

async function memberWithGroup() {
  const member = await networkUser(rackwire);
  const group = await member.create("security-groups");
  const rule = (fields = {}) => ({ security_group_id: group.id, direction: "ingress", ...fields });
  return { member, group, rule };
}

test("a project's default group is made once, however many requests need it at once", async () => {
  const member = await networkUser(rackwire);
  await times(12, (index) => (index % 2 ? member.get("security-groups") : member.create("networks")));
  const groups = await member.get("security-groups");
  expect(groups.map(({ name }) => name)).toEqual(["default"]);
  const [{ id, security_group_rules: rules }] = groups;
  expect(rules.map((rule) => [rule.direction, rule.ethertype, rule.remote_group_id])).toEqual([
    ["egress", "IPv4", null],
    ["egress", "IPv6", null],
    ["ingress", "IPv4", id],
    ["ingress", "IPv6", id],
  ]);
  expect(await member.get(`${RULES}?belongs_to_default_sg=true`)).toHaveLength(4);
});

test("the default group keeps its name, and only an admin deletes it", async () => {
  const member = await networkUser(rackwire);
  const [{ id }] = await member.get("security-groups");
  const path = `security-groups/${id}`;
  const named = (name) => ({ security_group: { name } });
  expect(await member.refusal("POST", "security-groups", named("Default"))).toEqual([
    409,
    "SecurityGroupDefaultAlreadyExists",
  ]);
  expect(await member.refusal("PUT", path, named("x"))).toEqual([409, "SecurityGroupCannotUpdateDefault"]);
  expect(await member.refusal("DELETE", path)).toEqual([409, "SecurityGroupCannotRemoveDefault"]);
  await admin.remove("security-groups", id);
  expect(await member.get("security-groups")).toMatchObject([
    { name: "default", id: expect.not.stringMatching(id) },
  ]);
});

test("a rule is stored in canonical form, and bumps its group", async () => {
  const { member, group, rule } = await memberWithGroup();
  const cases = [
    [
      { protocol: "TCP", port_range_min: "1", port_range_max: 65535 },
      { protocol: "tcp", port_range_min: null },
    ],
    [
      { protocol: 17, remote_ip_prefix: "10.0.0.5/24" },
      { protocol: "17", remote_ip_prefix: "10.0.0.5/24", normalized_cidr: "10.0.0.0/24" },
    ],
    [
      { protocol: "any", remote_ip_prefix: "10.0.0.5" },
      { protocol: null, remote_ip_prefix: "10.0.0.5/32" },
    ],
    [
      { protocol: "icmp", ethertype: "ipv6", port_range_min: 0 },
      { protocol: "ipv6-icmp", ethertype: "IPv6", port_range_min: 0 },
    ],
    [
      { protocol: 1, ethertype: "IPv6" },
      { protocol: "58", description: "" },
    ],
  ];
  for (const [given, stored] of cases) expect(await member.create(RULES, rule(given))).toMatchObject(stored);
  expect((await member.get(`security-groups/${group.id}`)).revision_number).toBe(
    group.revision_number + cases.length,
  );
});

test("a rule that makes no sense is refused, with upstream's reason", async () => {
  const { member, group, rule } = await memberWithGroup();
  const cases = [
    [{ protocol: "smtp" }, "SecurityGroupRuleInvalidProtocol"],
    [{ protocol: 256 }, "SecurityGroupRuleInvalidProtocol"],
    [{ protocol: ["tcp"] }, "SecurityGroupRuleInvalidProtocol"],
    [{ ethertype: "arp" }, "SecurityGroupRuleInvalidEtherType"],
    [{ remote_ip_prefix: "10.0.0.0/33" }, "InvalidCIDR"],
    [{ remote_ip_prefix: "::/0" }, "SecurityGroupRuleParameterConflict"],
    [{ port_range_min: 80 }, "SecurityGroupProtocolRequiredWithPorts"],
    [{ protocol: "tcp", port_range_min: 81, port_range_max: 80 }, "SecurityGroupInvalidPortRange"],
    [{ protocol: "tcp", port_range_min: 0, port_range_max: 80 }, "SecurityGroupInvalidPortValue"],
    [{ protocol: "tcp", port_range_min: 1, port_range_max: 65536 }, "SecurityGroupInvalidPortValue"],
    [{ protocol: "gre", port_range_min: 1 }, "SecurityGroupInvalidProtocolForPort"],
    [{ protocol: "icmp", port_range_min: 256 }, "SecurityGroupInvalidIcmpValue"],
    [{ protocol: "icmp", port_range_max: 0 }, "SecurityGroupMissingIcmpType"],
    [{ protocol: "ipv6-frag" }, "SecurityGroupEthertypeConflictWithProtocol"],
    [{ remote_ip_prefix: "10.0.0.0/8", remote_group_id: group.id }, "SecurityGroupMultipleRemoteEntites"],
  ];
  for (const [given, type] of cases) {
    expect(await member.refusal("POST", RULES, { security_group_rule: rule(given) })).toEqual([400, type]);
  }
});

test("of concurrent rules that mean the same, one wins and the rest are told its id", async () => {
  const { member, rule } = await memberWithGroup();
  const spellings = [
    { protocol: "tcp" },
    { protocol: 6 },
    { protocol: "tcp", remote_ip_prefix: "0.0.0.0/0" },
  ];
  const answers = await times(12, (index) =>
    member.request("POST", RULES, { security_group_rule: rule(spellings[index % 3]) }),
  );
  expect(statuses(answers)).toEqual([201, ...Array(11).fill(409)]);
  const { id } = answers.find(({ status }) => status === 201).body.security_group_rule;
  for (const { body } of answers.filter(({ status }) => status === 409))
    expect(body.NeutronError.message).toContain(id);
});

test("rules in bulk are made all or not at all", async () => {
  const { member, group, rule } = await memberWithGroup();
  const other = await member.create("security-groups");
  const refusal = (...rules) => member.refusal("POST", RULES, { security_group_rules: rules });
  expect(await refusal(rule(), rule())).toEqual([409, "DuplicateSecurityGroupRuleInPost"]);
  expect(await refusal(rule(), rule({ direction: "egress" }))).toEqual([409, "SecurityGroupRuleExists"]);
  expect(await refusal(rule(), rule({ security_group_id: other.id }))).toEqual([
    400,
    "SecurityGroupNotSingleGroupRules",
  ]);
  expect(await member.get(`security-groups/${group.id}`)).toEqual(group);
  expect(await refusal(rule(), rule({ protocol: "udp" }))).toEqual([201, undefined]);
});

test("the largest bulk of rules fits in one request, and in the deletion of the group that they name", async () => {
  const { member, group, rule } = await memberWithGroup();
  await admin.update("quotas", member.project, { security_group_rule: -1 });
  const remote = await member.create("security-groups");
  const rules = Array.from({ length: 2000 }, (_, index) =>
    rule({
      protocol: "tcp",
      port_range_min: index + 1,
      port_range_max: index + 1,
      remote_group_id: remote.id,
    }),
  );
  expect(await member.ok("POST", RULES, { security_group_rules: rules })).toHaveLength(2000);
  await member.ok("POST", RULES, {
    security_group_rules: rules.map((each) => ({ ...each, protocol: "udp" })),
  });
  await member.remove("security-groups", remote.id);
  expect(await member.get(`${RULES}?security_group_id=${group.id}`)).toHaveLength(2);
});

test("the rule quota is never exceeded, by rules or by the groups that start with some", async () => {
  const { member, rule } = await memberWithGroup();
  await admin.update("quotas", member.project, { security_group_rule: 12 });
  const answers = await times(20, (index) =>
    index % 5
      ? member.request("POST", RULES, { security_group_rule: rule({ protocol: 150 + index }) })
      : member.request("POST", "security-groups", { security_group: {} }),
  );
  expect(new Set(answers.map(({ body }) => body.NeutronError?.type))).toEqual(
    new Set([undefined, "OverQuota"]),
  );
  expect(await member.get(RULES)).toHaveLength(12);
});

test("deleting a group takes the rules that name it out of other groups, even those in the making", async () => {
  const { member, group, rule } = await memberWithGroup();
  const remote = await member.create("security-groups");
  const naming = (protocol) => ({ security_group_rule: rule({ remote_group_id: remote.id, protocol }) });
  await member.ok("POST", RULES, naming("tcp"));
  const answers = await times(8, (index) =>
    index === 3
      ? member.request("DELETE", `security-groups/${remote.id}`)
      : member.request("POST", RULES, naming(150 + index)),
  );
  expect(statuses(answers).filter((status) => status !== 201 && status !== 404)).toEqual([204]);
  expect((await member.get(`security-groups/${group.id}`)).security_group_rules).toEqual(
    group.security_group_rules,
  );
});

test("a shared group can be seen and named, but not changed", async () => {
  const [owner, guest] = [await memberWithGroup(), await memberWithGroup()];
  const { id } = owner.group;
  const naming = { security_group_rule: guest.rule({ remote_group_id: id }) };
  expect(await guest.member.refusal("POST", RULES, naming)).toEqual([404, "SecurityGroupNotFound"]);
  await owner.member.create("rbac-policies", {
    object_type: "security_group",
    object_id: id,
    action: "access_as_shared",
    target_tenant: guest.member.project,
  });
  expect(await guest.member.get("security-groups?shared=true")).toMatchObject([{ id, shared: true }]);
  await guest.member.ok("POST", RULES, naming);
  expect(await guest.member.refusal("POST", RULES, { security_group_rule: owner.rule() })).toEqual([
    403,
    "PolicyNotAuthorized",
  ]);
  expect(
    (await guest.member.refusal("DELETE", `${RULES}/${owner.group.security_group_rules[0].id}`))[0],
  ).toBe(404);
});

test("a project's default statefulness wins over the site's, and a group's own over both", async () => {
  const [manager, member] = [await networkUser(rackwire, ["manager"]), await networkUser(rackwire)];
  const PATH = "security-groups-default-statefulness";
  const body = (fields) => ({ security_groups_default_statefulness: fields });
  expect(await manager.refusal("POST", PATH, body({ stateful: false }))).toEqual([
    403,
    "PolicyNotAuthorized",
  ]);
  const site = await admin.ok("POST", PATH, body({ stateful: false }));
  await manager.ok("POST", PATH, body({ project_id: manager.project, stateful: true }));
  expect(await admin.refusal("POST", PATH, body({}))).toEqual([
    409,
    "SecurityGroupDefaultStatefulnessAlreadyExists",
  ]);
  expect((await member.create("security-groups")).stateful).toBe(false);
  expect((await member.create("security-groups", { stateful: true })).stateful).toBe(true);
  expect((await manager.create("security-groups")).stateful).toBe(true);
  await admin.remove(PATH, site.id);
  expect((await member.create("security-groups")).stateful).toBe(true);
});

test("new groups copy the default rules, and a stock rule that is deleted stays deleted", async () => {
  const PATH = "default-security-group-rules";
  const ssh = {
    direction: "ingress",
    protocol: "tcp",
    port_range_min: 22,
    port_range_max: 22,
    remote_group_id: "PARENT",
  };
  const uses = { used_in_default_sg: false, used_in_non_default_sg: true };
  for (const { id } of await admin.get(PATH)) await admin.remove(PATH, id);
  await admin.create(PATH, { ...ssh, ...uses });
  const refusal = (fields) =>
    admin.refusal("POST", PATH, { default_security_group_rule: { ...ssh, ...uses, ...fields } });
  expect(await refusal({ used_in_default_sg: true })).toEqual([409, "DefaultSecurityGroupRuleExists"]);
  expect(await refusal({ remote_group_id: "nothing" })).toEqual([404, "SecurityGroupNotFound"]);
  const { member, group } = await memberWithGroup();
  expect(group.security_group_rules).toMatchObject([{ ...ssh, remote_group_id: group.id }]);
  expect(await member.get("security-groups?name=default")).toMatchObject([{ security_group_rules: [] }]);
});
