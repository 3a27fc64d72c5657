/** Puts the features together, so that one folder's hooks run in another's changes without an import. */
import { blankOf } from "../../blank.ts";
import { integer, time } from "../../resources/field.ts";
import { decoderOf } from "../../resources/resource.ts";
import type { Collection, Feature, Registry, Shape } from "./definition.ts";
import { sharingHooks } from "./sharing.ts";

function assemble(collection: Collection, features: Feature[]): Shape {
  const additions = features
    .flatMap((feature) => feature.additions ?? [])
    .filter((addition) => addition.resource === collection.resource);
  const traits = collection.revisions === false ? ({ internal: true } as const) : {};
  const fields = new Map([
    ...collection.resource.entries,
    ...additions
      .flatMap((addition) => Object.entries(addition.fields ?? {}))
      .map(([name, field]) => [name, { ...field, virtual: true }] as const),
    ["created_at", time(traits)],
    ["updated_at", time(traits)],
    ["revision", integer({ as: "revision_number", filterable: true, ...traits })],
  ]);
  const attributes = new Map(
    [...fields]
      .filter(([, field]) => !field.internal)
      .map(([name, field]) => [field.as ?? name, { name, field }]),
  );
  const owner = attributes.get("project_id");
  if (owner) attributes.set("tenant_id", owner);
  const sharing = collection.rbacType ? [sharingHooks(collection, collection.rbacType)] : [];
  const shown = [...attributes].map(([attribute, source]) => ({ attribute, ...source }));
  const viewOf = (some: typeof shown) => ({
    shown: some,
    blank: blankOf(some.map(({ attribute }) => attribute)),
  });
  return {
    hooks: [...sharing, collection, ...additions],
    fields,
    attributes,
    views: { all: viewOf(shown), stored: viewOf(shown.filter(({ field }) => !field.virtual)) },
    decode: decoderOf([...fields]),
  };
}

export function createRegistry(features: Feature[]): Registry {
  const shapes = new WeakMap<Collection, Shape>();
  return {
    features,
    collections: features.flatMap((feature) => feature.collections ?? []),
    shapeOf(collection) {
      const shape = shapes.get(collection) ?? assemble(collection, features);
      shapes.set(collection, shape);
      return shape;
    },
  };
}
