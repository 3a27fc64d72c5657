/** Which machines the table shows and in what order, as the URL's query says. */
import { groupBy } from "../../../src/lists.ts";
import { isBusy, type Machine, nameOf, needsAttention } from "../machine.ts";

const STATUSES = {
  "needs attention": needsAttention,
  "in progress": isBusy,
  "in maintenance": (machine: Machine) => machine.maintenance,
};

/** Each filter's name in the URL, and the values under which it finds a machine. */
export const FILTERS = {
  status: {
    label: "Status",
    values: (machine: Machine) =>
      Object.entries(STATUSES).flatMap(([name, applies]) => (applies(machine) ? [name] : [])),
  },
  state: { label: "State", values: (machine: Machine) => [machine.provision_state] },
  power: { label: "Power", values: (machine: Machine) => [powerOf(machine)] },
  class: { label: "Class", values: (machine: Machine) => [machine.resource_class] },
  driver: { label: "Driver", values: (machine: Machine) => [machine.driver] },
  owner: { label: "Owner", values: (machine: Machine) => [machine.owner] },
  group: { label: "Group", values: (machine: Machine) => [machine.conductor_group] },
} satisfies Record<string, { label: string; values(machine: Machine): (string | null)[] }>;

export type FilterName = keyof typeof FILTERS;
// `Object.keys` forgets the keys' type.
export const FILTER_NAMES = Object.keys(FILTERS) as FilterName[];

const powerOf = ({ power_state }: Machine): string => power_state?.replace("power ", "") ?? "unknown";

/** A project's name, or its id where that is all that the user may know. */
export type ProjectName = (id: string) => string;

const SORT_KEYS = {
  name: nameOf,
  state: (machine: Machine) => machine.provision_state,
  power: powerOf,
  class: (machine: Machine) => machine.resource_class,
  driver: (machine: Machine) => machine.driver,
  owner: (machine: Machine, projectName: ProjectName) => machine.owner && projectName(machine.owner),
  group: (machine: Machine) => machine.conductor_group,
};
export type SortKey = keyof typeof SORT_KEYS;
const isSortKey = (key: string): key is SortKey => Object.hasOwn(SORT_KEYS, key);

export interface Order {
  key: SortKey;
  descending: boolean;
}

/** `sort=-state` is by state, descending. */
export function readOrder(sort: string | null): Order {
  const key = sort?.replace(/^-/, "") ?? "";
  return isSortKey(key) ? { key, descending: key !== sort } : { key: "name", descending: false };
}

/** So that `r2` comes before `r10`. */
export const { compare } = new Intl.Collator("en", { numeric: true });

/** The machines come in the order of their names, and keep it where the key is the same. */
export function sorted(machines: Machine[], { key, descending }: Order, projectName: ProjectName): Machine[] {
  if (key === "name") return descending ? machines.toReversed() : machines;
  const groups = groupBy(machines, (machine) => SORT_KEYS[key](machine, projectName) ?? "");
  const values = [...groups.keys()].filter(Boolean).sort(compare);
  // Blanks go last in either direction.
  return [...(descending ? values.reverse() : values), ""].flatMap((value) => groups.get(value) ?? []);
}

const searchTexts = new WeakMap<Machine, string>();

function searchTextOf(machine: Machine): string {
  const known = searchTexts.get(machine);
  if (known !== undefined) return known;
  const { name, description, resource_class, driver, conductor_group, provision_state } = machine;
  const text = [name, description, resource_class, driver, conductor_group, provision_state]
    .join("\n")
    .toLowerCase();
  searchTexts.set(machine, text);
  return text;
}

/** A shorter word, such as a rack's number, would be found in thousands of ids by chance. */
const SHORTEST_ID_PREFIX = 8;

/** Every word must be somewhere in the machine's text, or be the start of its id. */
export function searched(machines: Machine[], search: string, projectName: ProjectName): Machine[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (machine: Machine, word: string) =>
    searchTextOf(machine).includes(word) ||
    (word.length >= SHORTEST_ID_PREFIX &&
      [machine.uuid, machine.instance_uuid, machine.owner].some((id) => id?.startsWith(word))) ||
    (machine.owner !== null && projectName(machine.owner).toLowerCase().startsWith(word));
  return words.length === 0 ? machines : machines.filter((each) => words.every((word) => has(each, word)));
}

/** A filter that is given several times takes any of its values. */
export function filtered(machines: Machine[], query: URLSearchParams, except?: FilterName): Machine[] {
  return FILTER_NAMES.reduce((left, name) => {
    const wanted = query.getAll(name);
    if (wanted.length === 0 || name === except) return left;
    return left.filter((machine) =>
      FILTERS[name].values(machine).some((value) => wanted.includes(value ?? "")),
    );
  }, machines);
}

/** How many of the machines have each of a filter's values. The empty string stands for none. */
export function tally(machines: Machine[], name: FilterName): Map<string, number> {
  const counts = new Map<string, number>();
  for (const machine of machines) {
    for (const value of FILTERS[name].values(machine))
      counts.set(value ?? "", (counts.get(value ?? "") ?? 0) + 1);
  }
  return counts;
}
