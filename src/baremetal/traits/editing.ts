import { invalid, notFound } from "../../errors.ts";
import { type Draft, requireUnreserved } from "../nodes/draft.ts";

/** What the Placement service allows a resource provider. */
export const MOST_TRAITS = 50;

export type TraitChange = { replace: string[] } | { add: string } | { remove: string };

function wanted({ node }: Draft, change: TraitChange): string[] {
  if ("replace" in change) return change.replace;
  if ("add" in change) return [...node.traits, change.add];
  if (!node.traits.includes(change.remove))
    throw notFound(`Node ${node.uuid} doesn't have a trait '${change.remove}'`);
  return node.traits.filter((trait) => trait !== change.remove);
}

export function changeTraits(draft: Draft, change: TraitChange): void {
  requireUnreserved(draft);
  setTraits(draft, wanted(draft, change));
}

export function setTraits(draft: Draft, names: string[]): void {
  const traits = [...new Set(names)].sort();
  if (traits.length > MOST_TRAITS) {
    throw invalid(
      `Could not modify traits for node ${draft.node.uuid} as it would exceed the maximum number of traits per node (${traits.length} vs. ${MOST_TRAITS})`,
    );
  }
  draft.set({ traits });
  draft.note("baremetal.node.update.end", { changed: ["traits"] });
}
