/** A stored step is in the clear, so an operation's argument that may hold a secret is sealed. */
import type { Env } from "../../env.ts";
import { open, seal } from "../../secrets/sealing.ts";
import type { Node } from "../nodes/store.ts";

type Holder = { env: Env; node: Node };

const owner = (node: Node) => `${node.uuid}/operation`;

export const sealForStep = ({ env, node }: Holder, secret: string) => seal(env, owner(node), secret);
export const openForStep = ({ env, node }: Holder, sealed: string) => open(env, owner(node), sealed);
