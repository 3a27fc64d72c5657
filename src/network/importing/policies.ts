/** QoS, sharing, logs and flavors. */
import { sql } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import type { Resource } from "../../resources/resource.ts";
import type { Session } from "../conventions/definition.ts";
import * as is from "../conventions/scalars.ts";
import { flavorCollection, profileCollection } from "../flavors/rules.ts";
import { flavorProfiles, serviceProfiles } from "../flavors/store.ts";
import { logCollection } from "../logs/rules.ts";
import { policyCollection } from "../qos/policies.ts";
import { ruleCollections } from "../qos/policy-rules.ts";
import { qosPolicies } from "../qos/store.ts";
import { rbacCollection } from "../rbac/rules.ts";
import { EXTERNAL, SHARED } from "../rbac/store.ts";
import { oneDefault, sameIn } from "./claims.ts";
import { defineKind } from "./kind.ts";
import { id } from "./parsing.ts";

export const qosPolicyKind = defineKind(policyCollection, {
  claims: [oneDefault(qosPolicies, "project_id")],
});

export const qosRuleKinds = ruleCollections
  .filter((of) => of.parent)
  .map((of) => {
    const { table, storedNames } = of.resource;
    const names = ["qos_policy_id", ...storedNames.filter((name) => name === "direction")];
    return defineKind(of, {
      schemas: { qos_policy_id: id },
      claims: [sameIn(table, names)],
    });
  });

const sharedResource = ({ registry }: Session, type: string) =>
  registry.collections.find((of) => of.rbacType === type)?.resource;

export const rbacKind = defineKind(rbacCollection, {
  // An outside Keystone's project ids need not be UUIDs.
  schemas: { target_project: is.string(), action: is.oneOf([SHARED, EXTERNAL]) },
  settle({ object_type: type, action }, session) {
    if (!sharedResource(session, type) || (action === EXTERNAL && type !== "network"))
      throw invalid(`Rackwire has no ${action} for a ${type}.`);
  },
  needs(row, session) {
    const resource = sharedResource(session, row.object_type);
    return resource ? [[resource, row.object_id]] : [];
  },
});

export const logKind = defineKind(logCollection, {
  schemas: { resource_type: is.oneOf(["security_group"]) },
});

export const profileKind = defineKind(profileCollection);

export const flavorKind = defineKind(flavorCollection, {
  schemas: { service_profiles: is.uniqueList(id) },
  alsoKept: ["service_profiles"],
  needs: (row) => row.service_profiles.map((profile): [Resource, string] => [serviceProfiles, profile]),
  afterInsert(batch, rows) {
    const pairs = rows.flatMap((row) => row.service_profiles.map((profile) => [row.uuid, profile]));
    batch.write(sql`insert into ${flavorProfiles} (flavor_id, profile_id)
      select value ->> 0, value ->> 1 from json_each(${JSON.stringify(pairs)})`);
  },
});
