/** Whether a new group is stateful if its creator does not say. */
import { isAmong } from "../../resources/page.ts";
import { defineCollection, type Session } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { defaultStatefulness } from "./store.ts";

export const statefulnessCollection = defineCollection({
  resource: defaultStatefulness,
  member: "security_groups_default_statefulness",
  plural: "security_groups_default_statefulness",
  notFound: (id) =>
    fault(
      404,
      "SecurityGroupDefaultStatefulnessNotFound",
      `Security group default statefulness ${id} could not be found.`,
    ),
  revisions: false,
  lenientMarker: true,

  beforeCreate(batch, items) {
    for (const { row } of items) {
      row.project_id ||= null;
      row.scope = row.project_id ?? "";
    }
    const projects = items.map(({ row }) => row.project_id ?? "system-wide").join("' or '");
    batch.onDuplicate("network_default_statefulness.scope", () =>
      fault(
        409,
        "SecurityGroupDefaultStatefulnessAlreadyExists",
        `A security group default statefulness setting already exists for project '${projects}'.`,
      ),
    );
  },
});

export async function statefulByDefault(session: Session, projects: string[]) {
  const found = await session.db.get(
    defaultStatefulness.all(isAmong(defaultStatefulness.table.scope, [...projects, ""])),
  );
  const settings = new Map(found.map((setting) => [setting.scope, setting.stateful]));
  return (project: string): boolean => settings.get(project) ?? settings.get("") ?? true;
}
