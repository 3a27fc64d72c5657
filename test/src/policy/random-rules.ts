/** Seeded random rules, callers and targets, over few enough values that they often meet. */

export function seeded(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

export const VALUES = ["p1", "P1", "p2", "p1-p2", "admin", "Admin", "None", "True", "1", "", "é", "É", null];

const LEFT =
  "role role project_id project_id user_id roles system_scope is_admin_project unknown None True 1 'p1'";
const RIGHT = [
  ..."%(node.owner)s %(node.owner)s %(node.lessee)s %(node.owner)s-%(node.lessee)s p%(node.owner)s".split(
    " ",
  ),
  ..."%(absent)s %(project_id)s %(user_id)s p1 admin ADMIN None True all 100%% é".split(" "),
];

export function randomRule(random, names = [], depth = 3) {
  const { below, pick } = random;
  const part = () => randomRule(random, names, depth - 1);
  const kind = depth === 0 ? 0 : below(8);
  if (kind === 1) return `${pick(["not", "NOT"])} ${part()}`;
  if (kind === 2) return pick([`(${part()})`, `( ${part()} )`]);
  if (kind > 2) return `${part()} ${pick(["and", "or", "and", "or", "AND", "Or"])} ${part()}`;
  if (below(10) === 0) return pick(["@", "!", ...names.map((name) => `rule:${name}`)]);
  return `${pick(LEFT.split(" "))}:${pick(RIGHT)}`;
}

export function randomCaller({ below, pick }) {
  const text = () => pick(VALUES) ?? "member";
  return {
    user_id: text(),
    project_id: pick(VALUES),
    system_scope: pick(["all", null]),
    is_admin_project: pick([true, false]),
    roles: Array.from({ length: below(4) }, text),
  };
}
