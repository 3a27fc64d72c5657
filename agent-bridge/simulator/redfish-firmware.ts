/** Firmware updates. An image is JSON, as in `{"component": "bios", "version": "2.0"}`, fetched from loopback. */
import * as v from "valibot";
import { callLoopback } from "./loopback-client.ts";
import type { Reply } from "./loopback-server.ts";
import { link, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, type Endpoints, listed, taking } from "./redfish-endpoint.ts";
import { firmwareImage } from "./redfish-state.ts";
import { AT_NEXT_START, startTask, UNDER_WAY } from "./redfish-tasks.ts";

const INVENTORY_PATH = `${RedfishPath.updateService}/FirmwareInventory`;
const UPDATE_PATH = `${RedfishPath.updateService}/Actions/UpdateService.SimpleUpdate`;
const PROTOCOLS = ["HTTP", "HTTPS"];
const DOWNLOAD_LIMIT_MS = 10_000;

const update = v.strictObject({
  ImageURI: v.string(),
  TransferProtocol: v.optional(v.picklist(PROTOCOLS)),
  Targets: v.optional(v.array(v.string())),
});

export function firmwareEndpoints(bmc: Bmc): Endpoints {
  const inventory = Object.entries(bmc.state.firmware).map(([id, Version]) => [
    id,
    {
      GET: () => ({
        ...resource(`${INVENTORY_PATH}/${id}`, "SoftwareInventory", "v1_2_0", id),
        Version,
        Updateable: true,
      }),
    },
  ]);
  return {
    [RedfishPath.updateService]: {
      GET: () => ({
        ...resource(RedfishPath.updateService, "UpdateService", "v1_8_0", "Update Service"),
        ServiceEnabled: true,
        FirmwareInventory: link(INVENTORY_PATH),
        Actions: {
          "#UpdateService.SimpleUpdate": {
            target: UPDATE_PATH,
            "TransferProtocol@Redfish.AllowableValues": PROTOCOLS,
          },
        },
      }),
    },
    ...listed(INVENTORY_PATH, "SoftwareInventory", Object.fromEntries(inventory)),
    [UPDATE_PATH]: { POST: taking(update, ({ ImageURI }) => flashFrom(bmc, ImageURI)) },
  };
}

async function flashFrom(bmc: Bmc, url: string): Promise<Reply> {
  const fail = (message: string) => startTask(bmc, { target: UPDATE_PATH, state: "Exception", message });
  const answer = await callLoopback(url, { signal: AbortSignal.timeout(DOWNLOAD_LIMIT_MS) }).catch(
    () => undefined,
  );
  if (answer?.status !== 200) return fail(`The transfer of ${url} failed.`);
  const image = v.safeParse(v.pipe(v.string(), v.parseJson(), firmwareImage), answer.body.toString());
  if (!image.success) return fail("The image failed verification.");
  const timing = image.output.component === "bmc" ? UNDER_WAY : AT_NEXT_START;
  return startTask(bmc, { ...timing, target: UPDATE_PATH, effect: { flash: image.output } });
}
