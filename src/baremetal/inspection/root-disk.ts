/** The disk that a node's root device hints choose, by the operators that the agent knows. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { type JsonObject, plainValue } from "../../json.ts";
import { object, toBoolean } from "../conventions/scalars.ts";
import type { Disk } from "./facts.ts";

export const GIB = 2 ** 30;

const HINTS = [
  ...["size", "model", "wwn", "serial", "vendor", "wwn_with_extension", "wwn_vendor_extension"],
  ...["name", "rotational", "hctl", "by_path", "tran"],
];

const OPERATORS = new Map<string, (fact: string, operand: string) => boolean>([
  ["=", (fact, operand) => Number(fact) >= Number(operand)],
  ["==", (fact, operand) => Number(fact) === Number(operand)],
  ["!=", (fact, operand) => Number(fact) !== Number(operand)],
  [">=", (fact, operand) => Number(fact) >= Number(operand)],
  ["<=", (fact, operand) => Number(fact) <= Number(operand)],
  [">", (fact, operand) => Number(fact) > Number(operand)],
  ["<", (fact, operand) => Number(fact) < Number(operand)],
  ["s==", (fact, operand) => fact === operand],
  ["s!=", (fact, operand) => fact !== operand],
  ["s>=", (fact, operand) => fact >= operand],
  ["s<=", (fact, operand) => fact <= operand],
  ["s>", (fact, operand) => fact > operand],
  ["s<", (fact, operand) => fact < operand],
  ["<in>", (fact, operand) => fact.includes(operand)],
  ["<all-in>", (fact, operand) => operand.split(" ").every((part) => fact.includes(part))],
  ["<or>", (fact, operand) => operand.split("<or>").some((choice) => choice.trim() === fact)],
]);
const LONGEST_FIRST = [...OPERATORS.keys()].sort((one, other) => other.length - one.length);

const normal = (value: unknown) => String(plainValue(value)).trim().toLowerCase();
const scalar = v.pipe(v.unknown(), v.transform(plainValue), v.union([v.string(), v.number(), v.boolean()]));
const hints = v.pipe(object, v.record(v.picklist(HINTS), scalar));
const diskHints = v.object({
  root_device: v.nullish(hints, {}),
  skip_block_devices: v.nullish(v.pipe(v.array(object), v.maxLength(100)), []),
});

function meets(disk: Disk, name: string, hint: unknown): boolean {
  if (name === "rotational") return toBoolean(disk.rotational) === toBoolean(hint);
  const wanted = typeof plainValue(hint) === "object" ? "" : normal(hint);
  const operator = LONGEST_FIRST.find((each) => wanted.startsWith(each));
  const test = OPERATORS.get(operator ?? (name === "size" ? "==" : "s=="));
  // A disk may have several serial numbers and WWNs.
  const known = name === "size" ? [(disk.size ?? 0) / GIB] : [disk[name]].flat();
  return known.some(
    (fact) => v.is(scalar, fact) && test?.(normal(fact), wanted.slice(operator?.length ?? 0).trim()),
  );
}

const fits = (disk: Disk, wanted: JsonObject) =>
  Object.entries(wanted).every(([name, hint]) => meets(disk, name, hint));

/** Undefined if the node has no hints. */
export function hintedDisk(properties: JsonObject, disks: Disk[]): Disk | undefined {
  if (!properties.root_device) return undefined;
  const { root_device, skip_block_devices } = parseInput(diskHints, properties, "properties");
  if (Object.keys(root_device).length === 0) return undefined;
  const found = disks.find(
    (disk) => fits(disk, root_device) && !skip_block_devices.some((skipped) => fits(disk, skipped)),
  );
  if (found) return found;
  throw invalid("No disks satisfied root device hints. Check properties.root_device against the machine.");
}
