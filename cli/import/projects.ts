/** Resources keep their project ids. This gives those ids their projects in Rackwire's own identity service. */
import { ifForbidden } from "../client.ts";
import type { OpenStack } from "./openstack.ts";
import type { Run } from "./run.ts";

export async function carryProjects(run: Run, { keystone }: OpenStack): Promise<void> {
  if (!keystone) {
    run.report.note(
      "The source was read without a Keystone, so project ids are kept, but no project is copied.",
    );
    return;
  }
  const domains = await keystone.all("/v3/domains", "domains").catch(ifForbidden);
  const projects = await keystone.all("/v3/projects", "projects").catch(ifForbidden);
  if (!domains || !projects) {
    run.report.note("This user may not list the source's projects. Their ids are kept, but none is copied.");
    return;
  }
  await run.send("domain", domains, { to: "keystone" });
  const copied = await run.send("project", projects, { to: "keystone" });
  if (copied.length > 0)
    run.report.note(
      "Users, passwords, groups, role assignments and application credentials are not carried.",
    );
}
