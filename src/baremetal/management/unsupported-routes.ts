/** Management operations that no hardware type has. Each checks its request, then refuses as upstream's drivers do. */
import * as v from "valibot";
import { BOOT_MODES } from "../../bridges/protocol/commands.ts";
import { notFound } from "../../errors.ts";
import { readBody } from "../../http/body.ts";
import { type Call, empty, type Route } from "../../http/route.ts";
import { type Argument, actionArguments, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { boolean, commaList, object } from "../conventions/scalars.ts";
import { unsupportedInterface } from "../drivers/hardware-types.ts";
import { type Found, nodeRoute } from "../nodes/access.ts";
import { askNode } from "../nodes/object.ts";

const MEDIA_SINCE = { since: 89 };
/** Upstream applies the policy first, so a reader gets 403 at any version. */
const FIRMWARE_STATES = { since: 76, earlier: "handler" } as const;
const deviceType = v.picklist(["cdrom", "disk", "floppy"]);

const attachment = v.pipe(
  object,
  v.strictObject({
    device_type: deviceType,
    image_url: v.pipe(
      v.string(),
      v.regex(/^(https?|file|nfs|cifs|smb|oci):/i, "Unsupported or missing URL scheme"),
    ),
    image_download_source: v.optional(v.picklist(["http", "local", "swift"])),
  }),
);

const refusing =
  (operation: string) =>
  (_call: Call, { node }: Found) =>
    Promise.reject(unsupportedInterface(node.driver, operation));

const firmwareState = (name: string, operation: string, target: Argument) =>
  nodeRoute(
    "PUT",
    `/states/${name}`,
    `baremetal:node:set_${name}`,
    FIRMWARE_STATES,
    async (call, { node }) => {
      if (call.version < FIRMWARE_STATES.since)
        throw notFound(`This endpoint is supported starting with the API version 1.${FIRMWARE_STATES.since}`);
      const wanted = mandatory((await actionArguments(call, { target })).target, "target");
      await askNode(call, node.uuid, "unsupported", { operation, attempt: `change ${name} to ${wanted}` });
      return empty(202, { Location: `${call.base}/v1/nodes/${call.param("node")}/states` });
    },
  );

export const unsupportedRoutes: Route[] = [
  firmwareState("boot_mode", "set_boot_mode", { schema: v.picklist(BOOT_MODES) }),
  firmwareState("secure_boot", "set_secure_boot_state", { schema: boolean }),
  nodeRoute(
    "PUT",
    "/management/inject_nmi",
    "baremetal:node:inject_nmi",
    { since: 29 },
    refusing("inject_nmi"),
  ),

  nodeRoute("GET", "/vmedia", "baremetal:node:vmedia:get", { since: 93 }, refusing("get_virtual_media")),
  withoutQuery(
    nodeRoute("POST", "/vmedia", "baremetal:node:vmedia:attach", MEDIA_SINCE, async (call, { node }) => {
      const { device_type } = await readBody(call.request, attachment);
      await askNode(call, node.uuid, "unsupported", {
        operation: "attach_virtual_media",
        attempt: `attach device ${device_type}`,
      });
      return empty(204);
    }),
  ),
  nodeRoute("DELETE", "/vmedia", "baremetal:node:vmedia:detach", MEDIA_SINCE, async (call, { node }) => {
    await actionArguments(call, {
      device_types: { schema: v.pipe(v.union([commaList, v.array(v.string())]), v.array(deviceType)) },
    });
    await askNode(call, node.uuid, "unsupported", {
      operation: "detach_virtual_media",
      attempt: "detach virtual media",
    });
    return empty(204);
  }),
];
