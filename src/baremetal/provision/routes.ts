/** A node's states: reading them, and asking for a power or provision state. */

import * as v from "valibot";
import { deleteBlobs } from "../../backup/interface.ts";
import { ApiError, invalid } from "../../errors.ts";
import { type Call, empty, json, type Route } from "../../http/route.ts";
import { isJsonObject } from "../../json.ts";
import { actionArguments, anyText, type Given, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { integer, object } from "../conventions/scalars.ts";
import { requireVersion } from "../conventions/versions.ts";
import { select } from "../conventions/view.ts";
import { type Found, nodeRoute } from "../nodes/access.ts";
import { askNode } from "../nodes/object.ts";
import { nodes } from "../nodes/store.ts";
import { viewNode } from "../nodes/view.ts";
import { hashPassword } from "../ramdisk/password-hash.ts";
import { storeConfigDrive } from "./config-drive.ts";
import { requestedSteps, stepArguments } from "./step-arguments.ts";
import { verbFor } from "./verbs.ts";

/** A Worker has 128 MB, and a config drive is copied several times on its way to R2. */
const MAX_PROVISION_BYTES = 8 * 1024 * 1024;
/** The most that `crypt` takes. */
const MAX_PASSWORD_BYTES = 511;
const SOFT_POWER_SINCE = 27;

export const STATE_FIELDS =
  /^(console_enabled|last_error|(target_)?(power_state|provision_state|raid_config)|provision_updated_at|boot_mode|secure_boot)$/;

export const provisionArguments = {
  target: anyText,
  configdrive: { schema: v.union([v.string(), object]) },
  rescue_password: { schema: v.pipe(v.string(), v.maxBytes(MAX_PASSWORD_BYTES)) },
  ...stepArguments,
};

const seconds = v.pipe(integer, v.minValue(1, "timeout has to be positive integer"), v.maxValue(86_400));

export const powerArguments = {
  target: anyText,
  timeout: { schema: seconds, since: SOFT_POWER_SINCE },
};

const accepted = (call: Call) =>
  empty(202, { Location: `${call.base}/v1/nodes/${call.param("node")}/states` });

function checkArguments(call: Call, target: string, given: Given<typeof provisionArguments>): void {
  const verb = verbFor(target);
  requireVersion(call, verb?.since);
  if (target === "rescue" ? !given.rescue_password?.trim() : given.rescue_password !== undefined) {
    throw invalid(
      'A non-empty "rescue_password" is required, and only valid, when setting target provision state to rescue',
    );
  }
  if (!given.configdrive) return;
  if (verb?.event !== "deploy" && (verb?.event !== "rebuild" || call.version < 35)) {
    throw invalid("Adding a config drive is only supported when setting provision state to active, rebuild");
  }
  if (!isJsonObject(given.configdrive)) return;
  const since = "vendor_data" in given.configdrive ? 59 : 56;
  if (call.version < since)
    throw invalid(`This form of configdrive is only supported starting with API version 1.${since}`);
}

async function setProvisionState(call: Call, { node }: Found): Promise<Response> {
  const given = await actionArguments(call, provisionArguments, MAX_PROVISION_BYTES);
  const target = mandatory(given.target, "target");
  // Metal3 sends an empty one with a live ISO, and upstream takes that for none.
  if (isJsonObject(given.configdrive) && Object.keys(given.configdrive).length === 0)
    given.configdrive = undefined;
  checkArguments(call, target, given);
  const steps = await requestedSteps(call, node, target, given);
  const { rescue_password: password } = given;
  const passwordHash =
    password && node.rescue_interface === "agent" ? await hashPassword(password) : undefined;
  const configDrive = given.configdrive
    ? await storeConfigDrive(call.env, node, given.configdrive)
    : undefined;
  try {
    await askNode(call, node.uuid, "provision", {
      target,
      version: call.version,
      configDrive,
      passwordHash,
      ...steps,
    });
  } catch (error) {
    // After anything but a refusal, the deployment may have started, and needs it.
    if (configDrive && error instanceof ApiError && error.status < 500)
      await deleteBlobs(call.env, [configDrive]);
    throw error;
  }
  return accepted(call);
}

async function setPowerState(call: Call, { node }: Found): Promise<Response> {
  const given = await actionArguments(call, powerArguments);
  const target = mandatory(given.target, "target");
  if (target.startsWith("soft ")) requireVersion(call, SOFT_POWER_SINCE);
  await askNode(call, node.uuid, "power", { target, timeoutSeconds: given.timeout });
  return accepted(call);
}

export const stateRoutes: Route[] = [
  withoutQuery(
    nodeRoute("GET", "/states", "baremetal:node:get_states", async (call, { node, bridges }) => {
      const selection = select(nodes, call.version, "all").filter(([name]) => STATE_FIELDS.test(name));
      const { links: _none, ...states } = viewNode(call, node, bridges, selection, false);
      return json(states);
    }),
  ),
  nodeRoute("PUT", "/states/provision", "baremetal:node:set_provision_state", setProvisionState),
  nodeRoute("PUT", "/states/power", "baremetal:node:set_power_state", setPowerState),
];
