import * as v from "valibot";
import { OpError, unknownEntity } from "../conventions/errors.ts";
import { maybe } from "../conventions/scalars.ts";
import { instanceLock } from "../instances/finding.ts";
import type { Feature } from "../jobs/feature.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { TAGGABLE, type TagKind } from "./taggable.ts";

const MOST_TAGS = 4096;
const LONGEST_TAG = 128;

const NOT_FOUND: Record<TagKind, (name: string) => string> = {
  cluster: () => "Cluster not known",
  instance: (name) => `Instance '${name}' not known`,
  node: (name) => `Node '${name}' not known`,
  nodegroup: (name) => `Node group '${name}' not found`,
  network: (name) => `Network '${name}' not found`,
};

const params = {
  kind: v.picklist(["cluster", "instance", "node", "nodegroup", "network"]),
  tags: v.array(v.string()),
  name: maybe(v.string()),
};

export function checkTags(tags: string[]): void {
  const fail = (message: string) => new OpError("TagError", message);
  if (tags.length > MOST_TAGS) throw fail("Too many tags");
  for (const tag of tags) {
    if (tag.length > LONGEST_TAG) throw fail(`Tag too long (>${LONGEST_TAG} characters)`);
    if (tag === "") throw fail("Tags cannot be empty");
    if (!/^[\p{L}\p{N}_.+*/:@-]+$/u.test(tag)) throw fail("Tag contains invalid characters");
  }
}

async function lockTagged(context: PlanContext, kind: TagKind, name = "") {
  const target = await TAGGABLE[kind](context, name);
  if (kind === "instance") context.lock(instanceLock(target?.name ?? name));
  if (!target) throw unknownEntity(NOT_FOUND[kind](name));
  return target;
}

export const setTags = defineOpcode({
  id: "OP_TAGS_SET",
  params,
  async plan(context, { kind, name, tags }) {
    const target = await lockTagged(context, kind, name);
    const all = [...new Set([...target.tags, ...tags])];
    checkTags(all);
    return target.retag(all);
  },
});

export const deleteTags = defineOpcode({
  id: "OP_TAGS_DEL",
  params,
  async plan(context, { kind, name, tags }) {
    const target = await lockTagged(context, kind, name);
    checkTags(tags);
    const missing = [...new Set(tags)].filter((tag) => !target.tags.includes(tag)).sort();
    if (missing.length > 0)
      throw unknownEntity(`Tag(s) ${missing.map((tag) => `'${tag}'`).join(", ")} not found`);
    return target.retag(target.tags.filter((tag) => !tags.includes(tag)));
  },
});

export const tagFeature: Feature = { opcodes: [setTags, deleteTags] };
