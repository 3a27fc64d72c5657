/** The keys of `[hypervisor]` that say what a guest may reach. Nothing that the API asks for goes beyond them. */
import * as v from "valibot";
import { isPlainPath } from "../../../src/bridges/protocol/disks.ts";

const link = v.pipe(v.string(), v.regex(/^\w[\w.-]{0,63}$/, 'must be a name, as in "br0"'));

const pathLike = (example: string) =>
  v.pipe(
    v.string(),
    v.transform((text) => text.replace(/\/+$/, "")),
    v.check(isPlainPath, `must be an absolute path, as in "${example}"`),
  );

const GANETI_RUN_DIR = "/var/run/ganeti";

export const kvmConfig = {
  qemu: v.optional(v.pipe(v.string(), v.nonEmpty("must name a program")), "qemu-system-x86_64"),
  links: v.optional(v.array(link), []),
  integration_bridge: v.optional(link, "br-int"),
  boot_paths: v.optional(v.array(pathLike("/srv/ganeti/boot")), []),
  ganeti_run_dir: v.optional(pathLike(GANETI_RUN_DIR), GANETI_RUN_DIR),
};
