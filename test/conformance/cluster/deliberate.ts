/** Where Rackwire means to answer differently. docs/cluster-compatibility.md explains each, under the same id. */
import { asking, type Matcher } from "../differential/matchers.ts";

export const deliberate: Record<string, Matcher> = {
  root: asking(/^GET \/$/),
};
