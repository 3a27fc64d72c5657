import * as v from "valibot";
import { BOOT_DEVICES } from "../../bridges/protocol/commands.ts";
import { settle } from "../../errors.ts";
import { type Call, empty, json, type Route } from "../../http/route.ts";
import { actionArguments, mandatory, withoutQuery } from "../conventions/arguments.ts";
import { boolean } from "../conventions/scalars.ts";
import { INTERFACE_NAMES, type Interface } from "../drivers/hardware-types.ts";
import { validateInterface } from "../drivers/validation.ts";
import { nodeRoute } from "../nodes/access.ts";
import { nodeNotFound, readWorld, type World } from "../nodes/world.ts";
import { chosenDeploySteps } from "../provision/chosen-steps.ts";
import { getBootDevice, setBootDevice, supportedBootDevices } from "./boot-device.ts";

const BOOT_DEVICE = "/management/boot_device";

export const bootDeviceArguments = {
  boot_device: { schema: v.picklist(BOOT_DEVICES) },
  persistent: { schema: boolean },
};

async function validate(call: Call, world: World, name: Interface): Promise<void> {
  await validateInterface(call.env, world, name);
  if (name === "deploy") await chosenDeploySteps({ node: world.node, context: call }, []);
}

export const managementRoutes: Route[] = [
  withoutQuery(
    nodeRoute("GET", "/validate", "baremetal:node:validate", async (call, { node }) => {
      const world = await readWorld(call.db, node.uuid);
      if (!world) throw nodeNotFound(node.uuid);
      const verdicts = INTERFACE_NAMES.filter((name) => name !== "vendor").map(async (name) => {
        const outcome = await settle(validate(call, world, name));
        return [
          name,
          "error" in outcome ? { result: false, reason: outcome.error.message } : { result: true },
        ];
      });
      return json(Object.fromEntries(await Promise.all(verdicts)));
    }),
  ),

  withoutQuery(
    nodeRoute("GET", BOOT_DEVICE, "baremetal:node:get_boot_device", async (call, found) => {
      const { device, persistent } = await getBootDevice(call, found);
      return json({ boot_device: device, persistent });
    }),
  ),
  withoutQuery(
    nodeRoute("GET", `${BOOT_DEVICE}/supported`, "baremetal:node:get_boot_device", async (call, found) =>
      json({ supported_boot_devices: await supportedBootDevices(call, found) }),
    ),
  ),
  nodeRoute("PUT", BOOT_DEVICE, "baremetal:node:set_boot_device", async (call, found) => {
    const { boot_device, persistent = false } = await actionArguments(call, bootDeviceArguments);
    await setBootDevice(call, found, mandatory(boot_device, "boot_device"), persistent);
    return empty(204);
  }),
];
