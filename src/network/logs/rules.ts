import type { SQLWrapper } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import { type Collection, defineCollection, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { isSwitched } from "../ports/ovn-support.ts";
import { portCollection } from "../ports/rules.ts";
import { groupCollection } from "../security-groups/groups.ts";
import { logs } from "./store.ts";

export const LOGGABLE = "security_group";

const loggedGroups: typeof groupCollection = {
  ...groupCollection,
  notFound: (id) => fault(404, "ResourceNotFound", `Resource ${id} could not be found.`),
};

const loggedPorts: typeof portCollection = {
  ...portCollection,
  notFound: (id) => fault(404, "TargetResourceNotFound", `Target resource ${id} could not be found.`),
};

export const logCollection = defineCollection({
  resource: logs,
  member: "log",
  plural: "logs",
  paths: ["log/logs"],
  lenientMarker: true,
  notFound: (id) => fault(404, "LogResourceNotFound", `Log resource ${id} could not be found.`),

  async beforeCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    const odd = rows.find((row) => row.resource_type !== LOGGABLE);
    if (odd) throw fault(400, "InvalidLogResourceType", `Invalid log resource_type: ${odd.resource_type}.`);
    await batch.reference(
      loggedGroups,
      rows.flatMap((row) => row.resource_id ?? []),
    );
    const targets = await batch.reference(
      loggedPorts,
      rows.flatMap((row) => row.target_id ?? []),
    );
    for (const { resource_id: group, target_id } of rows) {
      const port = targets.get(target_id ?? "");
      if (!port) continue;
      if (!isSwitched(port)) {
        throw fault(
          409,
          "LoggingTypeNotSupported",
          `Logging type ${LOGGABLE} is not supported on port ${port.uuid}.`,
        );
      }
      if (group && !(Array.isArray(port.security_groups) && port.security_groups.includes(group))) {
        throw fault(
          400,
          "InvalidResourceConstraint",
          `Invalid resource constraint between resource (${LOGGABLE} ${group}) and target resource (port ${port.uuid}).`,
        );
      }
    }
  },
});

const goingWith = (of: Collection, column: SQLWrapper) =>
  extend(of, {
    async beforeDelete(batch, rows) {
      const about = isAmong(
        column,
        rows.map((row) => row.uuid),
      );
      await batch.remove(logCollection, await batch.session.db.get(logs.all(about)));
    },
  });

/** A log goes when its group or its port does. */
export const logCleaners = [
  goingWith(groupCollection, logs.table.resource_id),
  goingWith(portCollection, logs.table.target_id),
];
