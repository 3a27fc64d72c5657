/** Lists of changes to an instance's NICs or disks. */
import * as v from "valibot";
import { notSupported, unknownEntity, wrongInput } from "../conventions/errors.ts";
import { whole } from "../conventions/scalars.ts";

const MOST_EDITS = 64;
const verb = v.picklist(["add", "modify", "remove", "attach", "detach"]);
const identifier = v.union([whole, v.string()]);

/** `[verb, which, settings]`, or the older `[verb or index, settings]`. */
export const editList = <Settings>(settings: v.GenericSchema<unknown, Settings>) =>
  v.optional(
    v.pipe(
      v.array(
        v.union([
          v.strictTuple([verb, identifier, settings]),
          v.strictTuple([v.union([verb, whole]), settings]),
        ]),
      ),
      v.maxLength(MOST_EDITS),
    ),
    [],
  );

type Verb = v.InferOutput<typeof verb>;
type Edit<Settings> = [Verb, string | number, Settings] | [Verb | number, Settings];
type Device = { uuid: string; name: string | null };

function inFull<Settings>(edit: Edit<Settings>): [Verb, string | number, Settings] {
  if (edit.length === 3) return edit;
  const [first, settings] = edit;
  return typeof first === "number" ? ["modify", first, settings] : [first, -1, settings];
}

/** -1 is the last of `places`. */
function indexOf(kind: string, devices: Device[], which: string | number, places: number): number {
  if (!/^-?\d+$/.test(String(which))) {
    const index = devices.findIndex(({ uuid, name }) => uuid === which || name === which);
    if (index < 0) throw unknownEntity(`Cannot find ${kind} with identifier ${which}`);
    return index;
  }
  const index = Number(which) === -1 ? places - 1 : Number(which);
  if (index >= 0 && index < places) return index;
  throw wrongInput(`Got ${kind} index ${which}, but there are only ${devices.length}`);
}

/** Each change, as the job's result lists it. */
export type Report = [what: string, value: unknown][];

export interface Editor<Item, Settings> {
  add(others: Item[], index: number, settings: Settings): Promise<[Item, Report]>;
  modify(others: Item[], index: number, settings: Settings, item: Item): Promise<[Item, Report]>;
}

export async function applyEdits<Item extends Device, Settings extends object>(
  kind: "NIC" | "disk",
  devices: Item[],
  edits: Edit<Settings>[],
  editor: Editor<Item, Settings>,
): Promise<{ devices: Item[]; report: Report }> {
  const report: Report = [];
  for (const [verb, which, settings] of edits.map(inFull)) {
    if (verb === "attach" || verb === "detach") throw notSupported(`${kind}s that belong to no instance`);
    const index = indexOf(kind, devices, which, devices.length + (verb === "add" ? 1 : 0));
    const former = verb === "add" ? undefined : devices[index];
    const others = former ? devices.toSpliced(index, 1) : devices;
    if (verb === "remove") {
      if (Object.keys(settings).length > 0)
        throw wrongInput(`No settings should be passed when removing or detaching a ${kind}`);
      report.push([`${kind}/${index}`, "remove"]);
      devices = others;
      continue;
    }
    const [device, lines] = await (former
      ? editor.modify(others, index, settings, former)
      : editor.add(others, index, settings));
    devices = others.toSpliced(index, 0, device);
    report.push(...lines);
  }
  return { devices, report };
}
