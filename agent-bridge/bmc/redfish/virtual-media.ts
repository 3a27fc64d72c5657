import * as v from "valibot";
import type { MediaType } from "../../../src/bridges/protocol/commands.ts";
import type { RedfishMachine, Resource } from "./machine.ts";
import { isRefusal, Rejection } from "./rejection.ts";
import { action, flag, part, tagged, text, texts } from "./resources.ts";
import { secretsIn, withoutSecrets } from "./url-secrets.ts";

/** In order of preference. */
const SLOT_TYPES: Record<MediaType, string[]> = {
  cdrom: ["CD", "DVD"],
  disk: ["USBStick"],
  floppy: ["Floppy"],
};

const slot = v.object({
  ...tagged,
  MediaTypes: texts,
  Inserted: flag,
  Image: text,
  Actions: part({ "#VirtualMedia.InsertMedia": action, "#VirtualMedia.EjectMedia": action }),
});

type Slot = Resource<v.InferOutput<typeof slot>>;

const isLoaded = ({ document }: Slot) => document.Inserted ?? Boolean(document.Image);

/** They hang under the system on some BMCs, and under a manager on others. */
async function allSlots(machine: RedfishMachine): Promise<Slot[]> {
  const slots = await machine.members((await machine.system()).document.VirtualMedia, slot);
  if (slots.length > 0) return slots;
  for (const { document } of await machine.managers()) {
    slots.push(...(await machine.members(document.VirtualMedia, slot)));
  }
  return slots;
}

async function slotsFor(machine: RedfishMachine, types: MediaType[] | undefined): Promise<Slot[]> {
  const slots = await allSlots(machine);
  const offering = (word: string) => slots.filter(({ document }) => document.MediaTypes?.includes(word));
  return types ? [...new Set(types.flatMap((type) => SLOT_TYPES[type]).flatMap(offering))] : slots;
}

export async function readMedia(machine: RedfishMachine) {
  return (await allSlots(machine)).map(({ document: { MediaTypes, Inserted, Image } }) => ({
    types: MediaTypes ?? [],
    inserted: Inserted ?? null,
    image: Image === undefined ? null : withoutSecrets(Image),
  }));
}

export const hasMedia = async (machine: RedfishMachine, types: MediaType[] | undefined) =>
  (await slotsFor(machine, types)).some(isLoaded);

export async function ejectMedia(machine: RedfishMachine, types: MediaType[] | undefined): Promise<void> {
  for (const each of (await slotsFor(machine, types)).filter(isLoaded)) await eject(machine, each);
}

export async function insertMedia(machine: RedfishMachine, type: MediaType, url: string): Promise<void> {
  const slots = await slotsFor(machine, [type]);
  // Even the same URL is ejected, as its content may be new. So is any other image that could boot first.
  for (const each of slots.filter(isLoaded)) await eject(machine, each);
  // Cisco has slots for its own console only, with no action. A Lenovo's have none either, and take a PATCH.
  const withAction = slots.filter(({ document }) => document.Actions?.["#VirtualMedia.InsertMedia"]?.target);
  let firstRefusal: Rejection | undefined;
  for (const each of new Set([...withAction, ...slots])) {
    try {
      return await insert(machine, each, url);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      firstRefusal ??= error;
    }
  }
  throw firstRefusal ?? machine.lacks(`virtual media of the type ${type}`);
}

async function eject(machine: RedfishMachine, loaded: Slot): Promise<void> {
  const path = loaded.document.Actions?.["#VirtualMedia.EjectMedia"]?.target;
  try {
    // iLO wants a body even so.
    if (path) await machine.send({ method: "POST", path, body: {} });
    else await machine.patch(loaded, { Image: null, Inserted: false });
  } catch (error) {
    // A slot that has become empty meanwhile may call that an error.
    if (!(error instanceof Rejection) || isLoaded(await machine.read(loaded.path, slot))) throw error;
  }
}

async function insert(machine: RedfishMachine, empty: Slot, Image: string): Promise<void> {
  const path = empty.document.Actions?.["#VirtualMedia.InsertMedia"]?.target;
  const secrets = secretsIn(Image);
  if (!path)
    return void (await machine.patch(empty, { Image, Inserted: true, WriteProtected: true }, secrets));
  // `Inserted` and `WriteProtected` default to true, and Supermicro X11 and X12 refuse them.
  let body = { Image };
  for (;;) {
    try {
      // A Dell's eject lags, and until it is through an insert gets a 500.
      const retryIf = ({ status, detail }: Rejection) =>
        (status === 409 || (status >= 500 && status !== 501)) && !demanded(detail, body);
      return void (await machine.send({ method: "POST", path, body, secrets, retryIf }));
    } catch (error) {
      const more = error instanceof Rejection && demanded(error.detail, body);
      if (!more) throw error;
      body = { ...body, ...more };
    }
  }
}

/** The optional parameters that some BMCs demand, and tell of only in the error. */
function demanded(complaint: string, body: { Image: string }): object | undefined {
  const scheme = body.Image.slice(0, body.Image.indexOf(":")).toUpperCase();
  return [
    { TransferProtocolType: scheme === "SMB" ? "CIFS" : scheme },
    { TransferMethod: "Stream" },
    { UserName: "none", Password: "none" },
  ].find((more) => Object.keys(more).some((name) => complaint.includes(name) && !(name in body)));
}
