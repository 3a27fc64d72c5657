import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const LOGS = "log/logs";
const about = (fields) => ({ resource_type: "security_group", ...fields });

test("a log names a group that exists, and a port that is in it", async () => {
  const manager = await networkUser(rackwire, ["manager"]);
  const group = await manager.create("security-groups");
  const port = await manager.create("ports", { network_id: (await manager.create("networks")).id });
  const foreign = await admin.create("security-groups");
  const cases = [
    [{ resource_type: "router" }, 400, "InvalidLogResourceType"],
    [{ resource_id: foreign.id }, 404, "ResourceNotFound"],
    [{ target_id: group.id }, 404, "TargetResourceNotFound"],
    [{ resource_id: group.id, target_id: port.id }, 400, "InvalidResourceConstraint"],
    [{ resource_id: port.security_groups[0], target_id: port.id }, 201, undefined],
  ];
  for (const [fields, ...answer] of cases)
    expect(await manager.refusal("POST", LOGS, { log: about(fields) })).toEqual(answer);
  expect(await manager.get("log/loggable-resources")).toEqual([{ type: "security_group" }]);
});

test("a log goes when its group or its port does", async () => {
  const manager = await networkUser(rackwire, ["manager"]);
  const group = await manager.create("security-groups");
  const port = await manager.create("ports", { network_id: (await manager.create("networks")).id });
  const [general] = await manager.ok("POST", LOGS, {
    logs: [about({}), about({ resource_id: group.id, enabled: false }), about({ target_id: port.id })],
  });
  await manager.remove("security-groups", group.id);
  await manager.remove("ports", port.id);
  expect(await manager.get(LOGS)).toEqual([general]);
});
