import { extend, type Feature } from "../conventions/definition.ts";
import { networkCollection } from "../networks/rules.ts";
import { defaultRuleCollection, defaultRulesOfAddressGroups, defaultRulesOfGroups } from "./default-rules.ts";
import { ruleCollection, rulesOfAddressGroups, rulesOfGroups } from "./group-rules.ts";
import { ensureDefaultGroups, groupCollection } from "./groups.ts";
import { groupsOfPorts, portsOfGroups } from "./members.ts";
import { statefulnessCollection } from "./statefulness.ts";

const firstNetwork = extend(networkCollection, {
  async beforeCreate({ session }, items) {
    await ensureDefaultGroups(
      session,
      items.map(({ row }) => row.project_id),
    );
  },
});

export const securityGroupFeature: Feature = {
  collections: [groupCollection, ruleCollection, defaultRuleCollection, statefulnessCollection],
  additions: [
    firstNetwork,
    rulesOfGroups,
    rulesOfAddressGroups,
    defaultRulesOfGroups,
    defaultRulesOfAddressGroups,
    groupsOfPorts,
    portsOfGroups,
  ],
  extensions: {
    "rbac-security-groups": "Add security_group type to network RBAC",
    "security-group": "security-group",
    "security-groups-default-rules": "Default rules for security groups",
    "security-groups-default-statefulness": "Default statefulness of security groups",
    "security-groups-normalized-cidr": "Normalized CIDR field for security group rules",
    "security-groups-remote-address-group": "Remote address group id field for security group rules",
    "security-groups-rules-belongs-to-default-sg": "Security group rule belongs to the default group",
    "security-groups-shared-filtering": "Security group filtering on the shared field",
    "stateful-security-group": "Stateful security group",
  },
};
