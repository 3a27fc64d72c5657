/** Every simulated machine has the same two disks, so that root device hints have a choice to make. */
import * as v from "valibot";
import { AgentError } from "./errors.ts";

type Fact = string | number | boolean;

export const rootDeviceHints = v.record(v.string(), v.union([v.string(), v.number(), v.boolean()]));
export type RootDeviceHints = v.InferOutput<typeof rootDeviceHints>;

/** Smallest first, which is the one that the agent takes when it has no hints. Sizes are in GiB. */
export const DISKS: ({ name: string } & Record<string, Fact>)[] = [
  { name: "/dev/sda", size: 480, rotational: false, model: "Simulated SSD", serial: "sim-ssd" },
  { name: "/dev/sdb", size: 4000, rotational: true, model: "Simulated HDD", serial: "sim-hdd" },
];

/** A little smaller than its smallest member. */
const MIRROR = { name: "/dev/md0", size: 479 };

const OPERATORS = new Map<string, (fact: string, operand: string) => boolean>([
  ["s==", (fact, operand) => fact === operand],
  ["s!=", (fact, operand) => fact !== operand],
  ["<in>", (fact, operand) => fact.includes(operand)],
  ["<or>", (fact, operand) => operand.split(" <or> ").includes(fact)],
  ["==", (fact, operand) => Number(fact) === Number(operand)],
  ["!=", (fact, operand) => Number(fact) !== Number(operand)],
  ["=", (fact, operand) => Number(fact) >= Number(operand)],
  [">=", (fact, operand) => Number(fact) >= Number(operand)],
  ["<=", (fact, operand) => Number(fact) <= Number(operand)],
  [">", (fact, operand) => Number(fact) > Number(operand)],
  ["<", (fact, operand) => Number(fact) < Number(operand)],
]);

export function pickRootDevice(hints: RootDeviceHints, hasRaid = false): string {
  const disks: typeof DISKS = hasRaid ? [MIRROR, ...DISKS] : DISKS;
  const disk = disks.find((each) => Object.entries(hints).every(([key, hint]) => matches(each[key], hint)));
  if (disk) return disk.name;
  throw new AgentError(
    "DeviceNotFound",
    `No suitable device was found for deployment using these hints ${JSON.stringify(hints)}`,
  );
}

function matches(fact: Fact | undefined, hint: Fact): boolean {
  if (fact === undefined) return false;
  const [have, want] = [String(fact).toLowerCase(), String(hint).trim().toLowerCase()];
  const [first = "", ...rest] = want.split(/\s+/);
  return OPERATORS.get(first)?.(have, rest.join(" ")) ?? have === want;
}
