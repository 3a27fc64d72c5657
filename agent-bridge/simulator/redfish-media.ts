/** Virtual media: a CD, whose image the chassis learns of, and a USB stick. */
import * as v from "valibot";
import type { Reply } from "./loopback-server.ts";
import { collection, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, DONE, type Endpoints, taking, withoutParameters } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";

const LAGGING_INSERTS = 2;

const flags = { Inserted: v.optional(v.boolean()), WriteProtected: v.optional(v.boolean()) };
const insertion = v.strictObject({
  Image: v.pipe(v.string(), v.url()),
  ...flags,
  TransferProtocolType: v.optional(v.picklist(["HTTP", "HTTPS", "NFS", "CIFS"])),
  TransferMethod: v.optional(v.picklist(["Stream", "Upload"])),
  UserName: v.optional(v.string()),
  Password: v.optional(v.string()),
});

interface Slot {
  id: string;
  types: string[];
  image(): Promise<string | undefined>;
  /** Absent from a slot that only the BMC's own console may use. */
  load?(image: string | undefined): Promise<void>;
}

function slotsOf({ has, chassis, state }: Bmc): Slot[] {
  const reserved = has("first-slot-refuses") || has("first-slot-without-insert");
  return [
    ...(reserved ? [{ id: "Console", types: ["CD", "DVD"], image: async () => undefined }] : []),
    {
      id: "Cd",
      types: has("dvd-only") ? ["DVD"] : ["CD", "DVD"],
      image: async () => (await chassis.getBoot()).cdImage,
      async load(cdImage) {
        if (!cdImage && has("eject-corrupts-ramdisk") && (await chassis.getPower()) === "on")
          state.health = "Critical";
        await chassis.setBoot({ cdImage });
      },
    },
    {
      id: "Usb",
      types: ["USBStick", "Floppy"],
      image: async () => state.usbImage,
      async load(image) {
        state.usbImage = image;
      },
    },
  ];
}

export function mediaEndpoints(bmc: Bmc): Endpoints {
  const base = bmc.has("media-under-system") ? RedfishPath.systemMedia : RedfishPath.managerMedia;
  const slots = slotsOf(bmc);
  return Object.assign(
    {
      [base]: {
        GET: () =>
          collection(
            base,
            "VirtualMedia",
            slots.map(({ id }) => `${base}/${id}`),
          ),
      },
    },
    ...slots.map((slot) => slotEndpoints(bmc, `${base}/${slot.id}`, slot)),
  );
}

function slotEndpoints(bmc: Bmc, path: string, slot: Slot): Endpoints {
  const { has, passing } = bmc;
  const hasActions = !has("media-by-patch") && (slot.load || !has("first-slot-without-insert"));
  const target = (action: string) => `${path}/Actions/VirtualMedia.${action}`;
  const GET = async () => {
    const image = (await slot.image()) ?? (slot.id === "Cd" ? passing.lagging?.image : undefined);
    const Actions = {
      "#VirtualMedia.InsertMedia": { target: target("InsertMedia") },
      "#VirtualMedia.EjectMedia": { target: target("EjectMedia") },
    };
    return {
      ...resource(path, "VirtualMedia", "v1_3_0", `Virtual ${slot.types[0]}`),
      MediaTypes: slot.types,
      Image: image ?? null,
      Inserted: image !== undefined,
      WriteProtected: true,
      ConnectedVia: image ? "URI" : "NotConnected",
      ...(hasActions && { Actions }),
    };
  };
  if (!hasActions) {
    const patch = v.strictObject({ Image: v.nullable(v.string()), ...flags });
    return {
      [path]: { GET, PATCH: slot.load && taking(patch, ({ Image }) => slot.load?.(Image ?? undefined)) },
    };
  }
  return {
    [path]: { GET },
    [target("InsertMedia")]: { POST: taking(insertion, (body) => insert(bmc, slot, body)) },
    [target("EjectMedia")]: {
      POST: withoutParameters(bmc, async () => {
        const image = await slot.image();
        if (!image)
          return has("empty-eject-fails") ? redfishError("InternalError", "No media is attached.") : DONE;
        if (has("eject-lags") && slot.id === "Cd") passing.lagging = { image, inserts: LAGGING_INSERTS };
        await slot.load?.(undefined);
        return DONE;
      }),
    },
  };
}

async function insert(
  { has, passing }: Bmc,
  slot: Slot,
  body: v.InferOutput<typeof insertion>,
): Promise<Reply> {
  const missing = (name: string) =>
    redfishError("ActionParameterMissing", `The action InsertMedia requires the parameter ${name}.`);
  if (!slot.load) return redfishError("GeneralError", "This slot is reserved for the remote console.");
  if (has("insert-flags-refused") && (body.Inserted ?? body.WriteProtected) !== undefined) {
    return redfishError("ActionParameterNotSupported", "Only Image is supported.");
  }
  if (has("transfer-protocol-required") && !body.TransferProtocolType) return missing("TransferProtocolType");
  if (has("transfer-method-required") && !body.TransferMethod) {
    return redfishError("GeneralError", "'TransferMethod' property which is mandatory is missing.");
  }
  if (has("media-credentials-required") && !(body.UserName && body.Password)) return missing("UserName");
  if (passing.lagging) {
    if (--passing.lagging.inserts === 0) passing.lagging = undefined;
    return redfishError("InternalError", "The virtual media is still being detached.");
  }
  if (await slot.image()) return redfishError("ResourceInUse", "The slot holds an image. Eject it first.");
  await slot.load(body.Image);
  return DONE;
}
