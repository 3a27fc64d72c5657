/** What machines boot when their nodes do not say. */
import * as v from "valibot";
import { kernelArgumentsProblem } from "../../bridges/protocol/kernel-arguments.ts";
import { imageUrl } from "../drivers/driver-info.ts";

const url = v.optional(imageUrl);
const paired = (one: string | undefined, other: string | undefined) =>
  (one === undefined) === (other === undefined);

const images = v.pipe(
  v.strictObject({
    deploy_kernel: url,
    deploy_ramdisk: url,
    deploy_iso: url,
    rescue_kernel: url,
    rescue_ramdisk: url,
    rescue_iso: url,
    bootloader: url,
  }),
  v.check(
    (keys) =>
      paired(keys.deploy_kernel, keys.deploy_ramdisk) && paired(keys.rescue_kernel, keys.rescue_ramdisk),
    "expected a kernel and its ramdisk together",
  ),
);

export const bootSettings = {
  /** By `cpu_arch`, under the keys that they have in `driver_info`. */
  default_images: v.optional(
    v.record(v.pipe(v.string(), v.regex(/^\w+$/, "expected a cpu_arch")), images),
    {},
  ),
  /** `%default%` stands for the bridge's own. */
  kernel_arguments: v.optional(
    v.pipe(
      v.string(),
      v.rawCheck(({ dataset, addIssue }) => {
        const problem = dataset.typed && kernelArgumentsProblem(dataset.value);
        if (problem) addIssue({ message: `they ${problem}` });
      }),
    ),
    "%default%",
  ),
};
