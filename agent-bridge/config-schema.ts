/** Values that several of the config's tables have. Each message reads on from the name of its key. */
import * as v from "valibot";
import { parseNetwork } from "./networks.ts";

export const text = v.pipe(v.string("must be text in double quotes"), v.nonEmpty("must not be empty"));

export const network = v.pipe(
  text,
  v.check(
    (value) => parseNetwork(value) !== undefined,
    'must be one address, or a network with no host bits set, as in "10.0.0.0/24"',
  ),
);
