/** Boot mode, secure boot, NMI and virtual media. All but NMI need Redfish. */
import * as v from "valibot";
import { BOOT_MODES, MEDIA_TYPES } from "../../bridges/protocol/commands.ts";
import { invalid, notFound } from "../../errors.ts";
import { readBody } from "../../http/body.ts";
import { type Call, empty, json, type Route } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import { actionArguments, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { boolean, commaList, object, string } from "../conventions/scalars.ts";
import { bmcOf, managesBoot } from "../drivers/bmc-access.ts";
import { plainInterface, unsupportedInterface } from "../drivers/hardware-types.ts";
import { type Found, nodeRoute } from "../nodes/access.ts";
import { requireUnreserved } from "../nodes/draft.ts";
import { askNode } from "../nodes/object.ts";
import type { NodeStep } from "../provision/stored-work.ts";
import { askBmc, logChange } from "./asking.ts";

const MEDIA_SINCE = { since: 89 };
/** Upstream applies the policy first, so a reader gets 403 at any version. */
const FIRMWARE_STATES = { since: 76, earlier: "handler" } as const;
const deviceType = v.picklist(MEDIA_TYPES);

export const attachment = v.pipe(
  object,
  v.strictObject({
    device_type: deviceType,
    image_url: v.pipe(
      string(8192),
      v.regex(/^(https?|file|nfs|cifs|smb|oci):/i, "Unsupported or missing URL scheme"),
    ),
    image_download_source: v.optional(v.picklist(["http", "local", "swift"])),
  }),
);

const usesRedfish = ({ node }: Found) => plainInterface(node.management_interface) === "redfish";

/** `method` is upstream's name for it. */
async function operate(
  call: Call,
  found: Found,
  method: string,
  attempt: string,
  step: NodeStep,
  args?: JsonObject,
) {
  const how = usesRedfish(found) ? { steps: [step], args } : { unsupported: method };
  await askNode(call, found.node.uuid, "operate", { interface: "management", attempt, ...how });
}

const firmwareState = <Target>(
  name: string,
  method: string,
  schema: v.GenericSchema<unknown, Target>,
  step: (target: Target) => NodeStep,
) =>
  nodeRoute("PUT", `/states/${name}`, `baremetal:node:set_${name}`, FIRMWARE_STATES, async (call, found) => {
    if (call.version < FIRMWARE_STATES.since)
      throw notFound(`This endpoint is supported starting with the API version 1.${FIRMWARE_STATES.since}`);
    const wanted = mandatory((await actionArguments(call, { target: { schema } })).target, "target");
    await operate(call, found, method, `change ${name} to ${wanted}`, step(wanted));
    return empty(202, { Location: `${call.base}/v1/nodes/${call.param("node")}/states` });
  });

async function injectNmi(call: Call, found: Found): Promise<Response> {
  if (!managesBoot(found.node)) throw unsupportedInterface(found.node.driver, "inject_nmi");
  requireUnreserved(found);
  await askBmc(call, found, "nmi.inject", { bmc: await bmcOf(call.env, found.node) });
  await logChange(call, found, "nmi_injected");
  return empty(204);
}

async function listMedia(call: Call, found: Found): Promise<Response> {
  if (!usesRedfish(found)) throw unsupportedInterface(found.node.driver, "get_virtual_media");
  const { slots } = await askBmc(call, found, "media.get", { bmc: await bmcOf(call.env, found.node) });
  if (slots.length === 0) throw invalid("No suitable virtual media device found");
  return json(slots.map(({ types, inserted, image }) => ({ media_types: types, inserted, image })));
}

async function attachMedia(call: Call, found: Found): Promise<Response> {
  const {
    device_type: type,
    image_url,
    image_download_source: source,
  } = await readBody(call.request, attachment);
  if (source === "swift" && usesRedfish(found))
    throw invalid("There is no Swift. Set image_download_source to http or local.");
  const step: NodeStep = { name: "attach-media", type, relay: source === "local" };
  await operate(call, found, "attach_virtual_media", `attach device ${type}`, step, { image_url });
  return empty(204);
}

async function detachMedia(call: Call, found: Found): Promise<Response> {
  const { device_types } = await actionArguments(call, {
    device_types: { schema: v.pipe(v.union([commaList, v.array(v.string())]), v.array(deviceType)) },
  });
  const types = device_types && [...new Set(device_types)];
  await operate(call, found, "detach_virtual_media", "detach virtual media", { name: "detach-media", types });
  return empty(204);
}

export const operationRoutes: Route[] = [
  firmwareState("boot_mode", "set_boot_mode", v.picklist(BOOT_MODES), (mode) => ({
    name: "boot-mode",
    mode,
  })),
  firmwareState("secure_boot", "set_secure_boot_state", boolean, (enabled) => ({
    name: "secure-boot",
    enabled,
  })),
  nodeRoute("PUT", "/management/inject_nmi", "baremetal:node:inject_nmi", { since: 29 }, injectNmi),
  nodeRoute("GET", "/vmedia", "baremetal:node:vmedia:get", { since: 93 }, listMedia),
  withoutQuery(nodeRoute("POST", "/vmedia", "baremetal:node:vmedia:attach", MEDIA_SINCE, attachMedia)),
  nodeRoute("DELETE", "/vmedia", "baremetal:node:vmedia:detach", MEDIA_SINCE, detachMedia),
];
