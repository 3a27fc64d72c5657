import * as v from "valibot";
import { DISK_DEFAULTS, DISK_PARAMETERS } from "../../bridges/protocol/disk-parameters.ts";
import type { DiskTemplate } from "../../bridges/protocol/disks.ts";
import { wrongInput } from "../conventions/errors.ts";
import type { Parameters } from "../parameters/parameter-schema.ts";

/** For a cluster's or a group's overrides of one template, once their values have their types. */
export function checkDiskParameters(template: DiskTemplate, overrides: Partial<Parameters>): void {
  const unknown = Object.keys(overrides).find((name) => !Object.hasOwn(DISK_DEFAULTS[template], name));
  if (unknown !== undefined) throw wrongInput(`The disk template ${template} has no parameter '${unknown}'`);
  const [issue] = v.safeParse(DISK_PARAMETERS[template], overrides).issues ?? [];
  if (issue) throw wrongInput(`The ${template} parameter '${v.getDotPath(issue)}' ${issue.message}`);
}
